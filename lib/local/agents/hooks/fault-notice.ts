// Work that is not being recorded must not look as if it were, so the person hears of it.
import { join } from 'node:path';
import { plainText } from '@/lib/domain/text';
import { waypostHome, type Env } from '../../store/workspace/home';
import { followed, isInside } from '../../system/paths';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';
import { readFaults, type Fault } from './fault-log';

/** A fault that lasts is told again after this long, and one that is older is no news. */
const QUIET_MS = 86_400_000;

/** Without the numbers and ids that differ each time. */
const keyOf = ({ folder, message }: Fault): string =>
  `${folder} ${message.replace(/[\da-f-]*\d[\da-f-]*/g, '#')}`;

const isRecent = (at: string): boolean => Date.now() - Date.parse(at) < QUIET_MS;

function orElse<T>(work: () => T, fallback: T): T {
  try {
    return work();
  } catch {
    return fallback;
  }
}

/**
 * The latest fault that cost work in this folder and has not been told. `own` are this hook's,
 * in case the log cannot be written. Then the telling is not kept either, and repeats.
 */
export function untoldFault(env: Env, cwd: string, own: Fault[]): string | undefined {
  const here = followed(cwd);
  const faults = [...orElse(() => readFaults(env), []), ...own].filter(
    ({ isLoss, at, folder }) =>
      isLoss && isRecent(at) && (isInside(folder, here) || isInside(here, folder)),
  );
  if (faults.length === 0) return undefined;
  const file = join(waypostHome(env), 'hooks.told');
  const told = orElse<Record<string, string>>(() => JSON.parse(readTextFile(file) ?? '{}'), {});
  // The log outlives the quiet time of what was told, so a fault counts by when it happened.
  const isTold = (fault: Fault): boolean =>
    Date.parse(fault.at) - Date.parse(told[keyOf(fault)] ?? '') < QUIET_MS;
  const untold = faults.filter((fault) => !isTold(fault));
  const last = untold.at(-1);
  if (!last) return undefined;
  for (const fault of untold) told[keyOf(fault)] = fault.at;
  const kept = Object.entries(told).sort(([, a], [, b]) => b.localeCompare(a));
  orElse(
    () => writeFileAtomic(file, JSON.stringify(Object.fromEntries(kept.slice(0, 200)))),
    undefined,
  );
  const cause = [last.message.replace(/\.?$/, '.'), last.hint ?? 'Run: waypost doctor'];
  return plainText(
    `A hook of Waypost failed, so some work may not be recorded. ${cause.join(' ')}`,
  );
}
