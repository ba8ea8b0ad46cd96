import { expect, test } from 'vitest';
import { ConversationScript } from '@/test/support/conversation';
import { onEachDatabase } from '@/test/support/database';
import { asked, event, pausedRun, runStarted } from '@/test/support/events';
import { newProject } from '@/test/support/project';
import { db } from '../../store/db';
import { receiveEvents } from '../intake/receive';
import { loadConversation, turnShowing } from './conversations';
import { listRuns } from './history';
import { countInbox, listInbox, readerOf } from './inbox';
import { listHistory } from './quiet-runs';
import { findRuns } from './runs';

const numbers = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

const fallSilent = (id: string) =>
  db().run.updateMany({ where: { id }, data: { lastSeenAt: new Date(Date.now() - 86_400_000) } });

const member = ({ id }: { id: string }, userId = 'ada') =>
  readerOf({ id, rules: [], role: 'member' }, userId);

onEachDatabase(() => {
  test('a page reads the latest turns, and those that a link names', async () => {
    const project = await newProject();
    await db().project.update({ where: { id: project.id }, data: { sharePrompts: true } });
    project.agent.project.sharePrompts = true;
    const script = new ConversationScript(project.id);
    await script.turn({
      prompt: 'Hi',
      calls: [{ isTest: true, status: 'failed' }, { isTest: true }],
    });
    await script.turn({ prompt: 'Add a file', files: { 'a.ts': 'a\n' } });
    const between = await script.save({}, { 'b.ts': 'b\n' });
    for (let turn = 3; turn <= 35; turn += 1) await script.turn();
    await project.push(...script.take());
    const [run] = await findRuns(project.id, script.id);
    const turns = async (from?: number) =>
      (await loadConversation(project.id, run, from)).stretches.map(({ attempts }) =>
        attempts.map(({ turn }) => turn),
      );

    expect(await turns()).toEqual([numbers(26, 35)]);
    expect(await turns(2)).toEqual([numbers(2, 11), numbers(26, 35)]);
    expect(await turns(16)).toEqual([numbers(16, 35)]);
    expect(await turns(9999)).toEqual([numbers(26, 35)]);
    expect(await turnShowing(project.id, run.id, between)).toBe(2);
    expect(await turnShowing(project.id, 'another-run', between)).toBeUndefined();
    expect(await loadConversation(project.id, run)).toMatchObject({
      checkpoints: [],
      goal: 'Add a file',
      latestTest: { call: { status: 'ok' }, turn: { turn: 1 }, isStale: true },
    });
  });

  test("a prompt is in its own person's inbox, until it is answered or the agent is gone", async () => {
    const project = await newProject();
    const script = new ConversationScript(project.id);
    const ada = { ...project.agent, origin: { via: 'token', userId: 'ada' } } as const;
    const counts = async (...more: unknown[]) => {
      await receiveEvents(ada, [...script.take(), ...more]);
      return [await countInbox(member(project, 'ada')), await countInbox(member(project, 'bo'))];
    };
    script.signal('needs_you', { kind: 'permission', tool: 'Bash' });
    expect(await counts()).toEqual([1, 0]);
    expect(await listInbox(member(project, 'ada'))).toMatchObject([{ kind: 'asking' }]);
    const prompt = asked(script.id, 'prompt');
    expect(await counts(...prompt.events)).toEqual([1, 0]);
    expect(await listInbox(member(project, 'ada'))).toMatchObject([{ id: prompt.approvalId }]);
    expect(await listInbox(member(project, 'bo'))).toEqual([]);
    await counts(
      event('approval.withdrawn', script.id, { approvalId: prompt.approvalId, reason: 'Answered' }),
    );
    await fallSilent(script.id);
    expect(await countInbox(member(project, 'ada'))).toBe(0);

    script.signal('working');
    expect(await counts()).toEqual([0, 0]);
    script.signal('needs_you');
    expect(await counts(event('run.finished', script.id, { status: 'completed' }))).toEqual([0, 0]);
  });

  test('what is live is at work, or is there and waits for a person', async () => {
    const project = await newProject();
    const signals = ['working', 'needs_you', 'idle', 'lost', 'working'] as const;
    const scripts = signals.map((signal) => new ConversationScript(project.id).signal(signal));
    const [waiting, left] = [pausedRun(), pausedRun()];
    await project.push(...scripts.flatMap((one) => one.take()), ...waiting.events, ...left.events);
    await Promise.all([fallSilent(scripts[4].id), fallSilent(left.runId)]);
    const { runs } = await listRuns(project.id, { live: true });
    expect(runs.map(({ id, activity }) => [id, activity])).toEqual([
      [waiting.runId, undefined],
      [scripts[1].id, 'needs_you'],
      [scripts[0].id, 'working'],
    ]);
    const withStatus = async (status: string) =>
      (await listRuns(project.id, { status })).runs.map(({ id }) => id);
    expect(await withStatus('lost')).toEqual([scripts[4].id, scripts[3].id]);
    expect(await withStatus('needs_you')).toEqual([scripts[1].id]);
  });

  test('conversations that changed nothing do not push other runs off the page', async () => {
    const project = await newProject();
    await project.push(runStarted({ branch: 'pipeline' }));
    const kinds = [{ files: { a: 'a' } }, { status: 'running' as const }, ...Array(60).fill({})];
    for (const [index, turn] of kinds.entries()) {
      const script = new ConversationScript(project.id, { branch: String(index) });
      await script.turn(turn);
      await project.push(...script.take());
    }
    const { runs, leftOut, next } = await listHistory(project.id, {}, false);
    expect(runs.map(({ branch }) => branch)).toEqual(['61', '60', '59', '1', '0', 'pipeline']);
    expect([leftOut, next]).toEqual([57, undefined]);
    expect((await listHistory(project.id, {}, true)).runs).toHaveLength(50);
  });
});
