// Saves within a turn, as the hooks make them and as the rest of the CLI treats them.
import { randomBytes, randomUUID } from 'node:crypto';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { waitFor } from '../support/sandbox';
import { AgentSandbox } from './support/agent-sandbox';

const daysLater = (days: number) => ({
  DAYS_LATER: String(days),
  NODE_OPTIONS: `--require "${resolve('test/agents/support/days-later.cjs')}"`,
});

/** Claude Code writes a file with its tool. Returns the id of the snapshot that this leaves. */
async function edit(box: AgentSandbox, path: string, content: string | Buffer, fields = {}) {
  box.write({ [path]: content });
  const call = { tool_name: 'Write', tool_use_id: randomUUID(), tool_response: {} };
  const tool_input = { file_path: box.path(path) };
  await box.hook('claude', 'PostToolUse', { ...call, tool_input, ...fields });
  return box.records('checkpoint').findLast(({ fine }) => fine)!.snapshot!.id;
}

const list = (box: AgentSandbox, ...args: string[]) =>
  box.json<any[]>(['checkpoint', 'list', ...args]);
const ids = async (box: AgentSandbox, ...args: string[]) =>
  (await list(box, ...args)).map(({ id }) => id);

it('fold under their turn, stay out of "last", and can each be restored', async () => {
  const box = new AgentSandbox().commitAll();
  await box.hook('claude', 'UserPromptSubmit');
  const two = await edit(box, 'a.txt', 'two\n');
  const added = await edit(box, 'b.txt', 'new\n');
  const three = await edit(box, 'a.txt', 'three\n');

  const [before, ...others] = await ids(box);
  expect(others).toEqual([]);
  expect((await box.json(['checkpoint', 'diff', '--stat'])).from).toBe(before);
  const unfinished = (await box.ok(['checkpoint', 'list'])).stdout;
  expect(unfinished).toMatch(new RegExp(`${three.slice(0, 8)} .*fine.*\\+2 fine saves`));

  await box.hook('claude', 'Stop');
  const [closing, ...earlier] = await list(box);
  expect(closing).toMatchObject({ kind: 'turn', fineSaves: 3 });
  expect(earlier).toMatchObject([{ id: before }]);
  expect(await list(box, '-n', '1')).toEqual([closing]);
  expect(await ids(box, '--fine')).toEqual([closing.id, three, added, two, before]);
  expect(await ids(box, '--', 'b.txt')).toEqual([closing.id, added]);

  const preview = (reference: string) =>
    box.json(['checkpoint', 'restore', reference, '--dry-run']);
  const targets = await Promise.all(['last', 'last^', `${three}^`, `${two}^`].map(preview));
  expect(targets.map(({ target }) => target.id)).toEqual([closing.id, before, added, before]);
  expect(targets[0].hint).toContain(`'${closing.shortId}^'`);
  expect((await preview(three)).hint).toContain(`'${three.slice(0, 8)}^'`);

  await box.ok(['checkpoint', 'restore', two, '-y']);
  expect([box.read('a.txt'), box.exists('b.txt')]).toEqual(['two\n', false]);
  await box.ok(['checkpoint', 'undo', '-y']);
  const pruned = await box.json(['checkpoint', 'prune', '--keep', '2']);
  expect(pruned).toMatchObject({ removed: [], thinned: 0 });

  // A file that three saves hold is one file.
  expect((await box.json(['runs', 'show', 'last'])).ownChanges).toEqual(['a.txt', 'b.txt']);
  const undone = await box.json(['run', '--restore', 'last', '-y']);
  expect(undone.changes.map(({ path }: any) => path)).toEqual(['a.txt', 'b.txt']);
  expect(box.git('status', '--porcelain')).toBe('');
});

