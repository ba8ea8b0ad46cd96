// A hook must stay silent towards the agent, so its faults go here, for the person and `doctor`.
import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hintOf, messageOf } from '@/lib/domain/errors';
import { waypostHome, type Env } from '../../store/workspace/home';
import { followed } from '../../system/paths';
import { readTextFile } from '../../system/text';

const MAX_BYTES = 256 * 1024;

export interface Fault {
  at: string;
  folder: string;
  /** The client, and its event if that was read. */
  source: string;
  message: string;
  hint?: string;
  /** It stopped the hook or a save, where others only put off some upkeep. */
  isLoss?: boolean;
}

export const faultLog = (env: Env): string => join(waypostHome(env), 'hooks.log');

type Origin = Pick<Fault, 'folder' | 'source' | 'isLoss'>;

export function logFault(env: Env, origin: Origin, error: unknown): Fault {
  const where = { ...origin, folder: origin.folder && followed(origin.folder) };
  const hint = hintOf(error);
  const fault: Fault = { at: new Date().toISOString(), ...where, message: messageOf(error), hint };
  try {
    const file = faultLog(env);
    mkdirSync(waypostHome(env), { recursive: true, mode: 0o700 });
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size > MAX_BYTES) renameSync(file, `${file}.old`);
    appendFileSync(file, `${JSON.stringify(fault)}\n`, { mode: 0o600 });
  } catch {
    // With a full disk or a read-only home there is nowhere left to say it.
  }
  return fault;
}

/** Oldest first. */
export function readFaults(env: Env): Fault[] {
  return (readTextFile(faultLog(env)) ?? '').split('\n').flatMap((line) => {
    try {
      return JSON.parse(line) as Fault;
    } catch {
      return [];
    }
  });
}
