// A machine that joins a project with a long past, and one that comes back with a long queue.
import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, test, type TestContext } from 'vitest';
import { LOOKED_BACK } from '@/lib/domain/concerns/refused';
import type { WaypostEvent } from '@/lib/domain/model';
import { syncNow } from '@/lib/local/sync/sync';
import { findAnywhere } from '@/lib/local/work/older';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { receiveEvents } from '@/lib/server/features/intake/receive';
import { presentStreams } from '@/lib/server/features/queries/streams';
import { useServer } from '../promise/team';
import { askApproval, linkQuietly, saveMany } from '../support/backlog';
import { event, handoffWritten, pausedRun, runStarted } from '../support/events';
import { personIn } from '../support/project';
import { startProxy, type Mischief } from '../support/proxy';
import { releasedCli } from '../support/released-cli';
import { Sandbox } from '../support/sandbox';
import { newProject, type TestProject } from '../support/team';

const server = useServer();

/** A fresh machine, which reaches the server through a proxy of its own. */
async function machine(project: TestProject, { onTestFinished }: TestContext) {
  const proxy = await startProxy(server.port);
  onTestFinished(proxy.stop);
  const box = new Sandbox();
  const workspace = linkQuietly(box, { ...project, url: proxy.url });
  const answer = (how: (url: string) => Mischief) => (proxy.decide = ({ url }) => how(url!));
  return {
    box,
    proxy,
    answer,
    workspace,
    journal: workspace.journal,
    sync: () => syncNow(workspace),
  };
}

