import { Webhook } from 'standardwebhooks';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { deliverTo } from '@/lib/server/features/notifications/deliver';
import { listDeliveries, retryDelivery } from '@/lib/server/features/notifications/delivery-log';
import { queueReminders } from '@/lib/server/features/notifications/reminders';
import {
  addTarget,
  listTargets,
  type TargetKind,
} from '@/lib/server/features/notifications/targets';
import { TOPIC_NAMES } from '@/lib/server/features/notifications/topics';
import { db } from '@/lib/server/store/db';
import { stopClock } from '../support/clock';
import { onEachDatabase } from '../support/database';
import {
  asked,
  conversationStarted,
  event,
  handoffWritten,
  pausedRun,
  runStarted,
} from '../support/events';
import { startReceiver } from '../support/receiver';
import { newTeam } from './team';

const allow = (value: string) => vi.stubEnv('WAYPOST_ALLOW_PRIVATE_WEBHOOKS', value);
const inMinutes = (minutes: number) => new Date(Date.now() + minutes * 60_000);

async function setUp(kind: TargetKind, ...replies: Parameters<typeof startReceiver>) {
  const team = await newTeam();
  const receiver = await startReceiver(...replies);
  onTestFinished(async () => void (await receiver.stop()));
  const target = await addTarget(
    team.id,
    { kind, name: 'Team', url: receiver.url, topics: TOPIC_NAMES },
    OPERATOR,
  );
  return {
    ...team,
    receiver,
    target,
    deliver: () => deliverTo(target.id),
    log: async () => (await listDeliveries(team.id)).deliveries,
  };
}

beforeEach(() => void allow('127.0.0.1/32'));

