import { expect, test } from 'vitest';
import { onEachDatabase } from '@/test/support/database';
import { changed, event, handoffWritten, pausedRun, runStarted } from '@/test/support/events';
import { newProject } from '@/test/support/project';
import { runDecision } from '../intake/decisions';
import { recordFacts } from '../intake/facts';
import { countInbox, INBOX_LIMIT, listInbox, readerOf } from './inbox';
import { readLog } from './logs';
import { startingCursor, waitForAnyProject } from './positions';
import { findRuns, loadCollisions, loadRun } from './runs';

const failed = (runId: string) => event('run.finished', runId, { status: 'failed' });

const member = ({ id }: { id: string }, userId = 'ada') =>
  readerOf({ id, rules: [], role: 'member' }, userId);

onEachDatabase(() => {
  test('a pile of failed runs never hides an approval', async () => {
    const project = await newProject();
    const runs = Array.from({ length: INBOX_LIMIT + 1 }, () => runStarted());
    await project.push(...runs.flatMap((run) => [run, failed(run.stream)]), ...pausedRun().events);
    const kinds = (await listInbox(member(project))).map(({ kind }) => kind);
    expect(kinds.toSorted()).toEqual(['approval', ...Array(INBOX_LIMIT).fill('failed')]);
  });

  test('a dismissed run leaves the inbox, and comes back when it fails again', async () => {
    const project = await newProject();
    const run = runStarted();
    await project.push(run, failed(run.stream));
    await recordFacts(project.person(), [{ type: 'run.dismissed', stream: run.stream, data: {} }]);
    expect(await countInbox(member(project))).toBe(0);
    await project.push(event('run.resumed', run.stream, {}), failed(run.stream));
    expect(await countInbox(member(project))).toBe(1);
  });

  test('aborting or deleting a run takes its approval out of the inbox', async () => {
    const project = await newProject();
    const [aborted, deleted] = [pausedRun(), pausedRun()];
    await project.push(
      ...aborted.events,
      ...deleted.events,
      handoffWritten({ questions: ['Why?'] }),
    );
    expect(await countInbox(member(project))).toBe(3);
    await runDecision(project.person(), { type: 'run.abort', runId: aborted.runId });
    await runDecision(project.person(), {
      type: 'subject.delete',
      subject: 'run',
      id: deleted.runId,
    });
    expect(await listInbox(member(project))).toMatchObject([{ kind: 'handoff' }]);
  });

  test('a prefix finds every run that it could mean, in this project only', async () => {
    const [project, other] = [await newProject(), await newProject()];
    await project.push(
      ...['abcd1234-1', 'abcd1234-12', 'abcd1235-1'].map((stream) => runStarted({}, { stream })),
    );
    const found = async (reference: string, { id } = project) =>
      (await findRuns(id, reference)).map((run) => run.id).sort();
    expect(await found('abcd1234')).toEqual(['abcd1234-1', 'abcd1234-12']);
    expect(await found('abcd1234-1')).toEqual(['abcd1234-1']);
    expect([await found('abcd'), await found('abcd1234', other)]).toEqual([[], []]);
  });

  test('two live runs collide on a file that both changed, until one ends', async () => {
    const project = await newProject();
    const [mine, theirs] = [pausedRun(), pausedRun()];
    await project.push(
      ...mine.events,
      changed(mine.runId, ['a.ts', 'b.ts']),
      ...theirs.events,
      changed(theirs.runId, ['b.ts']),
    );
    const detail = await loadRun(project.id, (await findRuns(project.id, mine.runId))[0]);
    expect(await loadCollisions(project.id, detail)).toMatchObject([
      { run: { id: theirs.runId }, paths: ['b.ts'] },
    ]);
    await project.push(failed(theirs.runId));
    expect(await loadCollisions(project.id, detail)).toEqual([]);
  });

  test("a log's pages add up to the log", async () => {
    const project = await newProject();
    const { events, runId, attemptId } = pausedRun();
    const texts = Array.from({ length: 25 }, (_, n) => `${n} 😀\n`.repeat(10_000));
    await project.push(
      ...events,
      ...texts.map((text) => event('log.appended', runId, { attemptId, text })),
    );
    const first = await readLog(project.id, attemptId, 0);
    const second = await readLog(project.id, attemptId, first.text.length);
    expect([first.more, second.more]).toEqual([true, false]);
    expect(first.text + second.text === `planning\n${texts.join('')}`).toBe(true);
  });

  test('a page that spans projects hears of an event in any of them', async () => {
    const projects = [await newProject(), await newProject()];
    const ids = projects.map(({ id }) => id);
    const waiting = waitForAnyProject(ids, await startingCursor(ids), { timeoutMs: 60_000 });
    await projects[1].push(runStarted());
    expect(await waiting).toBe(1);
  });
});
