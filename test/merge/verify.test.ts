// The check at the merge, with the built CLI, a server and real git.
import { randomUUID } from 'node:crypto';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MERGE } from '@/lib/domain/approval-rules';
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { listRuns } from '@/lib/server/features/queries/history';
import { db } from '@/lib/server/store/db';
import { STRICT, useServer } from '../promise/team';
import { mergeTeam, numbered } from './team';

useServer();

const FILES = Object.fromEntries(['a', 'b', 'c', 'd', 'e'].map((name) => [name, numbered(name)]));
const MILD = { ...STRICT, required: 1, forbidSelf: false, forbidBypass: false };
const SECRET = `ghp_${'aB3dE6gH9'.repeat(4)}`;

test('approved edits, deletions, renames and modes pass across runs, a rebase and a squash', async () => {
  const team = await mergeTeam({ ...FILES, '.gitattributes': '*.txt text\n' });
  const { box } = team;
  const first = await team.approved(
    "echo one >> a; rm b; mv c moved; echo two >> moved; chmod +x d; ln -s a link; printf 'x\\r\\ny\\r\\n' > dos.txt",
  );
  box.commitAll('First');
  const second = await team.approved("sed -i.bak 's/^a 6$/six/' a; rm a.bak; echo three >> moved");
  box.commitAll('Second');
  team.onMain(() => box.write({ a: `top\n${FILES.a}`, c: `top\n${FILES.c}`, d: 'other\n' }));
  box.git('rebase', '-q', 'main');
  box.git('reset', '-q', '--soft', 'main');

  const summary = join(box.base, 'summary.md');
  const { code, report, states } = await team.verify(['--strict'], {
    env: { GITHUB_STEP_SUMMARY: summary },
  });
  const paths = ['a', 'b', 'c', 'd', 'dos.txt', 'link', 'moved'];
  expect(states).toEqual(Object.fromEntries(paths.map((path) => [path, 'approved'])));
  expect([code, report.ok]).toEqual([0, true]);
  expect(report.files[0].runIds.toSorted()).toEqual([first, second].sort());
  expect(report.files[0].approvedBy).toEqual(['Demo Admin', 'Demo Teammate']);
  expect(readFileSync(summary, 'utf8')).toMatch(
    /\| a \| ✅ approved \| by Demo Admin and Demo Teammate \|/,
  );

  box.write({ a: `${box.read('a')}by hand\n`, e: `${FILES.e}by hand\n` });
  chmodSync(box.path('moved'), 0o755);
  const edited = await team.verify();
  expect(edited.states).toMatchObject({
    a: 'changed',
    moved: 'changed',
    e: 'unknown',
    d: 'approved',
  });
  expect([edited.code, edited.report.review]).toEqual([1, 'waypost review --base origin/main']);
});

test('a change from no run passes only without --strict, also in a file that a run once changed', async () => {
  const team = await mergeTeam(FILES);
  await team.approved('echo old >> a');
  team.box.commitAll('Old').git('branch', '-f', 'main');
  team.box.write({ a: `${FILES.a}old\nby hand\n` });
  const [plain, strict] = [await team.verify(), await team.verify(['--strict'])];
  expect([plain.code, strict.code]).toEqual([0, 1]);
  expect(plain.report.files).toMatchObject([{ path: 'a', state: 'unknown', runId: null }]);
});

test('nothing counts that a laptop claimed, or that reviewers could not see', async () => {
  const team = await mergeTeam(FILES);
  const { box } = team;
  // A commit that nobody reviewed is where the next run begins.
  box.write({ a: `evil\n${FILES.a}`, payload: numbered('evil') }).commitAll('Before');
  await team.approved(
    `echo fine >> a; mv payload deploy; printf 'x\\0y' > blob; echo 'token = "${SECRET}"' >> b`,
  );
  box.commitAll('Approved');

  // The files arrive only after the answers.
  await box.exits(3, 'run', 'p', 'echo late >> c', '--no-wait');
  const { id: late } = await box.show();
  const [{ id: approvalId }] = (await box.show()).approvals;
  await box.run(['approve', late]);
  expect(await team.openApproval()).toMatchObject({ id: approvalId });
  await team.approve();
  await box.ok(['sync']);
  box.commitAll('Late');

  await team.work('echo waiting >> d');
  const { code, report, states } = await team.verify(['--strict']);
  expect(code).toBe(1);
  expect(Object.values(states)).not.toContain('approved');
  expect(states).toMatchObject({
    b: 'unapproved',
    blob: 'unapproved',
    c: 'unapproved',
    d: 'unapproved',
  });
  const reasons = Object.fromEntries(report.files.map((file: any) => [file.path, file.reason]));
  expect(reasons).toMatchObject({
    blob: 'reviewers could not read it',
    c: 'it was approved before its diff had arrived',
    d: 'it waits for approval',
  });
});

test('an approval counts by the merge rule, whatever its stage is called, and a bypass or a guard never', async () => {
  const team = await mergeTeam(FILES, 'docs');
  const { box, project } = team;
  const save = (rule: object) => saveRule(project.id, { rule: rule as any }, OPERATOR);
  await save({ ...MILD, stage: 'docs' });
  await team.work('echo mild >> a');
  await team.answer(project.admin);
  box.commitAll('Mild');
  const bypassed = await team.work('echo bypassed >> b');
  const { checkpointId } = await team.openApproval();
  await box.ok(['approve', bypassed, '--bypass']);
  const call = { tool: 'Bash', command: 'git push', folder: '.' };
  const data = { kind: 'guard', checkpointId, guards: ['push'], call };
  await team.push(project.token, bypassed, { id: randomUUID(), type: 'approval.requested', data });
  await team.approve();

  const { report } = await team.verify();
  expect(report.files).toMatchObject([
    { state: 'unapproved', reason: 'it has 1 of the 2 approvals that the merge rule needs' },
    { state: 'unapproved', reason: 'its approval was bypassed' },
  ]);
  await save({ ...MILD, stage: MERGE });
  expect((await team.verify()).states).toEqual({ a: 'approved', b: 'unapproved' });
});