it('are thinned after a week with nobody asking, unless something needs them', async () => {
  const box = new AgentSandbox().commitAll();
  await box.hook('claude', 'UserPromptSubmit');
  const large = await edit(box, 'a.txt', randomBytes(400_000));
  const restored = await edit(box, 'a.txt', 'two\n');
  await edit(box, 'a.txt', 'three\n');
  await box.hook('claude', 'Stop');
  await box.ok(['checkpoint', 'restore', restored, '-y']);
  box.write({ 'a.txt': 'three\n' });
  await box.hook('claude', 'UserPromptSubmit');
  await edit(box, 'a.txt', 'four\n');
  const killed = await edit(box, 'a.txt', 'five\n');
  const [run] = box.records('run');
  const saved = () => box.records('checkpoint').map(({ id, snapshot }) => ({ id, snapshot }));
  const counts = saved();

  const prune = (days: number) =>
    box.json(['checkpoint', 'prune', '--dry-run'], { env: daysLater(days) });
  expect([(await prune(6)).thinned, (await prune(8)).thinned]).toEqual([0, 3]);

  const store = box.inspect(({ dataDir }) => join(dataDir, 'snapshots'));
  const packs = join(store, 'objects/pack');
  const sizeOf = (name: string) =>
    statSync(join(packs, name), { throwIfNoEntry: false })?.size ?? 0;
  const bytes = () => readdirSync(packs).reduce((sum, name) => sum + sizeOf(name), 0);
  expect(bytes()).toBeGreaterThan(400_000);
  await box.hook('codex', 'Stop', { session_id: 'another' }, daysLater(8));
  await waitFor(() => bytes() < 100_000, 'the space to come back');

  const left = (await list(box, '--fine')).filter(({ kind }) => kind === 'fine');
  expect(left.map(({ id }) => id)).toEqual([killed, restored]);
  expect(saved()).toEqual(expect.arrayContaining(counts));
  const closing = box.records('checkpoint').find(({ kind, fine }) => kind === 'turn' && !fine)!;
  const { id } = closing.snapshot!;
  expect((await box.ok(['checkpoint', 'diff', `${id}^`, id])).stdout).toContain('-one\n+three');
  const { code, stderr } = await box.run(['checkpoint', 'restore', large, '-y']);
  expect(code).toBe(1);
  expect(stderr).toMatch(new RegExp(`thinned to save space[^]*restore ${id.slice(0, 8)}`));
  // A server that is linked later does not wait for them.
  expect(box.records('checkpoint').filter(({ thinned }) => thinned)).toHaveLength(3);

  await box.ok(['checkpoint', 'prune']);
  box.git('--git-dir', store, 'fsck', '--full', '--strict');
  rmSync(box.path('a.txt'));
  await box.ok(['checkpoint', 'restore', killed, '-y']);
  expect(box.read('a.txt')).toBe('five\n');
  await box.ok(['run', '--restore', run.id, '-y']);
  expect(box.read('a.txt')).toBe('one\n');
});

it('are thinned too where no record speaks of them, but for the last', async () => {
  const box = new AgentSandbox().commitAll();
  await box.hook('claude', 'UserPromptSubmit');
  await edit(box, 'a.txt', 'two\n');
  const apart = join(box.base, 'apart');
  box.git('worktree', 'add', '-q', apart);
  const subagent = { agent_id: 'helper', cwd: apart };
  await box.hook('claude', 'SubagentStart', subagent);
  for (const content of ['first\n', 'last\n']) await edit(box, '../apart/a.txt', content, subagent);
  await box.hook('claude', 'Stop');
  await box.ok(['runs', 'delete', 'last', '--force']);

  const { thinned } = await box.json(['checkpoint', 'prune'], { env: daysLater(8) });
  const [kept, ...others] = (await list(box, '--all', '--fine')).filter(
    ({ kind }) => kind === 'fine',
  );
  expect([thinned, others]).toEqual([2, []]);
  await box.ok(['checkpoint', 'restore', kept.id, '-y']);
  expect(box.read('a.txt')).toBe('last\n');
});

it('conversations that only talk, or were killed, take nothing from other runs', async () => {
  const box = new AgentSandbox().commitAll();
  const last = async () => (await box.json(['runs', 'show', 'last'])).id;
  await box.turn({});
  expect((await box.run(['runs', 'show', 'last'])).stderr).toContain('changed nothing');

  await box.ok(['checkpoint', 'save', 'By hand']);
  const [talk, byHand] = box.records('run');
  expect(byHand.conversation).toBeUndefined();
  await box.turn({}, { session_id: 'second' });
  expect(await last()).toBe(byHand.id);

  // It is the latest once it has done something, although it began first.
  await box.turn({ 'a.txt': 'two\n' });
  expect(await last()).toBe(talk.id);

  box.inspect((workspace) => {
    const data = {
      ...workspace.runContext(),
      kind: 'session',
      agent: 'claude',
      title: 'Killed',
    } as const;
    const lost = { activity: 'lost' } as const;
    for (let count = 0; count < 120; count++) {
      const stream = randomUUID();
      workspace.record([
        { type: 'run.started', stream, data: { ...data, conversation: stream } },
        { type: 'run.signalled', stream, data: lost },
      ]);
      if (count % 2)
        workspace.record([
          { type: 'checkpoint.saved', stream, data: { kind: 'note', message: 'A note' } },
        ]);
    }
  });
  await box.ok(['checkpoint', 'save', 'Again']);
  expect(box.records('checkpoint').at(-1)).toMatchObject({ message: 'Again', stream: byHand.id });
});
