import { randomBytes, randomUUID } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import {
  checkPassword,
  issueReset,
  resetPassword,
} from '@/lib/server/features/accounts/credentials';
import { changeGuard } from '@/lib/server/features/accounts/guards';
import { acceptInvitation, invite } from '@/lib/server/features/accounts/invitations';
import { changeRole, removeMember } from '@/lib/server/features/accounts/members';
import { findProject } from '@/lib/server/features/accounts/projects';
import { throttled } from '@/lib/server/features/accounts/throttle';
import { listAudit } from '@/lib/server/features/audit/entries';
import { OPERATOR, personAuthor } from '@/lib/server/features/audit/record';
import { changeTask } from '@/lib/server/features/intake/task-edits';
import { deliverTo } from '@/lib/server/features/notifications/deliver';
import { listDeliveries } from '@/lib/server/features/notifications/delivery-log';
import {
  addTarget,
  listTargets,
  sendTest,
  updateTarget,
} from '@/lib/server/features/notifications/targets';
import { parseInput } from '@/lib/server/http/auth/input';
import { once } from '@/lib/server/http/auth/once';
import { plainWords } from '@/lib/server/http/auth/plain-words';
import { db } from '@/lib/server/store/db';
import { getRecord } from '@/lib/server/store/records/read';
import { onEachDatabase } from '../support/database';
import { event, pausedRun } from '../support/events';
import { startReceiver } from '../support/receiver';
import { newEmail, newTeam, secretOf, winners } from './team';

const PASSWORD = 'correct horse battery';
const summaries = async (id: string) =>
  (await listAudit(id, {})).entries.map(({ summary }) => summary);

test('input that does not fit is refused in plain words', () => {
  const schema = z.object({ title: z.string().min(1).max(2000), required: z.int().max(20) });
  const refusal = (input: object) => () =>
    parseInput(schema, { title: 'a', required: 1, ...input }, undefined, plainWords);
  expect(refusal({ title: '' })).toThrow('The title cannot be empty.');
  expect(refusal({ title: 'a'.repeat(2001) })).toThrow(
    'The title can be at most 2,000 characters.',
  );
  expect(refusal({ required: 1.5 })).toThrow('The number of approvals must be a whole number.');
});

