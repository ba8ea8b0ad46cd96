// What people and agents type: handoffs, notes, profiles, settings and patterns.
import assert from 'node:assert';
import { globNames } from '@/lib/domain/globs';
import { parseLessons } from '@/lib/domain/handoff/lessons';
import { parseHandoff } from '@/lib/domain/handoff/parse';
import { formatNote, parseNote } from '@/lib/domain/note';
import { parsePullRequest } from '@/lib/domain/pull-requests';
import { addAt, jsonProblem, removeAt, valueAt } from '@/lib/local/agents/connect/json-text';
import { parseProfile } from '@/lib/local/runner/profiles/parse-profile';
import { READY_PROFILES, renderProfile } from '@/lib/local/runner/profiles/ready-profiles';
import { readGuardList } from '@/lib/local/store/settings/guard-list';
import { parseSettings } from '@/lib/local/store/settings/parse';
import { HANDOFF, MEMORY, PROFILE } from '../../import/support/sources';
import { DEEP, long, mutateJson, mutateText } from '../mutate';
import { target, unlessRefused } from '../target';

// prettier-ignore
export const MARKDOWN = [
  '\n', '\n\n', '# ', '\n## ', '\n## Open questions\n', '\n## File pointers\n', '\n## Resume prompt\n', '\n- ', '\n1. ',
  '\n> ', '\n```\n', '~~~', '\n---\n', '\n===\n', '<!--', '-->', '**', '`', '| ', '\n|---|---|\n', '[x] ', '[a](b.ts:1)',
  'a/b.ts:12', ', 4', ' — ', 'Q1: ', '?', '[LEARN:a] ', '**Why:** ', '\ndate: ', '\nplan: ', '&a ', '*a', '(none)', ' ',
];

const handoffs = target<string>({
  perSecond: 100,
  generate: (random) => mutateText(random, random.pick([HANDOFF, HANDOFF, MEMORY]), MARKDOWN),
  check(text) {
    const parsed = parseHandoff(text, 'notes/2026-05-04_limit.md');
    const letters = (some: string) => some.replace(/[\r\n\0\ufeff]/g, '');
    assert(letters(parsed.markdown) === letters(text), 'Some of the text is lost.');
    assert(parsed.title, 'It has no title.');
    parseLessons(text);
  },
  finds: {
    'an entry of many lines': () => `## Next\n${long('so\n')}`,
    'a value of many lines in the front matter': () => `---\ndate: 1\n${long('>\n- ')}\n---\n`,
  },
});

const notes = target<string>({
  perSecond: 400,
  generate: (random) =>
    mutateText(
      random,
      random.pick([
        'checkpoint: done bucket; tests; open header; next docs',
        '**Checkpoint**\n- Done: bucket\n- Open: header\n- Next: docs',
        'https://github.com/acme/shop/pull/12',
      ]),
      ['done', 'open', 'next', '; ', ': ', '\n', '- ', '**', ' ', '/pull/1', '/-/merge_requests/'],
    ),
  check(text) {
    const note = parseNote(text);
    if (note) parseNote(formatNote(note));
    parsePullRequest(text);
  },
});

// prettier-ignore
const YAML = [
  '\n', '  ', '- ', ': ', '? ', '&a ', '*a', '<<: ', '!', '!!', '|', '>', '[', ']', '{', '}', ', ', '#', '---\n',
  '\n    timeout: ', '\n    backTo: ', '\n    loops: ', '\n    gate: ', '\n    artifacts: ', '\nbudget: ', '\nstages: ',
];
const PROFILES = [
  PROFILE,
  ...READY_PROFILES.map((one) => renderProfile(one, 'claude', 'npm test')),
];

const profiles = target<string>({
  perSecond: 40,
  generate: (random) => mutateText(random, random.pick(PROFILES), YAML),
  async check(text) {
    const parsed = await unlessRefused(() => parseProfile(text, 'ship.yaml'));
    const names = parsed?.plan.stages.map(({ name }) => name) ?? [];
    assert.equal(new Set(names).size, names.length, 'Two stages have one name.');
  },
  finds: {
    'stray brackets': () => `stages: ${long(']')}`,
    'lists within lists': () => `stages: ${DEEP}`,
    'keys within keys': () => `stages:\n  - name${long(':   ')}{\n    run: a`,
  },
});

const SETTINGS = {
  checkpoints: { autoCheckpoint: true, maxCheckpoints: 20, storageDir: 'saved' },
  execution: { stages: { enabled: true, cleanupAfterDays: 7, retry: { defaultMaxRetries: 1 } } },
  conversations: { keepWords: true },
  server: { url: 'https://waypost.example.com', project: 'shop' },
  guards: [{ name: 'push', command: ['git push -f'], path: ['db/**'], tool: ['mcp__*'] }],
};

const settings = target<string>({
  perSecond: 100,
  generate: (random) => mutateJson(random, SETTINGS, ['//', '/*', '*/', ',', '{', '[', '"']),
  async check(text) {
    await unlessRefused(() => parseSettings(text, 'waypost.config.json'));
    // An error here would switch the guards off.
    readGuardList(text, 'waypost.config.json');
    // The same text as a client's settings, which `connect` edits in place.
    if (jsonProblem(text) || valueAt(text, ['hooks']) !== undefined) return;
    const added = addAt(text, ['hooks', 'Stop', -1], { command: 'waypost' });
    assert.equal(jsonProblem(added), undefined);
    assert.deepEqual(valueAt(added, ['hooks']), { Stop: [{ command: 'waypost' }] });
    const removed = removeAt(added, ['hooks']);
    assert(removed.replace(/\s/g, '') === text.replace(/\s/g, ''), 'The edit left a trace.');
  },
  finds: { 'lists within lists': () => `{ "guards": ${DEEP} }` },
});

const globs = target({
  perSecond: 200,
  generate: (random) => ({
    // No pattern and no path is longer than this.
    glob: mutateText(random, 'src/**/{a,b}*.[t-v]s', ['*', '**/', '{a,b}', '[', '?']).slice(
      0,
      4096,
    ),
    path: mutateText(random, 'src/deep/a1.ts', ['a', 'a/']).slice(0, 4096),
  }),
  check: ({ glob, path }) => globNames(glob, path),
  finds: {
    'many choices, and a deep path': () => ({
      glob: `**/${'{a,b}'.repeat(800)}`,
      path: 'a/'.repeat(2000),
    }),
  },
});

export const textTargets = { handoffs, notes, profiles, settings, globs };
