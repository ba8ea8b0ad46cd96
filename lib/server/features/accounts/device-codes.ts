// A terminal asks for a token, a person confirms its short code, and the terminal collects it.
import { randomInt } from 'node:crypto';
import { hasRole } from '@/lib/domain/approval-rules';
import { WaypostError } from '@/lib/domain/errors';
import type { Role } from '@/lib/domain/model';
import { oneLine } from '@/lib/domain/text';
import type { Collection, DeviceCode, DeviceRequest } from '@/lib/protocol/joining';
import { db, lockProject, transaction } from '../../store/db';
import { personAuthor } from '../audit/record';
import { networkOf } from './network';
import { hashSecret, newSecret } from './secrets';
import { countTries, takeBackTries, type Limit } from './throttle';
import { storeToken } from './tokens';
import { USER_FIELDS, type User } from './users';

const MINUTE_MS = 60_000;
const LIFETIME_MS = 15 * MINUTE_MS;
/** From the person's yes, so that one at the last moment still arrives. */
const COLLECT_MS = 5 * MINUTE_MS;
/** An expired code is kept for a while, so that its page can say what became of it. */
const KEPT_MS = 60 * MINUTE_MS;
const INTERVAL_SECONDS = 1;

/** No vowels, so no words, and no digits to mistake for letters. Eight of them are 34 bits. */
const LETTERS = 'BCDFGHJKLMNPQRSTVWXZ';

/** A signed-in person, and where their browser is. */
export interface Answerer {
  user: User;
  address: string;
}

/** What a code asks for, and how it stands for the person who looks at it. */
export interface Asked {
  userCode: string;
  project?: string;
  machine: string;
  folder: string;
  address: string;
  askedAt: string;
  state: 'open' | 'confirmed' | 'taken' | 'denied' | 'expired';
}

/** Case, spaces and dashes do not count. */
function tidy(typed: string): string {
  const letters = typed.toUpperCase().replace(/[^A-Z0-9]/g, '');
  return `${letters.slice(0, 4)}-${letters.slice(4)}`;
}

const unconfirmed = (address: string): Limit => ({
  counters: [{ key: `codes from ${networkOf(address)}`, limit: 20 }],
  message: 'Too many codes were asked for from this address, and not confirmed.',
});

const guesses = ({ user, address }: Answerer): Limit => ({
  counters: [
    { key: `code guesses by ${user.id}`, limit: 10 },
    { key: `code guesses from ${networkOf(address)}`, limit: 100 },
  ],
  message: 'Too many wrong codes.',
});

export const CODE_IS_SPENT = {
  message: 'This code has been used or has expired.',
  hint: 'Run waypost join again for a new one.',
};

const spent = (): WaypostError =>
  new WaypostError('gone', CODE_IS_SPENT.message, CODE_IS_SPENT.hint);

/** The same whether or not the project exists, since anyone may ask. */
export async function startDeviceCode(
  { project, machine, folder }: DeviceRequest,
  address: string,
): Promise<Omit<DeviceCode, 'verificationUrl'>> {
  await countTries(unconfirmed(address));
  const now = Date.now();
  await db().deviceCode.deleteMany({ where: { expiresAt: { lt: new Date(now - KEPT_MS) } } });
  const deviceCode = newSecret();
  const userCode = tidy(Array.from({ length: 8 }, () => LETTERS[randomInt(20)]).join(''));
  await db().deviceCode.create({
    data: {
      secretHash: hashSecret(deviceCode),
      userCodeHash: hashSecret(userCode),
      salt: newSecret(),
      project,
      machine: oneLine(machine, 64) || 'a machine',
      folder: oneLine(folder, 64),
      address,
      createdAt: new Date(now),
      expiresAt: new Date(now + LIFETIME_MS),
    },
  });
  return { deviceCode, userCode, expiresIn: LIFETIME_MS / 1000, interval: INTERVAL_SECONDS };
}

/** A code that nobody asked for counts as a wrong guess. */
export async function findDeviceCode(typed: string, answerer: Answerer): Promise<Asked> {
  await countTries(guesses(answerer));
  const userCode = tidy(typed);
  const row = await db().deviceCode.findUnique({ where: { userCodeHash: hashSecret(userCode) } });
  if (!row) {
    const hint = 'Check it against your terminal, or run waypost join again for a new one.';
    throw new WaypostError('not_found', 'There is no such code.', hint);
  }
  await takeBackTries(guesses(answerer));
  const { machine, folder, address, answer } = row;
  const stateOf = (): Asked['state'] => {
    if (answer === 'confirmed') return row.userId === answerer.user.id ? 'confirmed' : 'taken';
    if (answer) return 'denied';
    return row.expiresAt > new Date() ? 'open' : 'expired';
  };
  const [project, askedAt] = [row.project ?? undefined, row.createdAt.toISOString()];
  return { userCode, project, machine, folder, address, askedAt, state: stateOf() };
}

