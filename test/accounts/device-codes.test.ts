import { randomUUID } from 'node:crypto';
import { afterEach, expect, test, vi } from 'vitest';
import {
  collectToken,
  confirmDeviceCode,
  denyDeviceCode,
  findDeviceCode,
  startDeviceCode,
} from '@/lib/server/features/accounts/device-codes';
import { changeRole, removeMember } from '@/lib/server/features/accounts/members';
import { authenticateToken, listTokens } from '@/lib/server/features/accounts/tokens';
import type { User } from '@/lib/server/features/accounts/users';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { db } from '@/lib/server/store/db';
import { onEachDatabase } from '../support/database';
import { newTeam, winners } from './team';

const MINUTE = 60_000;
const pass = (ms: number) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms });
afterEach(() => vi.useRealTimers());

async function asking() {
  const team = await newTeam();
  const address = randomUUID();
  const ask = () =>
    startDeviceCode({ project: team.slug, machine: 'desk', folder: 'shop' }, address);
  const code = await ask();
  const by = (user: User) => ({ user, address });
  return {
    ...team,
    ...code,
    ask,
    by,
    confirm: (user = team.admin) => confirmDeviceCode(code.userCode, team.slug, by(user)),
    collect: () => collectToken(code.deviceCode),
    made: async () => (await listTokens(team.id)).filter(({ name }) => name === 'desk'),
  };
}

onEachDatabase(() => {
  test('a code makes one token, which is given again only until it is used', async () => {
    const { admin, by, userCode, deviceCode, confirm, collect, made, actions } = await asking();
    pass(0);
    expect(await collect()).toEqual({ status: 'pending' });
    expect(await collect()).toEqual({ status: 'slow_down' });
    pass(1000);
    expect(await collect()).toEqual({ status: 'pending' });
    const typed = ` ${userCode.toLowerCase().replace('-', ' ')}`;
    expect(await findDeviceCode(typed, by(admin))).toMatchObject({ userCode, state: 'open' });

    await confirm();
    await confirm();
    const [first, second] = await Promise.all([collect(), collect()]);
    expect(second).toEqual(first);
    const { token } = first as { token: string };
    expect(await made()).toHaveLength(1);
    expect((await actions()).at(-1)).toBe('token.created');
    const stored = JSON.stringify([
      await db().deviceCode.findMany(),
      await db().agentToken.findMany(),
    ]);
    for (const secret of [userCode, deviceCode, token]) expect(stored).not.toContain(secret);

    expect(await authenticateToken(token)).toMatchObject({
      user: { id: admin.id },
      role: 'member',
    });
    await expect(collect()).rejects.toMatchObject({ code: 'gone' });
    await expect(denyDeviceCode(userCode, by(admin))).rejects.toThrow('confirmed already');
  });

  test('of two people who confirm at once, the token is the winner’s', async () => {
    const { admin, developer, by, userCode, confirm, collect, made } = await asking();
    expect(await winners(confirm(admin), confirm(developer))).toBe(1);
    await collect();
    const [winner] = (await made()).map(({ user }) => user!);
    const loser = winner!.id === admin.id ? developer : admin;
    expect((await findDeviceCode(userCode, by(winner!))).state).toBe('confirmed');
    expect((await findDeviceCode(userCode, by(loser))).state).toBe('taken');
  });

  test('a code that was denied, has expired or is for another project gives nothing', async () => {
    const denied = await asking();
    await expect(
      confirmDeviceCode(denied.userCode, 'other', denied.by(denied.admin)),
    ).rejects.toThrow('another project');
    await denyDeviceCode(denied.userCode, denied.by(denied.developer));
    await expect(denied.confirm()).rejects.toMatchObject({ code: 'gone' });
    await expect(denied.collect()).rejects.toThrow('denied');

    const [late, justInTime] = [await asking(), await asking()];
    pass(14 * MINUTE);
    await justInTime.confirm();
    pass(2 * MINUTE);
    await expect(late.confirm()).rejects.toMatchObject({ code: 'gone' });
    await expect(late.collect()).rejects.toMatchObject({ code: 'gone' });
    expect((await justInTime.collect()).status).toBe('confirmed');
    pass(5 * MINUTE);
    await expect(justInTime.collect()).rejects.toMatchObject({ code: 'gone' });
    expect([await denied.made(), await late.made()]).toEqual([[], []]);
  });

  test('someone who lost their role after confirming gets no token', async () => {
    const { id, developer, confirm, collect, made } = await asking();
    await confirm(developer);
    const seat = { projectId: id, userId: developer.id };
    await changeRole({ ...seat, role: 'viewer' }, OPERATOR);
    await expect(collect()).rejects.toThrow('may no longer send work');
    await removeMember(seat, OPERATOR);
    await expect(collect()).rejects.toThrow('may no longer send work');
    expect(await made()).toEqual([]);
  });

  test('wrong guesses and unconfirmed codes are limited, also when they come at once', async () => {
    const { admin, developer, by, userCode, ask, confirm } = await asking();
    const guesses = Array.from({ length: 12 }, () =>
      findDeviceCode('AAAA-AAAA', by(developer)).catch(({ code }) => code),
    );
    expect((await Promise.all(guesses)).filter((code) => code === 'not_found')).toHaveLength(10);
    await expect(confirm(developer)).rejects.toThrow('Too many wrong codes');
    for (let look = 0; look < 11; look += 1) await findDeviceCode(userCode, by(admin));

    await confirm(admin);
    expect(await winners(...Array.from({ length: 22 }, ask))).toBe(20);
    pass(16 * MINUTE);
    await ask();
  });

  test('the IPv6 addresses of one network share a limit, and its neighbour has its own', async () => {
    const askFrom = (address: string) => startDeviceCode({ machine: 'desk', folder: 'x' }, address);
    for (let host = 1; host <= 20; host += 1) await askFrom(`2001:db8:0:7::${host}`);
    await expect(askFrom('2001:0DB8:0:7:1:2:3:4')).rejects.toThrow('Too many codes');
    await askFrom('2001:db8:0:8::1');
    for (const ipv4In of ['::ffff:', '64:ff9b::'])
      for (let host = 1; host <= 21; host += 1) await askFrom(`${ipv4In}192.0.2.${host}`);
  });
});