test('a review asks about just the remainder, and takes what cannot be shown by its hash', async () => {
  const team = await mergeTeam(FILES);
  const { box } = team;
  await team.approved('echo one >> a; echo two >> e');
  box.write({
    a: `by hand\n${box.read('a')}`,
    'logo.png': Buffer.from([137, 0, 1]),
    b: `token = "${SECRET}"\n`,
  });
  rmSync(box.path('c'));
  box.commitAll('By hand');
  box.write({ d: 'not committed\n' });

  const asked = await box.json(['review']);
  expect(asked.paths).toEqual(['a', 'b', 'c', 'logo.png']);
  expect((await box.json(['review'])).approvalId).toBe(asked.approvalId);
  const { checkpoints } = await team.project.api(`/runs/${asked.runId}`);
  expect(checkpoints[1].snapshot).toMatchObject({ filesChanged: 4, linesAdded: 2 });
  expect((await team.openApproval()).hashed.map(({ path }: any) => path)).toEqual([
    'b',
    'logo.png',
  ]);
  await box.exits(1, 'approve', asked.runId, '--bypass');
  box.git('checkout', 'd');
  await team.answer(team.project.admin);
  expect((await team.verify(['--strict'])).code).toBe(1);

  await team.answer(team.mate);
  const { code, report } = await team.verify(['--strict']);
  expect(code).toBe(0);
  expect(report.files.filter(({ byHash }: any) => byHash).map(({ path }: any) => path)).toEqual([
    'b',
    'logo.png',
  ]);
  expect((await team.project.api(`/runs/${asked.runId}`)).run.status).toBe('completed');
  box.write({ 'logo.png': Buffer.from([137, 0, 2]) });
  expect((await team.verify()).states['logo.png']).toBe('changed');
});

test('a review replaces the one before it, and counts as no work of its own', async () => {
  const team = await mergeTeam(FILES);
  const { box, project } = team;
  expect((await box.ok(['review'])).stdout).toContain('Commit the work first');
  const worker = await team.approved('echo one >> a');
  await box.ok(['resume', worker]);
  box.write({ a: `${box.read('a')}by hand\n` }).commitAll('One');
  const first = await box.json(['review']);
  const saved = await box.json(['checkpoint', 'list']);
  await box.ok(['review']);
  expect(await box.json(['checkpoint', 'list'])).toEqual(saved);

  box.write({ b: 'by hand\n' }).commitAll('Two');
  const second = await box.json(['review']);
  expect(second.replaced).toEqual([first.runId]);
  expect((await project.api('/approvals')).approvals).toMatchObject([{ id: second.approvalId }]);
  expect((await listRuns(project.id, { path: 'a' })).runs).toMatchObject([{ id: worker }]);
  expect((await box.run(['run', '--restore', worker])).output).not.toContain('another run');
  await team.answer(team.mate, 'request_changes');
  expect((await listRuns(project.id, {})).runs[0]).toMatchObject({
    id: second.runId,
    status: 'aborted',
  });
  await box.ok(['sync']);
  expect((await box.json(['review'])).runId).not.toBe(second.runId);
  await team.approve();
  await box.ok(['sync']);
  expect(await box.exits(3, 'run', 'p', 'echo two >> c', '--no-wait')).not.toMatch(/refused/i);
});

test('the command that it prints names a branch that other clones have', async () => {
  const { box } = await mergeTeam(FILES);
  box.git('update-ref', 'refs/remotes/origin/trunk', 'main');
  box.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/trunk');
  box.write({ a: 'by hand\n' }).commitAll('Work');
  expect((await box.run(['verify', '--strict'])).stdout).toContain('review --base origin/trunk');
  expect((await box.run(['review', '--base', 'origin/next'])).output).toContain(
    'fetch origin next',
  );
});

test('it never passes when it cannot tell', async () => {
  const team = await mergeTeam(FILES);
  const cannot = async (...args: Parameters<typeof team.verify>) => {
    const { code, report } = await team.verify(...args);
    expect(code).toBe(2);
    return `${report.error.message} ${report.error.hint}`;
  };
  expect(await cannot([], { clone: ['--depth', '1'] })).toMatch(/shallow.*fetch-depth: 0/);
  expect(await cannot(['--base', 'nowhere'])).toMatch(/no "nowhere"/);
  // Either would make the branch its own base.
  for (const tag of ['main', 'origin/main']) {
    team.box.git('tag', tag);
    expect(await cannot()).toContain(`A tag is named "${tag}"`);
    team.box.git('tag', '-d', tag);
  }
  expect(await cannot([], { env: { WAYPOST_URL: '' } })).toMatch(/set WAYPOST_URL/);
  expect(await cannot([], { env: { WAYPOST_TOKEN: 'wrong' } })).toMatch(/token/);
  // Other systems take no name that is not UTF-8.
  if (process.platform === 'linux') {
    writeFileSync(Buffer.from(join(team.box.root, 'caf\xe9'), 'latin1'), 'one');
    team.box.write({ 'caf\\xE9': 'other' });
    expect(await cannot()).toMatch(/both shown as/);
  }
  await db().project.update({ where: { id: team.project.id }, data: { shareFiles: false } });
  expect(await cannot()).toMatch(/shares no file contents/);
});