/** Of two answers to one code, only the first changes it. */
async function answer(
  { userCode }: Asked,
  data: { answer: string; userId: string; project?: string; expiresAt?: Date },
): Promise<boolean> {
  const where = { userCodeHash: hashSecret(userCode), answer: null, expiresAt: { gt: new Date() } };
  return (await db().deviceCode.updateMany({ where, data })).count > 0;
}

/** The caller has checked that the person may make a token in the project. */
export async function confirmDeviceCode(
  typed: string,
  project: string,
  answerer: Answerer,
): Promise<void> {
  const asked = await findDeviceCode(typed, answerer);
  if (asked.project !== undefined && asked.project !== project)
    throw new WaypostError('conflict', 'This code is for another project.', 'Reload the page.');
  const expiresAt = new Date(Date.now() + COLLECT_MS);
  if (await answer(asked, { answer: 'confirmed', userId: answerer.user.id, project, expiresAt }))
    return takeBackTries(unconfirmed(asked.address));
  const now = await findDeviceCode(typed, answerer);
  if (now.state !== 'confirmed' || now.project !== project) throw spent();
}

/** Open to whoever has the code, so that someone who cannot join can end their terminal's wait. */
export async function denyDeviceCode(typed: string, answerer: Answerer): Promise<void> {
  const asked = await findDeviceCode(typed, answerer);
  if (await answer(asked, { answer: 'denied', userId: answerer.user.id })) return;
  const { state } = await findDeviceCode(typed, answerer);
  if (state !== 'confirmed' && state !== 'taken') return;
  const hint = 'To undo that, revoke its token under Settings, Tokens.';
  throw new WaypostError('conflict', 'This code has been confirmed already.', hint);
}

/**
 * One code makes one token. It follows from the code and a salt, so a terminal whose reply was lost
 * is given the same one again, until the token is first used.
 */
async function tokenFor(
  deviceCode: string,
  code: { salt: string; project: string; machine: string; user: User },
): Promise<string> {
  const { salt, project: slug, machine, user } = code;
  const token = `wp_${hashSecret(`${salt} ${deviceCode}`)}`;
  return transaction(async (tx) => {
    const project = await tx.project.findUnique({ where: { slug } });
    // Under the lock, a removal comes either before this or after it, and then revokes the token.
    if (project) await lockProject(tx, project.id);
    const seat = await tx.membership.findFirst({ where: { userId: user.id, project: { slug } } });
    if (!seat || !hasRole(seat.role as Role, 'member')) {
      const message = `${user.name} confirmed the code, but may no longer send work to ${slug}.`;
      throw new WaypostError('forbidden', message, 'Ask an admin for the member role.');
    }
    const made = await tx.agentToken.findUnique({ where: { secretHash: hashSecret(token) } });
    if (made?.lastUsedAt || made?.revokedAt) throw spent();
    if (!made)
      await storeToken(tx, seat.projectId, { name: machine, user, token }, personAuthor(user));
    return token;
  });
}

export async function collectToken(deviceCode: string): Promise<Collection> {
  const where = { secretHash: hashSecret(deviceCode) };
  const row = await db().deviceCode.findUnique({
    where,
    include: { user: { select: USER_FIELDS } },
  });
  if (!row || row.expiresAt <= new Date()) throw spent();
  const { answer: given, project, user, polledAt } = row;
  if (given === 'confirmed' && project && user)
    return { status: 'confirmed', token: await tokenFor(deviceCode, { ...row, project, user }) };
  if (given)
    throw new WaypostError('forbidden', 'The code was denied in the browser.', CODE_IS_SPENT.hint);
  await db().deviceCode.updateMany({ where, data: { polledAt: new Date() } });
  // Half of the interval, since replicas' clocks differ.
  const isEarly = polledAt && Date.now() - polledAt.getTime() < INTERVAL_SECONDS * 500;
  return { status: isEarly ? 'slow_down' : 'pending' };
}
