// How long the hook may wait. A client that ends a hook for being late runs the tool.
import { join } from 'node:path';
import { CLIENTS, type Client, type ClientName } from '@/lib/domain/clients';
import { GUARD_TIMEOUT_SECONDS } from '@/lib/domain/guards/hook-line';
import { readTextFile } from '../../system/text';
import { guardTimeouts } from '../connect/hooks-part';

/** For a line with no timeout, or one in a file that is not the workspace's: the shortest default. */
const UNKNOWN_MS = 60_000;
const MARGIN_MS = 15_000;

/** When to give up, on the clock of `performance.now()`, which starts with the process. */
export function deadlineOf(name: ClientName, folders: string[], isOfStage?: boolean): number {
  const { hooksFile, timeoutUnit }: Client = CLIENTS[name];
  const unit = timeoutUnit === 'seconds' ? 1000 : 1;
  const given = folders
    .flatMap((folder) => guardTimeouts(name, readTextFile(join(folder, hooksFile)) ?? ''))
    .map((timeout) => (timeout ? timeout * unit : UNKNOWN_MS));
  const shortest = given.length > 0 ? Math.min(...given) : UNKNOWN_MS;
  const timeoutMs = isOfStage ? GUARD_TIMEOUT_SECONDS * 1000 : shortest;
  return timeoutMs - Math.min(MARGIN_MS, timeoutMs / 3);
}
