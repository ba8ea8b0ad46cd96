import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { nameOf } from '@/lib/domain/identity';
import { hasWorker } from '@/lib/domain/presence';
import { stoppedAt, waysBackFromFailure, whyNotRetriable, whyNotRetrier } from '@/lib/domain/retry';
import { isDone } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import type { RunView } from '../run-view';
import { ErrorLines } from './error-lines';
import { RetryForm } from './retry-form';
import { WayOn } from './way-on';
import { WorkerPresence } from './worker-presence';

function Asked({ run }: Pick<RunView, 'run'>): ReactNode {
  const { retry, stalled } = run;
  if (!retry) return null;
  return (
    <Notice tone="accent" role="status">
      {nameOf(retry.by)} {retry.backTo ? `sent it back to “${retry.backTo}”` : 'asked for a retry'}{' '}
      <Time at={retry.at} />.{' '}
      {!stalled &&
        hasWorker(run) &&
        'It starts as soon as the worker has room, and its folder is free.'}
    </Notice>
  );
}

function Retry({ view: { run, stages, access, project } }: { view: RunView }): ReactNode {
  const person = { userId: access.user.id, role: access.role };
  const obstacle = whyNotRetrier(person, run, access.project.rules);
  if (obstacle) return <p className="text-xs text-muted">{obstacle}</p>;
  const reachesAgent = stages.some(
    (stage) => !isDone(stage) && run.plan?.stages[stage.index]?.run === undefined,
  );
  const at = stoppedAt(run) ?? '';
  return (
    <RetryForm
      key={at}
      {...{ project, reachesAgent }}
      runId={run.id}
      stoppedAt={at}
      ways={waysBackFromFailure(run)}
    />
  );
}

/** A run that failed, or that a worker gave up on: what went wrong first, then the ways on. */
export function StoppedRun({ view }: { view: RunView }): ReactNode {
  const { run, attempts } = view;
  const { stalled, currentStage, dismissed } = run;
  const hasFailed = run.status === 'failed';
  const last = attempts.at(-1);
  const failure = hasFailed && (last?.status === 'failed' || last?.status === 'timed_out') && last;
  const isRetriable = !whyNotRetriable(run);
  const failedAt = currentStage ? `Failed at “${currentStage}”` : 'Failed';
  const cause = run.error?.replace(`Stage "${currentStage}" failed.`, '');
  const gaveUp = 'The worker cannot carry this run on';
  return (
    <section
      aria-label="Failure"
      className="overflow-hidden rounded-lg border bg-surface shadow-card"
    >
      <div className="flex gap-2.5 bg-danger-soft px-4 py-3">
        <CircleAlert className="mt-0.5 size-4 shrink-0 text-danger" />
        <div className="min-w-0 wrap-anywhere">
          <h2 className="font-medium">
            {hasFailed ? failedAt : stalled ? gaveUp : 'This run waits to be retried'}
          </h2>
          {oneLine((hasFailed ? cause : stalled?.reason) ?? '', 1000)}{' '}
          {dismissed && `Dismissed by ${nameOf(dismissed.by)}.`}
        </div>
      </div>
      <div className="flex flex-col gap-3 px-4 py-3">
        {failure && <ErrorLines view={view} attempt={failure} />}
        <Asked run={run} />
        {hasFailed && stalled && (
          <Notice tone="warning" title={gaveUp}>
            {oneLine(stalled.reason, 1000)}
          </Notice>
        )}
        {isRetriable && (!run.retry || stalled) && <Retry view={view} />}
        <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
          {isRetriable && <WorkerPresence run={run} />}
          <WayOn view={view} withCommand={!isRetriable || !!stalled || !hasWorker(run)} />
        </div>
      </div>
    </section>
  );
}
