import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox';
import {
  BRISK_EVERY,
  EDITED_EVERY,
  GUARDED_EVERY,
  play,
  playMany,
  WORKED_EVERY,
} from './model/play';

const SEQUENCES = 2000;

test('no sequence of moves gets past a pause or a guard that nobody qualified has approved', () => {
  const { passes, calls, rounds, carried, violations } = playMany(SEQUENCES);
  expect(violations).toEqual([]);
  expect(passes).toBeGreaterThan(SEQUENCES / 4);
  expect(carried).toBeGreaterThan(SEQUENCES / 20);
  expect(rounds).toBeGreaterThan(SEQUENCES / 20);
  expect(calls).toBeGreaterThan(SEQUENCES / 10);
});

test.each([
  ['a pause shows the files that its stage began on', 68375],
  ['a pause is asked again, and shows the files from before later work', 195906],
  ['after a take-over, a finished attempt is reported as cut short', 350201],
])('no stage starts on unseen files when %s', (_, seed) => {
  expect(play(seed).violation).toBeUndefined();
});

/** The model, built on a copy of the rules from which one check has been cut. */
async function modelWithout(file: string, check: string, rest: string) {
  const path = resolve('lib/domain', file);
  const source = readFileSync(path, 'utf8');
  expect(source).toContain(check);
  const outfile = join(new Sandbox().base, 'model.mjs');
  await build({
    entryPoints: ['test/promise/model/play.ts'],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    plugins: [
      {
        name: 'cut',
        setup: ({ onLoad }) =>
          onLoad({ filter: /\.ts$/ }, (found) =>
            found.path === path
              ? { contents: source.replace(check, rest), loader: 'ts' }
              : undefined,
          ),
      },
    ],
  });
  return import(outfile) as Promise<typeof import('./model/play')>;
}

async function expectCaught(step: number, ...cut: Parameters<typeof modelWithout>) {
  const model = await modelWithout(...cut);
  let seed = 0;
  while (seed < 10 * SEQUENCES && !model.play(seed).violation) seed += step;
  expect(seed).toBeLessThan(10 * SEQUENCES);
}

test.each([
  [
    'that a voter still qualifies',
    'approval-rules.ts',
    'role && !whyNotApprover({ userId, role }, rule, run)',
    'true',
  ],
  [
    'that whoever drove a run is its own person',
    'approval-rules.ts',
    ', ...(run.drivers ?? [])',
    '',
  ],
  [
    'that a yes with no server lapses',
    'approval-rules.ts',
    "run.authority === 'local' ||\n    decision",
    'true ||\n    decision',
  ],
  ['that a rule allows the bypass', 'decide-approval.ts', 'return forbidBypass', 'return false'],
  [
    'that the plan chooses the kind of a pause',
    'run-conditions.ts',
    "kind === 'interactive' &&",
    'false &&',
  ],
  [
    'of the files before each attempt',
    'next-action.ts',
    'isHeld || isFree',
    'isHeld || isFree || !!next?.stage.attempts',
  ],
  [
    'that only its owner reports on a run',
    'admit.ts',
    '!drivers.includes(sender) || epoch > run.epoch) return stranger',
    '!drivers.includes(sender)) return ACCEPTED',
  ],
])('the model fails without the check %s', (_, file, check, rest) =>
  expectCaught(1, file, check, rest),
);

test.each([
  [
    "that an ask's yes is none for its stage",
    'evolve/approval.ts',
    "import { isAsk } from '../asks';",
    'const isAsk = () => false;',
  ],
  [
    "that only a guard's own rule allows its bypass",
    'approval-rules.ts',
    '{ ...rule, forbidBypass: true };',
    'rule;',
  ],
  [
    'that a call meets the rules of all its guards',
    'approval-rules.ts',
    '.reduce(bothRules)',
    '[0]',
  ],
  ['that a yes is used once', 'held-calls.ts', ' && !own.isSpent', ''],
  ['that a late yes runs out', 'held-calls.ts', ' && now - givenAt <= LATE_YES_MS', ''],
  ["that a guard's yes with no server lapses", 'held-calls.ts', 'letsRunGoOn(run, ask) && ', ''],
  [
    'that the hook honours only the ask that it made',
    'held-calls.ts',
    "ledger.get('approval', own.approvalId)",
    "ledger.all('approval').findLast((each) => each.guards && !each.heardAt)",
  ],
])('with guards, the model fails without the check %s', (_, file, check, rest) =>
  expectCaught(GUARDED_EVERY, file, check, rest),
);

test.each([
  ['that an editor may approve', 'edits.ts', 'if (obstacle) return', 'if (false) return'],
  ['that a yes is for the latest edit', 'decide-approval.ts', 'if (unseen) return unseen;', ''],
  ['that an edit starts the count again', 'evolve/checkpoint.ts', 'votes: [], ', ''],
  ['that the files before an edit are not approved', 'trail.ts', ' && !isEdited', ''],
])('with edits, the model fails without the check %s', (_, file, check, rest) =>
  expectCaught(EDITED_EVERY, file, check, rest),
);

test("with loops, the model fails if a person's files at a later pause count for an earlier one", () =>
  expectCaught(BRISK_EVERY, 'trail.ts', '!!base && trees.has(base)', 'true'));

test.each([
  [
    'that a retrier owns the run or may approve',
    'retry.ts',
    'whyNotApprover(person, rule, run)',
    'false',
  ],
  ['that a stop is retried once', 'decide.ts', 'run.retry && !run.stalled', 'false'],
  ['that an answer or a retry is acted on once', 'cues.ts', ' && !spent.includes(cue)', ''],
])('with workers, the model fails without the check %s', (_, file, check, rest) =>
  expectCaught(WORKED_EVERY, file, check, rest),
);
