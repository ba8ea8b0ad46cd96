// The repositories that a worker serves. Each has one worker at most.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, WaypostError } from '@/lib/domain/errors';
import { knownRepositories, waypostHome, type Env } from '../store/workspace/locate';
import { openWorkspace, type Workspace } from '../store/workspace/workspace';
import { startSender } from '../sync/start-sender';
import { tryLock, type Lock } from '../system/lock';
import { machineWorkerLockPath, workerLockPath } from '../work/runs/home';

export interface Claimed {
  workspace: Workspace;
  lock: Lock;
}

export interface Repositories {
  /** Locks and returns those that are not among `served`, by their `dataDir`. */
  claimNew(served: ReadonlySet<string>): Claimed[];
  release(): void;
}

/** Another command may hold a lock for an instant, to see whether a worker has it. */
const LOCK_WAIT_MS = 100;
const LOOK_AGAIN_MS = 30_000;

function secondWorker(where: string): WaypostError {
  const hint = 'One is enough. To run more at once, start it again with --max-runs.';
  return new WaypostError('conflict', `A worker is already running ${where}.`, hint);
}

export function oneRepository(workspace: Workspace): Repositories {
  if (workspace.isSpooling) {
    const message = `A worker must be able to write to ${workspace.home}.`;
    throw new WaypostError('forbidden', message, 'Start it outside the sandbox.');
  }
  const lock = tryLock(workerLockPath(workspace), LOCK_WAIT_MS);
  if (!lock) throw secondWorker(`for ${workspace.root}`);
  const unclaimed = [{ workspace, lock }];
  return { claimNew: () => unclaimed.splice(0), release: () => {} };
}

/** Those that are first used later are found within a second. */
export function everyRepository(env: Env, onProblem: (problem: string) => void): Repositories {
  const home = waypostHome(env);
  const machine = tryLock(machineWorkerLockPath(home), LOCK_WAIT_MS);
  if (!machine) throw secondWorker('on this machine');
  const folder = join(home, 'repositories');
  const hasJournal = (dataDir: string): boolean => existsSync(join(dataDir, 'journal.db'));
  let last = { names: '', at: 0 };

  function claim(anchor: string): Claimed[] {
    try {
      const workspace = openWorkspace({ dir: anchor, env, startSender });
      const lock = !workspace.isSpooling && tryLock(workerLockPath(workspace), LOCK_WAIT_MS);
      if (lock) return [{ workspace, lock }];
      workspace.close();
    } catch (error) {
      onProblem(`${anchor}: ${messageOf(error)}`);
    }
    return [];
  }

  return {
    claimNew(served) {
      const names = (existsSync(folder) ? readdirSync(folder) : [])
        .map((name) => join(folder, name))
        .filter((dataDir) => !served.has(dataDir) && hasJournal(dataDir))
        .join();
      if (!names || (names === last.names && Date.now() - last.at < LOOK_AGAIN_MS)) return [];
      last = { names, at: Date.now() };
      try {
        return knownRepositories(home, env)
          .filter(({ dataDir }) => !served.has(dataDir) && hasJournal(dataDir))
          .flatMap(({ anchor }) => claim(anchor));
      } catch (error) {
        onProblem(`${folder}: ${messageOf(error)}`);
        return [];
      }
    },
    release: () => machine.release(),
  };
}
