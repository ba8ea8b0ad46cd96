// What a stage asks while it runs: shown to the runner's person, and kept off the stage's clock.
import { rmSync } from 'node:fs';
import { isLocked } from '../system/lock';
import { waiterLockPath } from '../work/sessions/approvals';
import { readRun, type DrivenRun } from './driven-run';

const LOOK_MS = 100;

export interface StageAsks {
  /** How long the stage has waited for people so far. */
  waitedMs: () => number;
  stop(): void;
}

export function watchAsks(run: DrivenRun): StageAsks {
  const { workspace, operator } = run;
  const shown = new Set<string>();
  let [waitedMs, lookedAt] = [0, performance.now()];

  function look(): void {
    const open = readRun(run)?.openAskIds ?? [];
    for (const id of new Set([...shown, ...open])) {
      const ask = workspace.journal.get('approval', id);
      if (ask && !shown.has(id)) operator.report({ type: 'asked', ask });
      shown.add(id);
      if (open.includes(id)) continue;
      shown.delete(id);
      rmSync(waiterLockPath(workspace, id), { force: true });
      if (ask) operator.report({ type: 'ask ended', ask });
    }
    const now = performance.now();
    // An ask stays open after its asker has given up or died, and the clock must then run again.
    if (open.some((id) => isLocked(waiterLockPath(workspace, id)))) waitedMs += now - lookedAt;
    lookedAt = now;
  }

  const lookQuietly = (): void => {
    try {
      look();
    } catch {
      // A fault of the journal is the runner's to report, at its next write.
    }
  };
  const timer = setInterval(lookQuietly, LOOK_MS);
  return {
    waitedMs() {
      if (shown.size > 0) lookQuietly();
      return waitedMs;
    },
    stop() {
      clearInterval(timer);
      if (shown.size > 0) lookQuietly();
      for (const id of shown) rmSync(waiterLockPath(workspace, id), { force: true });
    },
  };
}