onEachDatabase(() => {
  test('a request runs once however it is repeated, and its answer is not stored as text', async () => {
    const key = randomBytes(16).toString('hex');
    const work = vi.fn(async () => `wp_${randomUUID()}`);
    await expect(once(key, 'a', () => Promise.reject(new Error('No')))).rejects.toThrow('No');
    const answers = await Promise.all([1, 2, 3].map(() => once(key, 'a', work)));
    expect(answers).toEqual([answers[0], answers[0], answers[0]]);
    expect(work).toHaveBeenCalledOnce();
    expect(await once(key, 'b', work)).not.toBe(answers[0]);
    for (const { answer } of await db().receipt.findMany())
      expect(Buffer.from(answer!, 'base64').includes('wp_')).toBe(false);
  });

  test('of two edits at once, both hold if they differ in their fields, and otherwise one', async () => {
    const { id, slug, admin, as, push } = await newTeam();
    const seen = { title: 'Limit requests', body: 'Soon' };
    const { stream: taskId } = event('task.created', randomUUID(), seen);
    await push(event('task.created', taskId, seen));
    const person = await as(admin);
    const edit = (change: object) => changeTask(person, { taskId, ...seen, ...change, seen });
    expect(await winners(edit({ title: 'A' }), edit({ body: '' }), edit({ title: 'B' }))).toBe(2);
    expect(await getRecord(id, 'task', taskId)).toMatchObject({ title: 'A', body: '' });

    const before = { name: 'deploy', command: ['ship'], tool: ['Ship'] };
    await changeGuard(id, { after: before }, OPERATOR);
    await changeGuard(id, { before, after: { ...before, path: ['prod/**'] } }, OPERATOR);
    await changeGuard(id, { before, after: { name: 'deploy', command: ['ship'] } }, OPERATOR);
    expect((await findProject(slug))!.guards).toEqual([
      { name: 'deploy', command: ['ship'], path: ['prod/**'] },
    ]);
  });

  test('a held target says until when, and a new address gets what waited', async () => {
    vi.stubEnv('WAYPOST_ALLOW_PRIVATE_WEBHOOKS', '127.0.0.1/32');
    const { id: projectId, push } = await newTeam();
    const busy = await startReceiver({ status: 429, headers: { 'retry-after': '3600' } });
    const fresh = await startReceiver({ status: 200 }, { status: 200 }, { status: 410 });
    onTestFinished(async () => void (await Promise.all([busy.stop(), fresh.stop()])));
    const { id } = await addTarget(
      projectId,
      { kind: 'webhook', name: 'Bot', url: busy.url, topics: ['approval.requested'] },
      OPERATOR,
    );
    await push(...pausedRun().events, ...pausedRun().events);
    await deliverTo(id);
    const { heldUntil } = (await listTargets(projectId))[0]!;
    expect(Date.parse(heldUntil!) - Date.now()).toBeGreaterThan(3_500_000);
    const held = { isHeld: true, nextAttemptAt: heldUntil };
    expect((await listDeliveries(projectId)).deliveries).toMatchObject([held, held]);

    await updateTarget({ projectId, id }, { url: fresh.url, name: 'Robot' }, OPERATOR);
    await deliverTo(id);
    expect([busy.requests.length, fresh.requests.length]).toEqual([1, 2]);
    await sendTest({ projectId, id }, OPERATOR);
    await deliverTo(id);
    expect(await summaries(projectId)).toEqual(
      expect.arrayContaining([
        'Renamed the target Bot to Robot',
        'Paused the target Robot, whose receiver answered 410 Gone',
      ]),
    );
  });

  test('a reset link ends a lock-out, and the audit log has its use', async () => {
    const { id, admin, developer } = await newTeam();
    const guesser = { email: developer.email, address: randomUUID() };
    for (let tries = 0; tries < 10; tries += 1) await throttled(guesser, async () => false);
    await expect(checkPassword(guesser, PASSWORD)).rejects.toThrow('Too many');
    await resetPassword(secretOf(await issueReset(id, developer.id, admin)), PASSWORD);
    expect(await checkPassword(guesser, PASSWORD)).toBe(developer.id);
    expect((await summaries(id))[0]).toBe(
      `Set a new password for ${developer.email} with a reset link`,
    );
  });

  test('an invitation sets a password only for someone in no project, whose admin sent it', async () => {
    const [own, other] = [await newTeam(), await newTeam()];
    const { id: userId, email } = own.developer;
    async function accept({ id, admin }: typeof own) {
      const link = secretOf(await invite(id, { email, role: 'member' }, admin));
      return (await acceptInvitation(link, { newPasswordHash: 'hash' })).user.id;
    }
    await expect(accept(other)).rejects.toThrow('cannot change the password');
    await removeMember({ projectId: own.id, userId }, OPERATOR);
    await expect(accept(other)).rejects.toThrow('cannot change the password');
    expect(await accept(own)).toBe(userId);
    await removeMember({ projectId: own.id, userId }, personAuthor(own.developer));
    expect(await accept(own)).toBe(userId);
  });

  test('the audit log has the invitations that end with an admin’s role', async () => {
    const { id, add } = await newTeam();
    const [admin, email] = [await add('admin'), newEmail()];
    await invite(id, { email, role: 'admin' }, admin);
    await changeRole({ projectId: id, userId: admin.id, role: 'member' }, OPERATOR);
    expect(await summaries(id)).toContain(
      `Revoked the invitation of ${email}, because ${admin.email} is no longer an admin`,
    );
  });
});
