// Housekeeping. Every replica runs this loop, and each job falls to whichever finds it due first.
import { setTimeout as sleep } from 'node:timers/promises';
import { listProjects } from '../features/accounts/projects';
import { sweepDeletions } from '../features/leaving/sweep';
import { collectBlobs, collectStrays } from '../features/maintenance/collect';
import { applyRetention } from '../features/maintenance/retention';
import { thinFineSaves } from '../features/maintenance/thinning';
import { claimTurn } from '../features/maintenance/turns';
import { shutdownSignal as signal } from '../lifecycle';
import { log } from '../log';
import { forgetOldWindows } from './auth/rate';
import { jobRuns } from './metrics';

const HOUR_MS = 60 * 60_000;
const TICK_MS = 60_000;

/** One project's trouble does not keep the job from the others. */
async function inEachProject(work: (id: string, slug: string) => Promise<void>): Promise<void> {
  const errors: unknown[] = [];
  for (const { id, slug } of await listProjects()) {
    signal.throwIfAborted();
    await work(id, slug).catch((error: unknown) => errors.push(error));
  }
  if (errors.length > 0) throw errors[0];
}

const JOBS: Record<string, { everyMs: number; run(): Promise<void> }> = {
  deletions: { everyMs: TICK_MS / 2, run: () => sweepDeletions({ signal }) },
  retention: {
    everyMs: HOUR_MS,
    run: () =>
      inEachProject(async (id, project) => {
        const { run, task, handoff } = await applyRetention(id, { signal });
        const counts = { runs: run.length, tasks: task.length, handoffs: handoff.length };
        if (Object.values(counts).some(Boolean))
          log.info({ project, ...counts }, 'Applied retention');
      }),
  },
  thinning: {
    everyMs: 24 * HOUR_MS,
    run: () =>
      inEachProject(async (id, project) => {
        const saves = await thinFineSaves(id, { signal });
        if (saves > 0) log.info({ project, saves }, 'Thinned saves within turns');
      }),
  },
  collection: {
    everyMs: 6 * HOUR_MS,
    async run() {
      await collectStrays({ signal });
      await inEachProject(async (id, project) => {
        const { blobs, bytes } = await collectBlobs(id, { signal });
        if (blobs > 0) log.info({ project, blobs, bytes }, 'Collected unused blobs');
      });
    },
  },
};

async function runDueJobs(): Promise<void> {
  await forgetOldWindows();
  for (const [job, { everyMs, run }] of Object.entries(JOBS)) {
    if (signal.aborted || !(await claimTurn(job, everyMs))) continue;
    try {
      await run();
      jobRuns.inc({ job, result: 'ok' });
    } catch (err) {
      if (signal.aborted) return;
      jobRuns.inc({ job, result: 'failed' });
      log.error({ err, job }, 'A background job failed');
    }
  }
}

/** Resolves after the server has begun to stop and the job under way has reached a safe point. */
export async function runJobs(): Promise<void> {
  while (!signal.aborted) {
    await runDueJobs().catch((err: unknown) => log.error({ err }, 'Could not look for due jobs'));
    await sleep(TICK_MS, undefined, { signal, ref: false }).catch(() => {});
  }
}
