import { Radio, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { KeepFresh } from '@/components/settings/keep-fresh';
import { Code } from '@/components/ui/code';
import { hasWorker, type SeenRun } from '@/lib/domain/presence';

/** A worker comes and goes with no event to announce it. */
export const WORKER_FRESH_MS = 15_000;

export function WorkerPresence({ run }: { run: SeenRun }): ReactNode {
  const listens = hasWorker(run);
  const Icon = listens ? Radio : Unplug;
  return (
    <p className="flex min-w-0 flex-1 basis-64 gap-1.5 text-xs">
      <Icon className={`mt-px size-3.5 shrink-0 ${listens ? 'text-success' : 'text-warning'}`} />
      <span className="min-w-0 wrap-anywhere">
        {listens ? (
          `A worker is listening on ${run.machine}.`
        ) : (
          <>
            No worker is listening. A retry waits until someone runs <Code>waypost worker</Code> on{' '}
            {run.machine}, or resumes the run.
          </>
        )}
      </span>
      <KeepFresh everyMs={WORKER_FRESH_MS} />
    </p>
  );
}