describe('with a long history', () => {
  const HOUR = 3_600_000;
  let project: TestProject;
  let clock = Date.now() - 1000 * HOUR;
  const dated = (events: WaypostEvent[]) => {
    const at = new Date((clock += HOUR)).toISOString();
    return events.map((each) => ({ ...each, at }));
  };
  const finished = (data = {}) => {
    const started = runStarted(data);
    return dated([started, event('run.finished', started.stream, { status: 'completed' })]);
  };
  const task = (title: string, status: 'todo' | 'done') =>
    dated([event('task.created', randomUUID(), { title, status })]);
  const handoff = (data = {}) => dated([handoffWritten(data)]);
  const idOf = ([first]: WaypostEvent[]) => first!.stream;

  const [oldTask, openTask] = [task('Old task', 'done'), task('Open task', 'todo')];
  const ofOldTask = finished({ taskId: idOf(oldTask) });
  const ofOpenTask = finished({ taskId: idOf(openTask) });
  const session = finished({ kind: 'session', name: 'old-session', plan: undefined });
  const [rare, noted, deleted] = [finished({ agent: 'rare' }), finished(), finished()];
  const attempt = event('attempt.started', idOf(rare), { stage: 'plan' });
  const output = event('log.appended', idOf(rare), { attemptId: attempt.id, text: 'long ago\n' });
  rare.splice(1, 0, ...[attempt, output].map((each) => ({ ...each, at: rare[0]!.at })));
  const oldHandoff = handoff({ path: 'notes/old.md', title: 'Old handoff' });
  const paused = dated(pausedRun().events);
  const rest = Array.from({ length: 120 }, (_, index) => [
    ...finished(),
    ...task(`Task ${index}`, 'done'),
    ...handoff(),
  ]);
  let saved: { id: string; snapshot?: { id: string } };

  const receive = (events: WaypostEvent[]) =>
    receiveEvents({ project, origin: { via: 'token' } }, events);

  beforeAll(async () => {
    project = await newProject(server.url);
    const old = [oldTask, openTask, ofOldTask, ofOpenTask, session, rare, noted, deleted];
    await receive([...old, oldHandoff, paused].flat());
    // A teammate's real files, in a session that ended long ago.
    const box = new Sandbox();
    const workspace = linkQuietly(box, { ...project, url: server.url });
    const context = workspace.runContext();
    const [started, ended] = finished({ kind: 'session', plan: undefined, ...context });
    workspace.record([started!]);
    workspace.env.WAYPOST_RUN_ID = started!.stream;
    saved = await saveMany(box, workspace, 1);
    workspace.record([ended!]);
    await syncNow(workspace);
    await receive(rest.flat());
  });

  test('a fresh machine takes what is unfinished or recent, also when it is cut short', async (t) => {
    const { answer, journal, sync } = await machine(project, t);
    let pages = 0;
    answer((url) => (url.includes('streams=') && ++pages === 3 ? 'refuse' : 'pass'));
    await sync().catch(() => undefined);
    await sync();
    expect(journal.count('run')).toBe(102);
    expect(journal.list('approval')).toMatchObject([{ stream: idOf(paused), status: 'open' }]);
    expect(journal.list('run', { where: { taskId: idOf(openTask) } })).toMatchObject([
      { id: idOf(ofOpenTask), status: 'completed' },
    ]);
    expect(journal.count('task')).toBe(51);
    expect(journal.count('handoff')).toBe(50);
    expect(pages).toBeLessThanOrEqual(6);
  });

  test('lists cover the older work, and keep none of it', async (t) => {
    const { box, journal, sync } = await machine(project, t);
    await sync();
    const [runs, ofAgent, tasks, handoffs] = await Promise.all([
      box.json(['runs', 'list', '--limit', '500']),
      box.json(['runs', 'list', '--agent', 'rare', '--status', 'completed']),
      box.json(['task', 'list']),
      box.json(['handoff', 'list']),
    ]);
    expect([runs.length, tasks.length, handoffs.length]).toEqual([128, 122, 121]);
    expect(runs.at(-1).id).toBe(idOf(ofOldTask));
    expect(ofAgent).toMatchObject([{ id: idOf(rare) }]);
    expect(journal.count('run')).toBe(102);
  });

  test("an older run's log is read, and an older task's page is found", async (t) => {
    const { box, sync } = await machine(project, t);
    await sync();
    const [log, page] = await Promise.all([
      box.ok(['logs', idOf(rare).slice(0, 8), '-f']),
      box.ok(['open', idOf(oldTask).slice(0, 8)]),
    ]);
    expect(log.stdout).toContain('│ long ago');
    expect(page.stdout).toContain(`/tasks/${idOf(oldTask)}`);
  });

  test('a command finds an older run, task, handoff or checkpoint by any of its names', async (t) => {
    const { box, sync } = await machine(project, t);
    await sync();
    const [run, metrics, shown, read] = await Promise.all([
      box.json(['runs', 'show', idOf(rare).slice(0, 8)]),
      box.json(['metrics', 'old-session']),
      box.json(['task', 'show', idOf(oldTask)]),
      box.json(['handoff', 'show', 'notes/old.md']),
      box.ok(['checkpoint', 'restore', saved.snapshot!.id.slice(0, 8), '-y']),
    ]);
    const brief = await box.ok(['brief', idOf(noted)]);
    expect(brief.stdout).toContain(idOf(noted).slice(0, 8));
    expect([run.id, metrics.session]).toEqual([idOf(rare), 'old-session']);
    expect(shown.runs).toMatchObject([{ id: idOf(ofOldTask) }]);
    expect(read.title).toBe('Old handoff');
    expect(box.read('src/part0.txt')).toBe('edit 0\n');
  });

  test('with the server away, a command says where the older runs are', async (t) => {
    const { box, answer, sync } = await machine(project, t);
    await sync();
    answer(() => 'refuse');
    const [shown, recent, all] = await Promise.all([
      box.run(['runs', 'show', idOf(rare)]),
      box.ok(['runs', 'list']),
      box.ok(['runs', 'list', '--agent', 'rare']),
    ]);
    expect([shown.code, shown.stderr]).toEqual([
      1,
      expect.stringMatching(/Older runs are on the server/),
    ]);
    expect(recent.stderr).not.toMatch(/Older/);
    expect(all.stderr).toMatch(/Older runs are on the server.*Cannot reach/);
  });

  test('an older server, and an older CLI, still exchange the whole history', async (t) => {
    const { answer, journal, sync } = await machine(project, t);
    answer((url) => (url.includes('/streams') ? 404 : 'pass'));
    await sync();
    expect(journal.count('run')).toBe(128);

    const released = releasedCli();
    if (!released) return;
    const old = await machine(project, t);
    const box = Object.assign(new Sandbox(), { cli: released });
    const env = { ...old.box.env, WAYPOST_HOME: box.home };
    await box.ok(['sync'], { env });
    // The new CLI takes nothing away from a journal that has everything.
    const upgraded = linkQuietly(box, { ...project, url: old.proxy.url });
    await syncNow(upgraded);
    expect(upgraded.journal.count('run')).toBe(128);
  });

  test('an older run is fetched although an older CLI has stored one event of it', async (t) => {
    const { workspace, journal, sync } = await machine(project, t);
    await sync();
    const { events } = await project.api(`/changes?streams=${idOf(rare)}`);
    journal.outbox.absorb(events.slice(-1));
    expect(await findAnywhere(workspace, 'run', idOf(rare))).toMatchObject({ status: 'completed' });
  });

  test('news of an older run brings all of it, and its deletion brings nothing', async (t) => {
    const { journal, sync } = await machine(project, t);
    await sync();
    await receive([event('comment.added', idOf(noted), { subject: 'run', body: 'Why so?' })]);
    const command = { type: 'subject.delete', subject: 'run', id: idOf(deleted) } as const;
    await runDecision(personIn(project, 'Reviewer', 'admin'), command);
    await sync();
    expect(journal.get('run', idOf(noted))?.status).toBe('completed');
    expect(journal.list('comment', { stream: idOf(noted) })).toMatchObject([{ body: 'Why so?' }]);
    expect(journal.events({ stream: idOf(deleted) })).toEqual([]);
  });
});

