// What reviewers do to a plan in the browser reaches the next stage exactly, or not at all.
import { randomUUID } from 'node:crypto';
import { lstatSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { currentArtifacts } from '@/lib/domain/review';
import { personAccess } from '@/lib/server/features/accounts/access';
import type { User } from '@/lib/server/features/accounts/users';
import { addLineComment, lineComments } from '@/lib/server/features/diffs/comments';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { editArtifact, textToEdit } from '@/lib/server/features/intake/edits';
import { recordFacts } from '@/lib/server/features/intake/facts';
import { streamRecords } from '@/lib/server/store/records/read';
import { Pipeline } from '../runner/pipeline';
import { killAtRename } from '../snapshots/support';
import { newPerson } from '../support/team';
import { pause, strictTeam, useServer } from './team';

useServer();

const PLAN = { name: 'plan', run: 'cp draft plan.md', artifacts: ['plan.md'], approval: true };
/** Keeps the plan as this stage found it: the file, then the artifact. */
const USE = { name: 'use', run: 'cat plan.md "$WAYPOST_ARTIFACTS/plan.md" > "$OUT/given"' };
const agent = (name: string) => ({
  name,
  prompt: 'Work',
  provider: { command: `cat >> "$OUT/${name}"` },
});

/** A run at its first pause, whose runner has gone away. */
async function paused(stages: object[] = [PLAN, USE], files: Record<string, string> = {}) {
  const team = await strictTeam();
  const box = team.laptop(stages);
  box.write({ draft: 'one\ntwo\n', ...files });
  if (files['.gitignore'] !== undefined) box.commitAll().git('switch', '-qc', 'feature');
  const runId = await pause(box);
  const { id: projectId, slug, admin } = team.project;
  const as = async (user: User) => (await personAccess(user, slug))!;
  const approval = async () => (await streamRecords(projectId, 'approval', runId)).at(-1)!;
  const artifact = async (path = 'plan.md') =>
    currentArtifacts(await streamRecords(projectId, 'artifact', runId)).find(
      (each) => each.path === path,
    )!;
  const answer = async (user: User, more = {}) => {
    const { id: approvalId, edits } = await approval();
    const seenEdit = edits?.at(-1)?.artifactId;
    const command = { type: 'approval.decide', approvalId, choice: 'approve', seenEdit } as const;
    return runDecision(await as(user), { ...command, ...more });
  };
  return {
    ...{ team, box, runId, projectId, admin, as, approval, artifact, answer },
    async edit(text: string, { user = admin, path = 'plan.md', ...more }: any = {}) {
      const ids = { approvalId: (await approval()).id, artifactId: (await artifact(path)).id };
      return editArtifact(await as(user), { key: randomUUID(), text, ...ids, ...more });
    },
    async approve(more = {}) {
      for (const user of [admin, team.mate]) expect((await answer(user, more)).ok).toBe(true);
    },
    async verify() {
      box.commitAll('Work');
      return JSON.parse((await box.run(['--json', 'verify', '--base', 'main'])).stdout).files;
    },
    /** What the run's page shows of the plan. */
    shown: async () => ((await textToEdit(projectId, (await artifact()).id)) as any).text,
  };
}

test('an edit made while the runner is away outlives a kill, and passes the check at the merge', async () => {
  const run = await paused([{ ...PLAN, run: 'cp draft plan.md; chmod 640 plan.md' }, USE], {
    draft: '\uFEFFone\r\ntwo\r\n',
    '.gitignore': '',
  });
  const { box } = run;
  await run.edit('one\nzwei\n');
  await run.edit('one\nzwei\ndrei ✓', { user: run.team.mate });
  await run.approve();
  const env = killAtRename(1, box.path('plan.md'));
  expect((await box.run(['resume', run.runId], { env })).code).not.toBe(0);
  expect([box.read('plan.md'), box.out('given')]).toEqual(['\uFEFFone\r\ntwo\r\n', '']);

  await box.ok(['resume', run.runId, '--no-wait']);
  expect(box.out('given')).toBe('\uFEFFone\r\nzwei\r\ndrei ✓'.repeat(2));
  expect(lstatSync(box.path('plan.md')).mode & 0o777).toBe(0o640);
  expect(readdirSync(box.root).filter((name) => name.includes('plan'))).toEqual(['plan.md']);

  expect(await run.verify()).toMatchObject([{ path: 'plan.md', state: 'approved' }]);
  // The reviewers' lines are approved, and no run's.
  const { lines } = await box.json(['blame', 'plan.md']);
  expect(lines.map((line: any) => line.runId)).toEqual([run.runId, null, null]);
  expect(lines.map((line: any) => line.approvedBy.length)).toEqual([2, 2, 2]);
  box.write({ 'plan.md': '\uFEFFone\r\ntwo\r\n' });
  expect(await run.verify()).toMatchObject([{ path: 'plan.md', state: 'changed' }]);
});

test('a plan that was edited, and then changed under a later approval, passes the check at the merge', async () => {
  const tick = { name: 'tick', run: 'echo done >> plan.md', approval: true };
  const run = await paused([PLAN, tick], { '.gitignore': '' });
  await run.edit('edited\n');
  await run.approve();
  await pause(run.box, 'resume', run.runId);
  await run.approve();
  expect(run.box.read('plan.md')).toBe('edited\ndone\n');
  expect(await run.verify()).toMatchObject([{ path: 'plan.md', state: 'approved' }]);
});

test('a line that an edit took out does not pass because a later diff has it as unchanged', async () => {
  const undo = { name: 'undo', run: 'cp draft plan.md; echo done >> plan.md', approval: true };
  const run = await paused([PLAN, undo], { '.gitignore': '' });
  await run.edit('one\n');
  await run.approve();
  await pause(run.box, 'resume', run.runId);
  await run.approve();
  expect(await run.verify()).toMatchObject([{ path: 'plan.md', state: 'changed' }]);
});

test('an ignored plan and one that is only an artifact are edited too', async () => {
  const line = 'cp draft plan.md; echo note > "$WAYPOST_ARTIFACTS/notes.txt"';
  const run = await paused(
    [
      { ...PLAN, run: line, artifacts: ['plan.md', 'notes.txt'] },
      { ...USE, run: `${USE.run}; cat "$WAYPOST_ARTIFACTS/notes.txt" >> "$OUT/given"` },
    ],
    { '.gitignore': 'plan.md\n' },
  );
  expect([await run.edit('new\n'), await run.edit('noted\n', { path: 'notes.txt' })]).toMatchObject(
    [{ ok: true }, { ok: true }],
  );
  await run.approve();
  await run.box.ok(['resume', run.runId, '--no-wait']);
  expect([run.box.out('given'), run.box.exists('notes.txt')]).toEqual(['new\nnew\nnoted\n', false]);
});

test.each([
  ['tracked', {}],
  ['ignored', { '.gitignore': 'plan.md\n' }],
])(
  'a local edit of a plan that is %s is kept and asked about, and becomes the artifact',
  async (_, files) => {
    const run = await paused(undefined, files);
    const { box, runId } = run;
    await run.edit('from the web\n');
    await run.approve();
    box.write({ 'plan.md': 'by hand\n' });
    const said = await box.exits(3, 'resume', runId, '--no-wait');
    const [, aside] = /was not written. It was changed here too. It is in (\S+)\./.exec(said)!;
    expect(box.read(aside!.slice(box.root.length + 1))).toBe('from the web\n');
    await box.ok(['sync']);
    expect([(await run.approval()).kind, await run.shown()]).toEqual(['drift', 'by hand\n']);
    expect((await run.approval()).question).toMatch(/lacks the edit of plan.md by Demo Admin/);
    await run.approve();
    await box.ok(['resume', runId, '--no-wait']);
    expect(box.out('given')).toBe('by hand\nby hand\n');
  },
);

test('the next agent is told who edited the plan', async () => {
  const run = await paused([PLAN, agent('build')]);
  await run.edit('from the web\n');
  await run.approve();
  await run.box.ok(['resume', run.runId, '--no-wait']);
  expect(run.box.out('build')).toContain('- plan.md (Demo Admin edited it');
});

test('with no server, a plan edited during its pause is asked about, and is then the artifact', async () => {
  const box = new Pipeline([PLAN, USE]).write({ draft: 'first\n' });
  await box.exits(3, 'run', 'p', 'task', '--no-wait');
  box.write({ 'plan.md': 'by hand\n' });
  for (const code of [3, 0]) {
    await box.ok(['approve', 'last']);
    await box.exits(code, 'resume', 'last', '--no-wait');
  }
  expect(box.out('given')).toBe('by hand\nby hand\n');
});

test('an edit is never written through a link', async () => {
  const line = 'mkdir docs; cp draft docs/plan.md; cp draft plan.md';
  const run = await paused([{ ...PLAN, run: line, artifacts: ['plan.md', 'docs/*.md'] }, USE]);
  const { box } = run;
  for (const path of ['plan.md', 'docs/plan.md']) await run.edit('from the web\n', { path });
  await run.approve();
  writeFileSync(join(box.base, 'plan.md'), 'one\ntwo\n');
  for (const [name, target] of [
    ['plan.md', join(box.base, 'plan.md')],
    ['docs', box.base],
  ] as const) {
    rmSync(box.path(name), { recursive: true });
    symlinkSync(target, box.path(name));
  }
  const said = await box.exits(3, 'resume', run.runId, '--no-wait');
  expect(said.match(/was not written. It is now a link/g)).toHaveLength(2);
  expect([box.out('plan.md'), box.out('given')]).toEqual(['one\ntwo\n', '']);
});

test('only those who may approve edit, only documents, and each edit starts the count again', async () => {
  const closed = ['AGENTS.md', 'docs/CLAUDE.md', 'gemini.md', '.github/plan.md', 'plan.sh'];
  const run = await paused([{ ...PLAN, artifacts: ['plan.md', ...closed] }, USE], {
    ...Object.fromEntries(closed.map((path) => [path, 'text\n'])),
  });
  const { team, admin } = run;
  const first = await run.artifact();
  expect((await run.approval()).editable).toEqual([first.id]);
  for (const path of closed)
    expect(await run.edit('x', { path }), path).toMatchObject({ code: 'forbidden' });
  for (const user of [team.project.developer, await newPerson(team.project.slug, 'viewer')])
    expect(await run.edit('x', { user })).toMatchObject({ code: 'forbidden' });
  for (const text of [`ghp_${'aB3dE6gH9'.repeat(4)}`, 'x'.repeat(300_000), 'a\0'])
    expect(await run.edit(text)).toMatchObject({ code: 'invalid' });
  const { path, blob, bytes } = first;
  const edit = { approvalId: (await run.approval()).id, replaces: first.id };
  const pushed = { type: 'artifact.saved', data: { path, blob, bytes, edit } };
  expect(await team.push(team.project.token, run.runId, pushed)).toMatchObject([
    { status: 'rejected' },
  ]);

  await run.answer(team.mate);
  const sent = { key: randomUUID(), artifactId: first.id };
  expect(await run.edit('new\n', sent)).toEqual(await run.edit('new\n', sent));
  expect(await run.edit('other\n', { user: team.mate, artifactId: first.id })).toMatchObject({
    code: 'lost',
    message: 'Demo Admin edited plan.md first.',
  });
  expect(await run.answer(team.mate, { seenEdit: undefined })).toMatchObject({ ok: false });
  await run.answer(admin);
  expect(await run.approval()).toMatchObject({ status: 'open', edits: [{}], votes: [{}] });
  await run.answer(team.mate);
  expect(await run.edit('late\n')).toMatchObject({ code: 'lost' });
  expect(await run.shown()).toBe('new\n');
});

test('a rework starts from the edited plan, and what it makes of it stands', async () => {
  const line = 'test -e plan.md && echo more >> plan.md || cp draft plan.md';
  const run = await paused([{ ...PLAN, run: line }, USE]);
  await run.edit('edited\n');
  await run.answer(run.admin, { choice: 'request_changes', comment: 'Say more' });
  await pause(run.box, 'resume', run.runId);
  expect(await run.shown()).toBe('edited\nmore\n');
  await run.approve();
  await run.box.ok(['resume', run.runId, '--no-wait']);
  expect(run.box.out('given')).toBe('edited\nmore\n'.repeat(2));
});

test('a take-over brings the edit, though the first machine never wrote it', async () => {
  const run = await paused();
  await run.edit('edited\n');
  await run.approve();
  const other = run.team.laptop([PLAN, USE]);
  await other.ok(['resume', run.runId, '--take-over', '-y', '--no-wait']);
  expect(other.out('given')).toBe('edited\nedited\n');
});

test('votes, line comments, late answers and both sides of a drift each reach one agent, once', async () => {
  const between = { name: 'between', run: 'true' };
  const run = await paused([PLAN, between, agent('first'), agent('second')]);
  const { box, runId, team, admin, projectId } = run;
  await run.answer(admin, { choice: 'request_changes', comment: 'word-to-a-command' });
  await pause(box, 'resume', runId);
  const { id: approvalId, checkpointId } = await run.approval();
  const anchor = { checkpointId, path: 'plan.md', line: 2, side: 'new' } as const;
  const artifactId = (await run.artifact()).id;
  const comment = { body: 'word-line', anchor, approvalId, artifactId, quote: 'two' };
  await addLineComment(await run.as(admin), comment);
  await run.answer(team.mate, { comment: 'word-set-aside' });
  await run.edit('zero\none\ntwo\n');
  await run.answer(admin, { comment: 'word-vote' });
  await run.answer(admin, { comment: 'word-again' });
  await run.answer(team.mate, { comment: 'word-decision' });
  const late = { key: randomUUID(), choice: 'request_changes', comment: 'word-late' };
  expect(await run.answer(admin, late)).toMatchObject({ code: 'lost' });
  await run.answer(admin, late);

  const note = (data: object) => ({
    type: 'comment.added',
    stream: runId,
    data: { subject: 'run', ...data },
  });
  const notes = [note({ body: 'word-note', approvalId }), note({ body: 'word-for-people' })];
  await recordFacts(await run.as(admin), notes as any);

  box.write({ drifted: 'x' });
  await pause(box, 'resume', runId);
  await run.answer(admin);
  await run.answer(team.mate, { comment: 'word-drift' });
  expect(await lineComments(projectId, runId)).toMatchObject([{ arrival: 'waiting' }]);
  await box.ok(['resume', runId, '--no-wait']);
  await box.ok(['sync']);

  const words = 'again decision drift late line note set-aside to-a-command vote'.split(' ');
  expect(
    box
      .out('first')
      .match(/(?<=word-)[\w-]+/g)
      ?.sort(),
  ).toEqual(words);
  expect(box.out('first')).toContain('Demo Admin, on plan.md:2 (`two`): word-line');
  expect(box.out('second')).not.toContain('word-');
  expect(await lineComments(projectId, runId)).toMatchObject([{ arrival: 'arrived' }]);
});
