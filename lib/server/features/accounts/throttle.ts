// Limits guesses at passwords and codes. A try is counted before it is checked, so that many at once
// cannot slip past the limit, and taken back if it was right.
import { comeBackLater } from '@/lib/domain/errors';
import { plural } from '@/lib/domain/text';
import { db } from '../../store/db';
import { networkOf } from './network';
import { hashSecret } from './secrets';

const WINDOW_MS = 15 * 60 * 1000;

export interface Limit {
  /** Narrowest first: once one is stopped, it adds nothing to the count of the next. */
  counters: { key: string; limit: number }[];
  message: string;
  /** What else the person can do, after "or". */
  otherwise?: string;
}

export async function countTries({ counters, message, otherwise }: Limit): Promise<void> {
  await db().signInThrottle.deleteMany({ where: { resetAt: { lt: new Date() } } });
  for (const counter of counters) {
    const key = hashSecret(counter.key);
    const { attempts, resetAt } = await db().signInThrottle.upsert({
      where: { key },
      create: { key, attempts: 1, resetAt: new Date(Date.now() + WINDOW_MS) },
      update: { attempts: { increment: 1 } },
    });
    if (attempts <= counter.limit) continue;
    const seconds = Math.max(1, Math.ceil((resetAt.getTime() - Date.now()) / 1000));
    const wait = plural(Math.ceil(seconds / 60), 'minute');
    throw comeBackLater(
      message,
      `Try again in ${wait}${otherwise ? `, or ${otherwise}` : ''}.`,
      seconds,
    );
  }
}

export async function takeBackTries({ counters }: Limit): Promise<void> {
  await db().signInThrottle.updateMany({
    where: { key: { in: counters.map(({ key }) => hashSecret(key)) }, attempts: { gt: 0 } },
    data: { attempts: { decrement: 1 } },
  });
}

export interface Guesser {
  email: string;
  address: string;
  /** Guesses count against one password, so whoever sets a new one is no longer locked out. */
  passwordHash?: string | null;
}

export async function throttled(
  { email, address, passwordHash }: Guesser,
  check: () => Promise<boolean>,
): Promise<boolean> {
  const account = `${email} ${passwordHash ?? ''}`;
  const limit: Limit = {
    counters: [
      { key: `both ${account} ${networkOf(address)}`, limit: 10 },
      { key: `address ${networkOf(address)}`, limit: 100 },
      { key: `email ${account}`, limit: 50 },
    ],
    message: 'Too many wrong passwords.',
    otherwise: 'ask an admin for a reset link',
  };
  await countTries(limit);
  if (!(await check())) return false;
  await takeBackTries(limit);
  return true;
}