test('refused calls crowd no refused review out of what a fresh machine takes', async () => {
  const project = await newProject(server.url);
  const refuse = (stream: string, approvalId: string) =>
    event('approval.decided', stream, { approvalId, choice: 'request_changes', comment: 'No' });
  const reviewed = pausedRun();
  const asking = pausedRun();
  const { runId, checkpointId } = asking;
  const calls = Array.from({ length: LOOKED_BACK }, () => {
    const call = { tool: 'Bash', input: 'git push', folder: '.' };
    const data = { kind: 'guard' as const, checkpointId, guards: ['Bash(git push*)'], call };
    const asked = event('approval.requested', runId, data);
    return [asked, refuse(runId, asked.id)];
  });
  const events = [
    ...reviewed.events,
    refuse(reviewed.runId, reviewed.approvalId),
    event('run.finished', reviewed.runId, { status: 'failed' }),
    ...asking.events,
    ...calls.flat(),
    ...Array.from({ length: 100 }, () => {
      const started = runStarted();
      return [started, event('run.finished', started.stream, { status: 'failed' })];
    }).flat(),
  ];
  const results = await receiveEvents({ project, origin: { via: 'token' } }, events);
  expect(results.filter(({ status }) => status !== 'accepted')).toEqual([]);
  const { whole, streams } = await presentStreams(project.id);
  expect([whole, streams.includes(reviewed.runId)]).toEqual([false, true]);
});

describe('with a long queue of uploads', () => {
  const sharedIn = async (project: TestProject) =>
    (await project.api('/changes?limit=1000')).events.flatMap(({ type, data }: any) =>
      type === 'checkpoint.shared' ? data.checkpointId : [],
    );

  test("an approval's diff goes first, also if it opens meanwhile, and a bad one holds up nothing", async (t) => {
    const project = await newProject(server.url);
    const { box, proxy, workspace, journal, sync } = await machine(project, t);
    const last = await saveMany(box, workspace, 30);
    const [first, , lost, asked] = journal.list('checkpoint', { stream: last.stream });
    const snapshot = { ...lost!.snapshot!, id: 'f'.repeat(40) };
    const data = { kind: 'manual', message: 'Not stored', snapshot } as const;
    workspace.record([{ type: 'checkpoint.saved', stream: last.stream, data }]);
    askApproval(workspace, last);

    let requests = 0;
    proxy.decide = async ({ url }) => {
      const isBacklog = url!.includes('/blobs') && (await sharedIn(project)).length > 0;
      if (isBacklog && ++requests === 1) askApproval(workspace, asked!);
      return 'pass';
    };
    expect(await sync()).toMatchObject({ uploaded: 30 });
    const shared = await sharedIn(project);
    expect(shared.slice(0, 3)).toEqual([first!.id, last.id, asked!.id]);
    expect(shared).toHaveLength(30);
    expect(journal.uploads.all()).toMatchObject([
      { problem: expect.stringContaining('not on this machine') },
    ]);
    // One by one, they would take 150.
    expect(requests).toBeLessThan(50);
  });
});
