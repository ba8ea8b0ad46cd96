// Limits password guesses. An attempt is counted before it is checked, so that many at once cannot
// slip past the limit, and taken back if it was right.
import { WaypostError } from '@/lib/domain/errors';
import { plural } from '@/lib/domain/text';
import { db } from '../../store/db';
import { hashSecret } from './secrets';

const WINDOW_MS = 15 * 60 * 1000;

export interface Guesser {
  email: string;
  address: string;
  /** Guesses count against one password, so whoever sets a new one is no longer locked out. */
  passwordHash?: string | null;
}

/** Narrowest first: once one address is stopped, it adds nothing to the count of the account. */
function counters({ email, address, passwordHash }: Guesser): { key: string; limit: number }[] {
  const account = `${email} ${passwordHash ?? ''}`;
  return [
    { key: hashSecret(`both ${account} ${address}`), limit: 10 },
    { key: hashSecret(`address ${address}`), limit: 100 },
    { key: hashSecret(`email ${account}`), limit: 50 },
  ];
}

async function count(key: string, limit: number): Promise<void> {
  const { attempts, resetAt } = await db().signInThrottle.upsert({
    where: { key },
    create: { key, attempts: 1, resetAt: new Date(Date.now() + WINDOW_MS) },
    update: { attempts: { increment: 1 } },
  });
  if (attempts <= limit) return;
  const minutes = Math.max(1, Math.ceil((resetAt.getTime() - Date.now()) / 60_000));
  const hint = `Try again in ${plural(minutes, 'minute')}, or ask an admin for a reset link.`;
  throw new WaypostError('rate_limited', 'Too many wrong passwords.', hint);
}

export async function throttled(guesser: Guesser, check: () => Promise<boolean>): Promise<boolean> {
  await db().signInThrottle.deleteMany({ where: { resetAt: { lt: new Date() } } });
  const all = counters(guesser);
  for (const { key, limit } of all) await count(key, limit);
  if (!(await check())) return false;
  await db().signInThrottle.updateMany({
    where: { key: { in: all.map(({ key }) => key) } },
    data: { attempts: { decrement: 1 } },
  });
  return true;
}
