import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { hintOf, messageOf } from '@/lib/domain/errors';
import type { Env } from '../../store/workspace/locate';

export interface Check {
  /** `workspace`, `journal`, `space`, `settings`, `profiles`, `link`, `outbox`, `hooks`, or an agent's name. */
  name: string;
  /** `off` is a choice, not a fault. */
  status: 'ok' | 'off' | 'warning' | 'problem';
  message: string;
  /** How to mend it. */
  hint?: string;
}

export type Finding = Omit<Check, 'name'>;

/** A check that throws has found a problem, and must not hide the others. */
export async function check(
  name: string,
  look: () => Finding[] | Promise<Finding[]>,
): Promise<Check[]> {
  try {
    return (await look()).map((finding) => ({ name, ...finding }));
  } catch (error) {
    const hint = hintOf(error);
    return [{ name, status: 'problem', message: messageOf(error), hint }];
  }
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Looks, and never runs it. */
export function isOnPath(program: string, env: Env): boolean {
  const endings = ['', ...(env.PATHEXT?.split(';') ?? [])];
  return (env.PATH ?? '')
    .split(delimiter)
    .some((folder) => endings.some((ending) => isProgram(join(folder, program + ending))));
}
