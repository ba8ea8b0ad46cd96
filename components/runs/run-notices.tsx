import type { ReactNode } from 'react';
import { AsTyped } from '@/components/ui/as-typed';
import { KeepFresh } from '@/components/settings/keep-fresh';
import { Code } from '@/components/ui/code';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { withoutAsks } from '@/lib/domain/asks';
import type { Collision } from '@/lib/domain/collisions';
import { nameOf, personOf } from '@/lib/domain/identity';
import type { Run } from '@/lib/domain/model';
import { hasWorker, isListening } from '@/lib/domain/presence';
import { isOpen } from '@/lib/domain/run-state';
import { titleOf } from '@/lib/domain/run-words';
import { unapprovedStages } from '@/lib/server/features/queries/runs';
import { listed } from '@/lib/domain/text';
import { runHref } from './links';
import type { RunView } from './run-view';
import { StoppedRun } from './stopped/stopped-run';
import { WayOn } from './stopped/way-on';
import { WORKER_FRESH_MS } from './stopped/worker-presence';

const PATHS_NAMED = 5;

/** Why the run stands still, and what would move it on. An open approval speaks for itself. */
export function StandstillNotice({ view }: { view: RunView }): ReactNode {
  const { run, approvals } = view;
  if (run.source) return <Notice>Imported from {run.source.tool}.</Notice>;
  if (run.status === 'aborted') {
    return withoutAsks(approvals).at(-1)?.status === 'aborted' ? null : (
      <Notice title={`${run.abortedBy ? nameOf(run.abortedBy) : 'Someone'} aborted this run.`}>
        {run.error && <AsTyped>{run.error}</AsTyped>}
      </Notice>
    );
  }

  if (run.status === 'failed' || run.stalled || run.retry) return <StoppedRun view={view} />;
  if (run.kind !== 'pipeline' || !isOpen(run) || run.openApprovalIds.length > 0) return null;
  const wayOn = <WayOn view={view} />;
  if (run.pauseReason === 'interrupted') {
    return (
      <Notice tone="warning" title="This run was interrupted" action={wayOn}>
        It goes on at its first unfinished stage when it is resumed, on {run.machine} or on another
        clone.
      </Notice>
    );
  }
  if (isListening(run)) return null;
  if (run.status === 'paused' && hasWorker(run)) {
    return (
      <Notice tone="accent" title={`A worker is listening on ${run.machine}`}>
        It carries this run on as soon as it has room, and the run’s folder is free.
        <KeepFresh everyMs={WORKER_FRESH_MS} />
      </Notice>
    );
  }
  return (
    <Notice tone="warning" title="No runner is listening" action={wayOn}>
      Last heard from {run.machine} <Time at={run.lastSeenAt ?? run.updatedAt} />.{' '}
      {run.status === 'running'
        ? 'It may be offline and still working, or it may have stopped.'
        : 'The run goes on when it is resumed, or when a worker starts there.'}
    </Notice>
  );
}

export function UnapprovedNotice({ view }: { view: RunView }): ReactNode {
  const stages = unapprovedStages(view);
  if (stages.length === 0) return null;
  const names = listed(stages.map((name) => `“${name}”`));
  return (
    <Notice tone="warning" title={`The run went on after ${names} with no approval on this server`}>
      Its plan asks for one there. Treat that work as unreviewed.
    </Notice>
  );
}

export function CollisionNotice({
  project,
  collisions,
}: {
  project: string;
  collisions: Collision<Run>[];
}): ReactNode {
  if (collisions.length === 0) return null;
  const title = `${collisions.length > 1 ? 'Other live runs are' : 'Another live run is'} changing the same files`;
  return (
    <Notice tone="warning" title={title}>
      {collisions.map(({ run, paths }) => (
        <p key={run.id} className="mt-0.5 flex flex-wrap items-baseline gap-x-1.5 gap-y-1">
          <Link href={runHref(project, run.id)} className="link">
            {titleOf(run, 60)}
          </Link>
          ({run.agent}, {personOf(run)}):
          {paths.slice(0, PATHS_NAMED).map((path) => (
            <Code key={path}>{path}</Code>
          ))}
          {paths.length > PATHS_NAMED && `and ${paths.length - PATHS_NAMED} more`}
        </p>
      ))}
    </Notice>
  );
}