onEachDatabase(() => {
  test('replicas at once send each notice once, signed, also when its events came twice', async () => {
    const { push, deliver, receiver, target } = await setUp('webhook');
    const runs = [pausedRun(), pausedRun(), pausedRun()];
    const events = runs.flatMap((run) => run.events);
    await push(...events);
    await push(...events);
    await Promise.all([deliver(), deliver(), deliver(), deliver()]);
    await deliver();
    const verified = receiver.requests.map(({ body, headers }) =>
      new Webhook(target.secret!).verify(body, headers),
    );
    expect(verified).toMatchObject(
      runs.map(({ approvalId }) => ({
        type: 'approval.requested',
        data: { approval: { id: approvalId, stage: 'plan' } },
      })),
    );
  });

  test('a failure is tried again later with the same id', async () => {
    const pass = stopClock();
    const { push, deliver, receiver, log } = await setUp('webhook', {
      status: 500,
      body: 'Oh\x1b[31m no',
    });
    await push(handoffWritten());
    await deliver();
    await deliver();
    expect(await log()).toMatchObject([
      { status: 'pending', attempts: 1, httpStatus: 500, error: 'Oh no' },
    ]);
    pass(5000);
    await deliver();
    expect(await log()).toMatchObject([{ status: 'sent', attempts: 2, error: undefined }]);
    const [first, second] = receiver.requests.map(({ headers }) => headers['webhook-id']);
    expect(second).toBe(first);
  });

  test('what a dead replica had leased goes out when its lease ends', async () => {
    const pass = stopClock();
    const { push, deliver, receiver, target } = await setUp('webhook');
    await push(handoffWritten());
    const lease = { leaseToken: 'dead', busyUntil: inMinutes(1) };
    await db().notificationTarget.update({ where: { id: target.id }, data: lease });
    await deliver();
    expect(receiver.requests).toHaveLength(0);
    pass(60_000);
    await deliver();
    expect(receiver.requests).toHaveLength(1);
  });

  test('Slack gets escaped text, one message a second, and its Retry-After', async () => {
    const pass = stopClock();
    const { push, deliver, receiver } = await setUp(
      'slack',
      { status: 200 },
      { status: 429, headers: { 'retry-after': '30' } },
    );
    await push(handoffWritten({ title: '<!channel> R&D' }), handoffWritten(), handoffWritten());
    const counts = [];
    for (const ms of [0, 999, 1, 29_999, 1, 1000, 1000]) {
      pass(ms);
      await deliver();
      counts.push(receiver.requests.length);
    }
    expect(counts).toEqual([1, 1, 2, 2, 3, 4, 4]);
    expect(receiver.bodies()[0].text).toMatch(
      /^builder \(via \w+\) wrote a handoff: &lt;!channel&gt; R&amp;D$/,
    );
    expect(receiver.requests[0]!.body).not.toContain('<!channel>');
  });

  test('a receiver that is gone pauses its target', async () => {
    const { id, push, deliver, receiver } = await setUp('webhook', { status: 410 });
    await push(handoffWritten(), handoffWritten());
    await deliver();
    expect(receiver.requests).toHaveLength(1);
    expect(await listTargets(id)).toMatchObject([{ enabled: false }]);
  });

  test('loopback is refused when saved, when sent to, and behind a name', async () => {
    const { id, push, deliver, receiver, target, log } = await setUp('webhook');
    allow('');
    const another = {
      kind: 'slack' as const,
      name: 'Team',
      url: receiver.url,
      topics: TOPIC_NAMES,
    };
    await expect(addTarget(id, another, OPERATOR)).rejects.toThrow('is a private address');
    await push(handoffWritten());
    await deliver();
    const url = `http://localhost:${receiver.port}/hook`;
    await db().notificationTarget.update({ where: { id: target.id }, data: { url } });
    await push(handoffWritten());
    await deliver();
    const refused = await log();
    expect(refused.map(({ error }) => error?.split(' is a private')[0])).toEqual([
      'localhost',
      '127.0.0.1',
    ]);
    expect(receiver.requests).toEqual([]);

    allow('127.0.0.0/8,::1/128');
    await retryDelivery(id, refused[0]!.id);
    await deliver();
    expect(receiver.requests).toHaveLength(1);
  });

  test('imported history, automatic handoffs and pauses already past tell nobody', async () => {
    const { push, log } = await setUp('slack');
    const source = { tool: 'other', ref: '1' };
    const imported = runStarted({ source });
    const past = pausedRun();
    const results = await push(
      ...pausedRun({ source }).events,
      imported,
      event('run.finished', imported.stream, { status: 'failed' }),
      handoffWritten({ source }),
      handoffWritten({ automatic: true }),
      ...past.events,
      event('run.aborted', past.runId, {}),
    );
    expect(results.filter(({ status }) => status !== 'accepted')).toEqual([]);
    expect(await log()).toEqual([]);
  });

  test('an overdue approval is recalled once, by the rule of the moment, unless it has ended', async () => {
    const team = await setUp('webhook');
    const [waiting, aborted] = [pausedRun(), pausedRun()];
    await team.push(...waiting.events, ...aborted.events);
    await runDecision(team.agent, { type: 'run.abort', runId: aborted.runId });
    const rule = {
      stage: '*',
      approvers: [],
      role: 'member' as const,
      required: 1,
      forbidSelf: false,
      forbidBypass: false,
    };
    await saveRule(team.id, { rule: { ...rule, remindAfterMinutes: 30 } }, OPERATOR);

    await queueReminders(inMinutes(20));
    expect(await team.log()).toHaveLength(2);
    await Promise.all([queueReminders(inMinutes(30)), queueReminders(inMinutes(30))]);
    await queueReminders(inMinutes(90));
    await team.deliver();
    expect(team.receiver.bodies().slice(2)).toMatchObject([
      {
        type: 'approval.reminder',
        data: { run: { id: waiting.runId }, summary: expect.stringMatching(/has waited 3\dm/) },
      },
    ]);
  });

  test.each(['webhook', 'slack'] as const)(
    "a %s hears of guards and questions, with their page, and never of a client's own prompt",
    async (kind) => {
      const pass = stopClock();
      const team = await setUp(kind);
      const started = conversationStarted();
      const asks = (['guard', 'question', 'prompt'] as const).map((each) =>
        asked(started.stream, each, { stage: 'plan' }),
      );
      await team.push(started, ...asks.flatMap(({ events }) => events));
      const person = await team.as(team.developer);
      for (const { approvalId } of asks) {
        const yes = { approvalId, choice: 'approve', comment: 'SQLite' } as const;
        await runDecision(person, { type: 'approval.decide', ...yes });
      }
      expect(await team.log()).toHaveLength(4);
      for (let count = 0; count < 4; count += 1) {
        await team.deliver();
        pass(1000);
      }
      const [guard, question] = team.receiver.requests.map(({ body }) => body);
      expect(guard).toMatch(RegExp(`force-push.*git push -f.*/approvals/${asks[0]!.approvalId}`));
      expect(question).toMatch(RegExp(`Which database.*/approvals/${asks[1]!.approvalId}`));
      if (kind === 'slack') return;
      // A receiver that acts on a stage's approval must not take a guard's yes for one.
      const { approval } = team.receiver.bodies()[2].data;
      expect(approval).toMatchObject({ kind: 'guard', guards: ['force-push'], reviewed: false });
      expect(approval.stage).toBeUndefined();
    },
  );

  test('deleting a run takes its words out of the outbox', async () => {
    const team = await setUp('webhook');
    const { events, runId } = pausedRun();
    await team.push(...events);
    expect(await team.log()).toHaveLength(1);
    await runDecision(await team.as(team.admin), {
      type: 'subject.delete',
      subject: 'run',
      id: runId,
    });
    expect(await team.log()).toEqual([]);
  });
});
