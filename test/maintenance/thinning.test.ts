import { createHash, randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { LIMITS } from '@/lib/domain/model/limits';
import { rebuildProject } from '@/lib/server/events/rebuild';
import { diffSummary } from '@/lib/server/features/diffs/summary';
import { collectBlobs } from '@/lib/server/features/maintenance/collect';
import { readUsage, savePolicy } from '@/lib/server/features/maintenance/policy';
import { applyRetention } from '@/lib/server/features/maintenance/retention';
import { thinFineSaves } from '@/lib/server/features/maintenance/thinning';
import { db } from '@/lib/server/store/db';
import { getRecord } from '@/lib/server/store/records/read';
import { onEachDatabase } from '../support/database';
import { event, handoffWritten, runStarted } from '../support/events';
import { newProject } from '../support/project';
import { age, hashOf, putTree } from './support';

/** By the laptop's clock, which counts for nothing. */
const LONG_AGO = { at: '2020-01-01T00:00:00.000Z' };

async function conversationIn(project: Awaited<ReturnType<typeof newProject>>) {
  const started = runStarted({ kind: 'session', conversation: randomUUID() }, LONG_AGO);
  const { stream } = started;
  await project.push(started);
  let attemptId: string | undefined;
  return {
    stream,
    async turn(turn: number) {
      const attempt = event('attempt.started', stream, { stage: `Turn ${turn}`, turn });
      await project.push(attempt);
      attemptId = attempt.id;
    },
    async save(as: 'start' | 'fine' | 'turn', content: string, { shared = true } = {}) {
      const id = createHash('sha1').update(content).digest('hex');
      const snapshot = { id, tree: id, filesChanged: 1, changes: [] };
      const kind = as === 'start' ? as : 'turn';
      const fine = as === 'fine' || undefined;
      const data = { kind, message: content, attemptId, fine, snapshot } as const;
      const saved = event('checkpoint.saved', stream, data, LONG_AGO);
      await project.push(saved);
      if (!shared) return saved.id;
      const listing = await putTree(project.id, { 'a.txt': content });
      await project.push(event('checkpoint.shared', stream, { checkpointId: saved.id, listing }));
      return saved.id;
    },
  };
}

onEachDatabase(() => {
  test('fine saves go a week after they arrive, unless needed, and their space comes back', async () => {
    const project = await newProject();
    const { stream, turn, save } = await conversationIn(project);
    const start = await save('start', 'start');
    await turn(1);
    const spare = await save('fine', 'spare');
    await save('fine', 'old side of the comment');
    const commented = await save('fine', 'commented');
    const handedOff = await save('fine', 'handed off');
    const unsent = await save('fine', 'unsent', { shared: false });
    await save('fine', 'closing');
    const closing = await save('turn', 'closing');
    await turn(2);
    await save('fine', 'early in a killed turn');
    const killed = await save('fine', 'last of a killed turn');
    const anchor = { checkpointId: commented, path: 'a.txt', line: 1, side: 'new' } as const;
    await project.push(
      event('comment.added', stream, { subject: 'run', body: 'Why?', anchor }),
      handoffWritten({ checkpointId: handedOff }),
    );

    await age(project.id, 6);
    expect(await thinFineSaves(project.id)).toBe(0);
    await age(project.id, 8);
    expect(await thinFineSaves(project.id, { dryRun: true })).toBe(3);
    const usage = await readUsage(project.id);
    const { updatedAt } = (await getRecord(project.id, 'run', stream))!;
    const passes = await Promise.all([thinFineSaves(project.id), thinFineSaves(project.id)]);
    expect(passes.sort()).toEqual([0, 3]);
    expect(await getRecord(project.id, 'run', stream)).toMatchObject({ updatedAt });

    // Two listings and two files. The third save had the closing checkpoint's.
    expect(await collectBlobs(project.id)).toMatchObject({ blobs: 4 });
    expect((await readUsage(project.id)).bytes).toBeLessThan(usage.bytes);
    const where = { projectId: project.id, hash: hashOf('spare') };
    expect(await db().blob.count({ where })).toBe(0);
    for (const [to, from] of [[closing, start], [killed, closing], [commented], [handedOff]]) {
      const [{ before, after }] = (await diffSummary(project.id, to, from)).files;
      const hash = { in: [before!.blob!, after!.blob!] };
      expect(await db().blob.count({ where: { projectId: project.id, hash } })).toBe(2);
    }
    await expect(diffSummary(project.id, spare)).rejects.toThrow(/was thinned to save space/);
    expect(await diffSummary(project.id, unsent)).toMatchObject({ state: 'waiting' });

    // A token can say that files will never come, and can take none away.
    const checkpointIds = [unsent, killed];
    const answers = await project.push(
      event('checkpoint.thinned', stream, { checkpointIds, shared: true }),
      event('checkpoint.thinned', stream, { checkpointIds }),
    );
    expect(answers.map(({ status }) => status)).toEqual(['rejected', 'accepted']);
    await expect(diffSummary(project.id, unsent)).rejects.toThrow(/thinned/);
    expect(await diffSummary(project.id, killed, closing)).toMatchObject({ state: 'ready' });
  });

  test('what a review or a turn’s diff counts from stays, and a rebuild takes back nothing that went', async () => {
    const project = await newProject();
    const { turn, save } = await conversationIn(project);
    await turn(1);
    const first = await save('fine', 'the first snapshot');
    await save('fine', 'spare');
    const killed = await save('fine', 'last of a killed turn');
    await turn(2);
    await save('fine', 'spare too');
    await save('turn', 'closing');
    await age(project.id, 8);
    expect(await thinFineSaves(project.id)).toBe(2);
    expect(await diffSummary(project.id, killed, first)).toMatchObject({ state: 'ready' });

    // Each event is then a page of its own, as sharing and thinning are in a long history.
    const where = { projectId: project.id };
    await db().event.updateMany({ where, data: { chars: LIMITS.bodyBytes } });
    await rebuildProject(project.id);
    expect(await collectBlobs(project.id)).toMatchObject({ blobs: 4 });
  });

  test('an open approval or missing files hold them, and retention takes a killed conversation only if it is empty', async () => {
    const project = await newProject();
    await savePolicy(project.id, { retentionDays: 30, quotaBytes: null });
    const [empty, killed, asking, ended] = await Promise.all(
      [1, 2, 3, 4].map(() => conversationIn(project)),
    );
    for (const { turn, save } of [empty, killed, asking, ended]) {
      await save('start', 'start');
      await turn(1);
    }
    await killed.save('fine', 'work');
    await killed.save('turn', 'never sent', { shared: false });
    await asking.save('fine', 'one');
    const checkpointId = await asking.save('turn', 'two');
    await ended.save('fine', 'one');
    await ended.save('turn', 'two');
    await project.push(
      event('approval.requested', asking.stream, { kind: 'request', checkpointId }),
      event('run.finished', ended.stream, { status: 'completed' }),
    );
    await age(project.id, 31);
    expect(await thinFineSaves(project.id)).toBe(1);
    // Thinning is no sign of life.
    const { run } = await applyRetention(project.id);
    expect(run.sort()).toEqual([empty.stream, ended.stream].sort());
  });
});
