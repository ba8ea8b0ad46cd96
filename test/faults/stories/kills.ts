// The CLI's own processes, killed at seeded steps.
import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { readFaults } from '@/lib/local/agents/hooks/fault-log';
import { waitFor } from '../../support/sandbox';
import { doomed, Laptop, profileOf, type Scene, type Story } from './laptop';

/** A run with a pause after every third stage, which `drive` moves on until it has completed. */
async function driveRun(scene: Scene, count: number, drive: (laptop: Laptop) => Promise<unknown>) {
  const names = Array.from({ length: count }, (_, n) => `s${n}`);
  const asks = (name: string) => names.indexOf(name) % 3 === 0;
  const laptop = new Laptop(scene, profileOf(names, asks));
  const latest = () => laptop.inspect((journal) => journal.latest('run'));
  while (!(await latest()))
    await laptop.runDoomed('run killed', 80, ['run', 'p', 'a', '--no-wait']);

  const approved: string[] = [];
  for (let run; (run = (await latest())!).status !== 'completed';) {
    const barrier = names.findIndex((name) => asks(name) && !approved.includes(name));
    const passed = laptop
      .marks()
      .filter((mark) => barrier >= 0 && parseInt(mark.slice(1)) > barrier);
    assert.deepEqual(passed, [], 'A stage ran before its approval.');
    const [open, another] = run.openApprovalIds;
    assert(!another, 'One pause asks twice.');
    if (open) {
      const { kind, stage } = (await laptop.inspect((journal) => journal.get('approval', open)))!;
      // What a killed stage left may be anybody's, and is asked about as drift.
      if (kind !== 'drift') assert.equal(stage, names[barrier], `${stage} asks again.`);
      if (kind !== 'drift') approved.push(stage!);
      await laptop.ok(['sync']);
      await scene.approve(open);
      await laptop.ok(['sync']);
    } else if (approved.length > 0) await drive(laptop);
    else await resume(laptop);
  }
  await laptop.expectEachStageOnce((await latest())!.id, names);
  await laptop.expectAllSent();
}

const resume = (laptop: Laptop) =>
  laptop.runDoomed('run killed', 100, ['resume', 'last', '--no-wait']);

export const killedRuns: Story = (scene, size) => driveRun(scene, 1 + size, resume);

export const killedWorkers: Story = (scene, size) => {
  let inARow = 0;
  return driveRun(scene, 1 + size, async (laptop) => {
    // After four fruitless starts it would rightly give up.
    const worker = laptop.start(['worker'], {
      env: inARow < 2 ? doomed(scene, 'worker killed', 70) : {},
    });
    const isKilled = () => worker.child.signalCode !== null;
    await waitFor(
      () => isKilled() || /Waits for an|Completed/.test(worker.seen.stderr),
      () => `the worker:\n${worker.seen.output}`,
    );
    inARow = isKilled() ? inARow + 1 : 0;
    if (isKilled()) scene.tally.count('worker killed');
    worker.child.kill();
    await worker.done;
  });
};

export const killedSyncs: Story = async (scene, size) => {
  const laptop = new Laptop(scene);
  const saves: { id: string; text: string }[] = [];
  for (let n = 0; n < size; n += 1) {
    const text = `${scene.random.below(2 ** 30)}\n`;
    laptop.write({ 'price.txt': text, [`src/${n}.txt`]: text });
    saves.push({ id: (await laptop.json(['checkpoint', 'save', `Price ${n}`])).id, text });
    await laptop.runDoomed('sync killed', 40, ['sync']);
  }
  await laptop.expectAllSent();
  const teammate = new Laptop(scene);
  for (const { id, text } of new Set([scene.random.pick(saves), saves.at(-1)!])) {
    await teammate.ok(['checkpoint', 'restore', id, '-y']);
    assert.equal(teammate.read('price.txt'), text);
  }
};

