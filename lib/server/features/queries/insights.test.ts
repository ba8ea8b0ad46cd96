import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import type { Draft } from '@/lib/domain/model';
import { describeCost } from '@/lib/domain/prices';
import { NO_TOKENS } from '@/lib/domain/tokens';
import { pastConversation, pastWork } from '@/test/agents/support/history';
import { onEachDatabase } from '@/test/support/database';
import { event, runStarted } from '@/test/support/events';
import { newProject } from '@/test/support/project';
import { db } from '../../store/db';
import { loadInsights } from './insights';
import type { Breakdowns } from './spending';

const MINUTE = 60_000;
const NOW = Date.parse('2026-06-10T12:00:00Z');

const eventsOf = (drafts: Draft[]) =>
  drafts.map(({ type, stream, data, ...rest }) => event(type, stream, data, rest));

async function projectWithHistory() {
  const project = await newProject();
  await project.push(...eventsOf(pastWork(NOW)));
  return { ...project, prices: [] };
}

onEachDatabase(() => {
  it("adds up one project's period, and keeps an unknown cost apart from none", async () => {
    await projectWithHistory();
    const query = { period: 'month', timeZone: 'UTC' } as const;
    const insights = await loadInsights(await projectWithHistory(), query, NOW);

    expect(insights.totals).toEqual({
      runs: { completed: 3, failed: 1, aborted: 0, paused: 1, running: 0 },
      cost: { usd: 2.75, isEstimate: false, isPartial: true },
      turns: 0,
      tokens: 0,
      unknownCosts: 2,
      attempts: 6,
      retries: 1,
      sentBack: 0,
      waits: { count: 3, medianMs: 30 * MINUTE, p90Ms: 120 * MINUTE },
      waitedMs: 160 * MINUTE,
      stillWaiting: 1,
      approved: { reviewed: 0, bypass: 0, withoutServer: 0, imported: 0 },
      gatesPassed: 4,
      gatesFailed: 2,
    });
    expect(insights.durations).toEqual([
      { stage: 'implement', count: 4, medianMs: 3.5 * MINUTE, p90Ms: 6 * MINUTE },
    ]);
    const on = (day: string) => insights.buckets.find((bucket) => bucket.day === day);
    expect(on('2026-06-09')).toMatchObject({
      runs: { completed: 2, failed: 1 },
      cost: { usd: 2.5 },
    });
    expect(on('2026-05-21')).toMatchObject({ cost: { usd: undefined }, unknownCosts: 1 });
  });

  it('adds up conversations by person, agent, model and task, at the prices of now', async () => {
    const project = await projectWithHistory();
    const taskId = randomUUID();
    const own = { model: 'own', input: 1e6 };
    const helper = { model: 'helper', subagent: 'a1', output: 3e9 };
    const ada = pastConversation(
      [[own, helper], [own, { ...own, subagent: 'a2' }], []],
      { taskId },
      NOW,
    );
    const bob = pastConversation([[own, helper]], { person: 'Bob', agent: 'codex' }, NOW);
    await project.push(
      event('task.created', taskId, { title: 'Limit' }),
      ...eventsOf([...ada, ...bob]),
    );
    // A later report takes the place of the first, also of a model that it no longer has.
    const again = { attemptId: bob[1]!.id!, tokens: [{ ...NO_TOKENS, ...own, input: 5e6 }] };
    await project.push(event('attempt.metered', bob[0]!.stream, again));

    const query = { period: 'month', timeZone: 'UTC' } as const;
    const prices = [{ model: 'own', input: 2, output: 8 }];
    const insights = await loadInsights({ ...project, prices }, query, NOW);
    const table = (subject: keyof Breakdowns) =>
      insights.spentBy[subject].map((one) => [
        one.name,
        one.turns,
        one.tokens,
        describeCost(one.cost),
      ]);
    expect(table('person')).toEqual([
      ['Bob', 1, 5e6, '$10.00 (est.)'],
      ['Ada', 3, 3003e6, 'at least $6.00 (est.)'],
      ['Demo Developer', 0, 0, 'at least $2.75'],
    ]);
    expect(table('agent').map(([name]) => name)).toEqual(['codex', 'claude', 'feature', 'fix']);
    expect(table('model')).toEqual([
      ['own', 3, 8e6, '$16.00 (est.)'],
      ['Not named', 1, 0, 'at least $2.75'],
      ['helper', 1, 3e9, 'unknown'],
    ]);
    expect(insights.spentBy.task).toMatchObject([
      { name: 'No task' },
      { name: 'Limit', taskId, turns: 3 },
    ]);
    expect(insights.unpriced).toEqual(['helper']);
    expect(insights.totals).toMatchObject({
      turns: 4,
      unknownCosts: 3,
      attempts: 6,
      cost: { usd: 18.75 },
    });
    expect(insights.buckets.at(-2)).toMatchObject({ turns: 4, cost: { usd: 18.5 } });
    expect(insights.durations.map(({ stage }) => stage)).toEqual(['implement']);
  });

  it('takes the median between two waits, and counts what waits from before the period', async () => {
    const project = await newProject();
    const ago = (minutes: number) => ({ at: new Date(NOW - minutes * MINUTE).toISOString() });
    const ask = async (minutes: number) => {
      const run = runStarted({ kind: 'session', plan: undefined }, ago(minutes));
      const data = { kind: 'note', message: 'Ready' } as const;
      const saved = event('checkpoint.saved', run.stream, data, ago(minutes));
      const request = { kind: 'request', question: 'Go on?', checkpointId: saved.id } as const;
      const asked = event('approval.requested', run.stream, request, ago(minutes));
      await project.push(run, saved, asked);
      return { projectId: project.id, id: asked.id };
    };
    for (const minutes of [30, 60]) {
      const data = { status: 'approved', waitMs: minutes * MINUTE };
      await db().approval.update({ where: { projectId_id: await ask(100) }, data });
    }
    await ask(20 * 24 * 60);
    const query = { period: 'week', timeZone: 'UTC' } as const;
    const { totals } = await loadInsights({ ...project, prices: [] }, query, NOW);
    expect(totals).toMatchObject({ waits: { count: 2, medianMs: 45 * MINUTE }, stillWaiting: 1 });
  });

  it("narrows to a period and an agent, on the reader's calendar", async () => {
    const query = { period: 'week', timeZone: 'Pacific/Honolulu', agent: 'fix' } as const;
    const { buckets, gates } = await loadInsights(await projectWithHistory(), query, NOW);
    // Nine in the morning in UTC is still the evening before in Honolulu.
    expect(buckets.filter(({ runs }) => runs.failed > 0)).toMatchObject([{ day: '2026-06-08' }]);
    expect(gates).toEqual([{ name: 'npm test', passed: 0, failed: 1 }]);
  });
});
