import { Suspense, type ReactNode } from 'react';
import { TotalChanges } from '@/components/conversations/total-changes';
import { Answer, Prompt } from '@/components/conversations/words';
import { Card } from '@/components/ui/card';
import { Skeleton } from '@/components/ui/skeleton';
import type { Attempt } from '@/lib/domain/model';
import { currentGates } from '@/lib/domain/review';
import { GateSummary } from './gate-summary';
import type { RunView } from './run-view';

interface Props {
  view: RunView;
  /** Its words are in the stage's own panel. */
  shown: Attempt | undefined;
}

/** What a run that is over has left: the last word of its agent, and all that it changed. */
export function RunResult({ view, shown }: Props): ReactNode {
  const { run, attempts, gates } = view;
  const last = attempts.findLast(
    ({ status, summary, output, provider }) =>
      status === 'completed' && (summary || (provider && output)),
  );
  const told = run.status === 'completed' && last !== shown ? last : undefined;
  if (!told && !run.lastSnapshot) return null;
  const title = run.status === 'completed' ? 'Result' : 'What it had done by then';
  return (
    <Card
      flush
      title={title}
      aria-label={title}
      actions={<GateSummary gates={currentGates(gates)} run={run} />}
    >
      {told && (
        <div className="border-b px-4 py-3 last:border-0">
          {told.summary ? (
            <Prompt text={told.summary} />
          ) : (
            <Answer isBounded text={told.output ?? ''} />
          )}
        </div>
      )}
      {run.lastSnapshot && (
        <Suspense fallback={<Skeleton rows={2} label="Loading the changes" />}>
          <TotalChanges view={view} />
        </Suspense>
      )}
    </Card>
  );
}
