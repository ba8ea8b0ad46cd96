import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import type { ApprovalRule } from '@/lib/domain/model';
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { changeRole, removeMember } from '@/lib/server/features/accounts/members';
import { hashSecret } from '@/lib/server/features/accounts/secrets';
import * as sessions from '@/lib/server/features/accounts/sessions';
import type { User } from '@/lib/server/features/accounts/users';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { deliverTo, targetsWithWork } from '@/lib/server/features/notifications/deliver';
import { listDeliveries, retryDelivery } from '@/lib/server/features/notifications/delivery-log';
import * as devices from '@/lib/server/features/notifications/devices';
import { outboxBell } from '@/lib/server/features/notifications/outbox';
import { queueReminders } from '@/lib/server/features/notifications/reminders';
import { listTargets } from '@/lib/server/features/notifications/targets';
import { vapidKeys } from '@/lib/server/features/notifications/vapid';
import { db } from '@/lib/server/store/db';
import { stopClock } from '../support/clock';
import { onEachDatabase } from '../support/database';
import { asked, conversationStarted, event, pausedRun } from '../support/events';
import { startPushService } from '../support/push-service';
import { newTeam } from './team';

const MINUTE = 60_000;
const allow = (value: string) => vi.stubEnv('WAYPOST_ALLOW_PRIVATE_WEBHOOKS', value);

async function setUp() {
  const team = await newTeam();
  const service = await startPushService();
  onTestFinished(async () => void (await service.stop()));
  const started = conversationStarted();
  await team.push(started);

  async function signIn({ id: userId }: User) {
    const session = await sessions.createSession(userId);
    return { session, holder: { userId, sessionHash: hashSecret(session) } };
  }
  const deliver = async () => Promise.all((await targetsWithWork()).map((id) => deliverTo(id)));
  return {
    ...team,
    runId: started.stream,
    signIn,
    deliver,
    async phoneOf(user: User, ...replies: number[]) {
      const browser = await signIn(user);
      const phone = service.subscribe((await vapidKeys()).publicKey, ...replies);
      const id = await devices.addDevice(browser.holder, { name: 'Phone', ...phone });
      return { ...browser, ...phone, id, listed: () => devices.listDevices(browser.holder) };
    },
    async ask(kind: Parameters<typeof asked>[1], data?: Parameters<typeof asked>[2]) {
      const { events, approvalId } = asked(started.stream, kind, data);
      expect(await team.push(...events)).toMatchObject(events.map(() => ({ status: 'accepted' })));
      return approvalId;
    },
    setRule(stage: string, rule: Partial<ApprovalRule>) {
      const usual = { approvers: [], required: 1, forbidSelf: false, forbidBypass: true };
      const whole = { stage, role: 'member' as const, ...usual, ...rule };
      return saveRule(team.id, { rule: whole, replaces: stage }, OPERATOR);
    },
    answer: async (user: User, approvalId: string) =>
      runDecision(await team.as(user), { type: 'approval.decide', approvalId, choice: 'approve' }),
    /** Sends what is due, and names those who got anything. */
    async reached(phones: Record<string, { received: unknown[] }>) {
      await deliver();
      return Object.keys(phones).filter((name) => phones[name]!.received.splice(0).length > 0);
    },
  };
}

beforeEach(() => void allow('127.0.0.1/32'));