/** A client does not run a hook again, so what a killed one missed is for the next to save. */
export const killedHooks: Story = async (scene, size) => {
  const laptop = new Laptop(scene);
  const transcript = join(laptop.base, 'transcript.jsonl');
  const session = { session_id: laptop.base, cwd: laptop.root, transcript_path: transcript };
  const turns = Math.ceil(size / 2);
  const wholePrompts: number[] = [];
  for (let turn = 0; turn <= turns; turn += 1) {
    /** Resolves to whether it came to its end. Those of the last turn do. */
    async function hook(name: string, fields: object) {
      const input = JSON.stringify({ ...session, hook_event_name: name, ...fields });
      if (turn === turns) return !!(await laptop.ok(['hook', 'claude'], { input }));
      return !(await laptop.runDoomed('hook killed', 24, ['hook', 'claude'], { input }));
    }
    const [file, text] = [`${turn}.txt`, `Turn ${turn}\n`];
    const call = { tool_name: 'Write', tool_use_id: file, tool_input: { file_path: file } };
    const message = { id: file, model: 'opus', usage: { input_tokens: 10, output_tokens: 1 } };
    if (await hook('UserPromptSubmit', { prompt: text, prompt_id: file })) wholePrompts.push(turn);
    laptop.write({ [file]: text });
    await hook('PostToolUse', { ...call, prompt_id: file });
    const line = { type: 'assistant', timestamp: new Date(), message };
    fs.appendFileSync(transcript, `${JSON.stringify(line)}\n`);
    if (!(await hook('Stop', { prompt_id: file }))) continue;
    const run = await laptop.inspect((journal) => journal.latest('run'));
    for (let n = 0; n <= turn && wholePrompts.length > 0; n += 1)
      assert.equal(await laptop.savedText(run!.lastSnapshot!.id, `${n}.txt`), `Turn ${n}\n`);
  }

  const attempts = await laptop.inspect((journal) => {
    assert.equal(journal.list('run').length, 1, 'One conversation has two runs.');
    return journal.list('attempt');
  });
  assert(attempts.length >= wholePrompts.length, 'A turn is lost.');
  assert(attempts.length <= turns + 1, `${turns + 1} turns became ${attempts.length}.`);
  assert(!attempts.some(({ status }) => status === 'running'), 'A turn never ended.');
  const calls = attempts.flatMap(({ calls = [] }) => calls.map(({ id }) => id));
  assert.equal(new Set(calls).size, calls.length, 'A call is there twice.');
  const output = attempts.flatMap(({ tokens = [] }) => tokens).reduce((n, t) => n + t.output, 0);
  // What was spent before any hook came to its end may be another conversation's.
  assert(
    output <= turns + 1 && output > turns - wholePrompts[0],
    `${turns + 1} tokens became ${output}.`,
  );
  assert.deepEqual(readFaults(laptop.env), []);
  await laptop.expectAllSent();
};

/** By the line that `connect` installs. Whatever happens, each call that runs has had a yes of its own. */
export const killedGuards: Story = async (scene, size) => {
  const guards = [{ name: 'push', command: ['git push'] }];
  const laptop = new Laptop(scene, { 'waypost.config.json': JSON.stringify({ guards }) });
  await laptop.ok(['connect', 'claude']);
  const { command } = JSON.parse(laptop.read('.claude/settings.json'))
    .hooks.PreToolUse.flatMap(({ hooks }: any) => hooks)
    .find((handler: any) => handler.command.includes('hook guard'));
  const openAsks = () =>
    laptop.inspect((journal) => journal.list('approval', { where: { status: 'open' } }));
  const answered = new Set<string>();

  for (let call = 0; call < Math.ceil(size / 2); call += 1) {
    const payload = {
      hook_event_name: 'PreToolUse',
      session_id: laptop.base,
      cwd: laptop.root,
      tool_name: 'Bash',
      tool_input: { command: `git push origin b${call}` },
    };
    const before = answered.size;
    // The agent tries again for as long as it is refused.
    for (let tries = 0, mayRun = false; !mayRun; tries += 1) {
      const env = {
        ...laptop.env,
        ...(tries < 3 && doomed(scene, 'held guard killed', 45)),
      } as any;
      const child = spawn('/bin/sh', ['-c', command], { cwd: laptop.root, env });
      child.stdin.on('error', () => {}).end(JSON.stringify(payload));
      const done = Promise.all([text(child.stdout), once(child, 'exit')]);
      await waitFor(async () => {
        const asks = (await openAsks()).filter(({ id }) => !answered.has(id));
        assert(asks.length <= 1, 'One call is asked about twice at once.');
        const isOnServer = async () => (await scene.events()).some(({ id }) => id === asks[0].id);
        if (asks[0] && (await isOnServer())) {
          answered.add(asks[0].id);
          await scene.approve(asks[0].id);
        }
        return child.exitCode !== null;
      }, 'the guard');
      const [reply, [code]] = await done;
      if (code === 2) scene.tally.count('held guard killed');
      else assert(code === 0 && !reply.includes('"deny"'), `The guard said ${code}: ${reply}`);
      mayRun = code === 0;
    }
    assert(answered.size > before, 'A guarded call went ahead with no yes.');
  }
  await laptop.expectAllSent();
  assert.deepEqual(await openAsks(), []);
};