onEachDatabase(() => {
  test('replicas that start together agree on one key pair', async () => {
    await db().keyPair.deleteMany();
    const pairs = await Promise.all([vapidKeys(), vapidKeys(), vapidKeys()]);
    expect(new Set(pairs.map(({ publicKey }) => publicKey)).size).toBe(1);
  });

  test('a guarded call reaches a phone at once and once, signed, encrypted and urgent', async () => {
    stopClock();
    const team = await setUp();
    const phone = await team.phoneOf(team.admin);
    const ring = vi.fn();
    outboxBell.once('ring', ring);
    const approvalId = await team.ask('guard');
    expect(ring).toHaveBeenCalled();
    await Promise.all([team.deliver(), team.deliver()]);
    expect(phone.received).toMatchObject([
      {
        headers: { urgency: 'high', ttl: '3600', topic: expect.stringMatching(/^\w{32}$/) },
        shown: {
          title: expect.stringContaining('force-push'),
          body: 'git push -f\nShop · Claude Code conversation',
          url: expect.stringMatching(`/${team.slug}/approvals/${approvalId}$`),
        },
      },
    ]);

    // The service refuses a message of over 4 KB.
    await team.ask('question', { question: '語\ud800'.repeat(10_000) });
    await team.deliver();
    expect(phone.received).toHaveLength(2);
  });

  test('only those who can answer are told, of what they chose', async () => {
    const team = await setUp();
    const [mate, viewer] = [await team.add('member'), await team.add('viewer')];
    const phones = {
      admin: await team.phoneOf(team.admin),
      own: await team.phoneOf(team.developer),
      mate: await team.phoneOf(mate),
      viewer: await team.phoneOf(viewer),
      stranger: await team.phoneOf((await newTeam()).admin),
    };
    const told = async (...ask: Parameters<typeof team.ask>) => {
      await team.ask(...ask);
      return team.reached(phones);
    };
    expect(await told('guard')).toEqual(['admin', 'own', 'mate']);
    await team.setRule('force-push', { forbidSelf: true });
    await team.setRule('deploy', { role: 'admin' });
    await team.setRule('*', { approvers: [mate.id] });
    expect(await told('guard')).toEqual(['admin', 'mate']);
    expect(await told('guard', { guards: ['force-push', 'deploy'] })).toEqual(['admin']);
    expect(await told('guard', { guards: ['another'] })).toEqual(['mate']);
    expect(await told('question')).toEqual(['admin', 'own', 'mate']);
    expect(await told('prompt')).toEqual(['own']);
    await team.push(...pausedRun().events);
    expect(await team.reached(phones)).toEqual(['mate']);
    await devices.choosePushTopics(team.admin.id, ['guard']);
    expect(await told('question')).toEqual(['own', 'mate']);

    // None of it is the project's business, least of all a prompt.
    expect(await listTargets(team.id)).toEqual([]);
    expect((await listDeliveries(team.id)).deliveries).toEqual([]);
    const { id } = await db().delivery.findFirstOrThrow({ where: { targetId: phones.own.id } });
    await db().delivery.update({ where: { id }, data: { status: 'failed' } });
    await expect(retryDelivery(team.id, id)).rejects.toThrow();
  });

  test('what has changed since a message was queued keeps it back', async () => {
    const pass = stopClock();
    const team = await setUp();
    const mate = await team.add('member');
    const phones = { mate: await team.phoneOf(mate) };
    const member = { projectId: team.id, userId: mate.id };
    const changes: Record<string, (approvalId: string) => unknown> = {
      nothing: () => {},
      answered: (id) => team.answer(team.admin, id),
      withdrawn: (approvalId) => team.push(event('approval.withdrawn', team.runId, { approvalId })),
      'too old': () => pass(60 * MINUTE),
      'another choice': () => devices.choosePushTopics(mate.id, ['question']),
      'a stricter rule': () => team.setRule('force-push', { role: 'admin' }),
      'a lower role': () => changeRole({ ...member, role: 'viewer' }, OPERATOR),
      removed: () => removeMember(member, OPERATOR),
    };
    for (const [name, change] of Object.entries(changes)) {
      await devices.choosePushTopics(mate.id, ['guard']);
      await team.setRule('force-push', {});
      await changeRole({ ...member, role: 'member' }, OPERATOR);
      const approvalId = await team.ask('guard');
      expect(await targetsWithWork(), name).toContain(phones.mate.id);
      await change(approvalId);
      expect(await team.reached(phones), name).toEqual(name === 'nothing' ? ['mate'] : []);
      expect(await targetsWithWork(), name).toEqual([]);
    }
  });

  test("a reminder follows the guard's rule, spares who has voted, and replaces the first message", async () => {
    const team = await setUp();
    const phones = {
      admin: await team.phoneOf(team.admin),
      own: await team.phoneOf(team.developer),
    };
    await team.setRule('plan', { remindAfterMinutes: 1 });
    const approvalId = await team.ask('guard', { stage: 'plan' });
    await team.ask('question', { stage: 'plan' });
    await team.setRule('force-push', { required: 2, remindAfterMinutes: 5 });
    await team.deliver();
    const [first] = phones.own.received.splice(0);
    phones.admin.received.length = 0;
    await team.answer(team.admin, approvalId);

    await queueReminders(new Date(Date.now() + 4 * MINUTE));
    expect(await team.reached(phones)).toEqual([]);
    await queueReminders(new Date(Date.now() + 5 * MINUTE));
    await team.deliver();
    expect(phones.admin.received).toEqual([]);
    expect(phones.own.received).toMatchObject([
      { shown: { tag: first!.shown.tag, title: expect.stringMatching(/5m.*1 of 2/) } },
    ]);
  });

  test('a service that is busy is tried again, one that refuses is not, and one that is gone is dropped', async () => {
    const pass = stopClock();
    const team = await setUp();
    const phones = [];
    for (const status of [500, 403, 307, 404, 410])
      phones.push(await team.phoneOf(team.admin, status));
    await team.ask('guard');
    await team.deliver();
    pass(5000);
    await team.deliver();
    expect(phones.map(({ received }) => received.length)).toEqual([1, 0, 0, 0, 0]);
    expect(phones[0]!.received[0]!.headers.ttl).toBe('3595');
    const listed = await phones[0]!.listed();
    expect(phones.map(({ id }) => listed.find((device) => device.id === id)?.last)).toMatchObject([
      { status: 'sent' },
      { status: 'failed', problem: 'The push service answered with HTTP 403.' },
      { status: 'failed', problem: expect.stringContaining('Redirects are not followed') },
      undefined,
      undefined,
    ]);
    expect(listed).toHaveLength(3);
  });

  test('a private address is refused at subscribing and at sending, and so is a bad key', async () => {
    const team = await setUp();
    const phone = await team.phoneOf(team.admin);
    allow('');
    await expect(team.phoneOf(team.developer)).rejects.toThrow('is a private address');
    const named = phone.subscription.endpoint.replace('127.0.0.1', 'localhost');
    for (const url of [phone.subscription.endpoint, named]) {
      await db().notificationTarget.update({ where: { id: phone.id }, data: { url } });
      await devices.testDevice(team.admin.id, phone.id);
      expect(await team.reached({ phone })).toEqual([]);
      expect((await phone.listed())[0]!.last?.problem).toContain('is a private address');
    }

    const { endpoint, keys } = phone.subscription;
    const offCurve = Buffer.alloc(65, 4).toString('base64url');
    const isTaken = (more: object) =>
      devices.subscriptionSchema.safeParse({ endpoint, keys: { ...keys, ...more } }).success;
    expect([{}, { p256dh: offCurve }, { auth: 'short' }].map(isTaken)).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('a device stops with its session, and answers to its own person alone', async () => {
    const team = await setUp();
    const { admin, developer } = team;
    const phones = {
      signedOut: await team.phoneOf(admin),
      removed: await team.phoneOf(admin),
      handedOver: await team.phoneOf(admin),
      subscribedAgain: await team.phoneOf(admin),
      other: await team.phoneOf(admin),
      kept: await team.phoneOf(admin),
    };
    await team.ask('guard');
    await sessions.endSession(phones.signedOut.session);
    await devices.removeDevice(admin.id, phones.removed.id);
    await devices.passDevice(phones.handedOver.id, (await team.signIn(developer)).holder);
    const { holder } = await team.signIn(developer);
    await devices.addDevice(holder, { name: 'Theirs', ...phones.subscribedAgain });
    await devices.removeDevice(developer.id, phones.kept.id);
    await expect(devices.testDevice(developer.id, phones.kept.id)).rejects.toThrow('no longer');
    expect(await team.reached(phones)).toEqual(['other', 'kept']);

    await sessions.endOtherSessions(db(), admin.id, phones.kept.session);
    expect(await phones.kept.listed()).toMatchObject([{ id: phones.kept.id, isThis: true }]);
    const late = devices.addDevice(phones.other.holder, { name: 'Late', ...phones.other });
    await expect(late).rejects.toThrow('signed out');
  });

  test('once its sign-in has run out a device is told no words, until its person signs in again', async () => {
    const team = await setUp();
    const phone = await team.phoneOf(team.admin);
    const where = { secretHash: phone.holder.sessionHash };
    await db().browserSession.update({ where, data: { expiresAt: new Date(0) } });
    await team.ask('guard');
    await team.deliver();
    expect(await phone.listed()).toMatchObject([{ needsSignIn: true }]);
    await devices.passDevice(phone.id, (await team.signIn(team.admin)).holder);
    await team.ask('guard');
    await team.deliver();
    const hasWords = phone.received.map(({ shown }) => /push|Shop/.test(shown.title + shown.body));
    expect(hasWords).toEqual([false, true]);
  });
});
