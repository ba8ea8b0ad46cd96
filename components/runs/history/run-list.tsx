import clsx from 'clsx';
import { Columns2, GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { hashOf } from '@/components/diff/target';
import { ButtonLink } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { Status } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import type { Shortcut } from '@/lib/domain/approval-rules';
import { whyClientCannot } from '@/lib/domain/clients';
import { personOf } from '@/lib/domain/identity';
import type { Price, Run } from '@/lib/domain/model';
import type { SeenRun } from '@/lib/domain/presence';
import { isOpen } from '@/lib/domain/run-state';
import { shownState } from '@/lib/domain/shown-state';
import { plural } from '@/lib/domain/text';
import { isConversation } from '@/lib/domain/turns';
import type { FileChange } from '@/lib/server/features/queries/changed-paths';
import { changesHref, runHref } from '../links';
import { AbortRun, DeleteRun } from '../run-actions';
import { RunDuration } from '../run-duration';
import { ShippingInBrief } from '../shipping';
import { ShortcutBadges } from '../shortcut-badges';
import { costText, titleOf } from '../wording';

const GRID =
  'grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 px-4 lg:grid-cols-[8rem_minmax(0,1fr)_8rem_8.75rem_4rem_5.25rem]';

function progressOf(run: Run): string {
  const { kind, status, stageCount, stagesDone, currentStage, turnCount } = run;
  if (isConversation(run)) return turnCount ? plural(turnCount, 'turn') : 'Conversation';
  if (kind === 'session')
    return stageCount > 0 ? `Session, ${plural(stageCount, 'step')}` : 'Session';
  if (status === 'completed') return plural(stageCount, 'stage');
  return `${stagesDone}/${stageCount}${currentStage ? ` · ${currentStage}` : ''}`;
}

interface RunListProps {
  project: string;
  runs: SeenRun[];
  prices: Price[];
  /** By run. */
  shortcuts: Map<string, Shortcut[]>;
  mayWrite?: boolean;
  /** While a run waits for another to be compared with, the rows lead to that comparison. */
  comparing?: string;
  /** In a file's history: by run, what became of the file. */
  changes?: Map<string, FileChange>;
}

function Row({
  run,
  project,
  prices,
  shortcuts,
  mayWrite,
  comparing,
  changes,
}: Omit<RunListProps, 'runs'> & { run: SeenRun }): ReactNode {
  const title = titleOf(run);
  const target = { project, runId: run.id, title: titleOf(run, 60), compact: true };
  const href = comparing
    ? `/${project}/runs/compare?a=${comparing}&b=${run.id}`
    : runHref(project, run.id);
  const change = changes?.get(run.id);
  return (
    <li className={clsx(GRID, 'group relative gap-y-1 py-2 hover:bg-subtle')}>
      <div className="flex gap-x-2 max-lg:order-2 max-lg:text-xs lg:flex-col">
        <Status status={shownState(run)} />
        {isConversation(run) && (
          <span className="text-xs whitespace-nowrap text-muted lg:pl-5">
            active <Time at={run.updatedAt} />
          </span>
        )}
      </div>
      <div className="min-w-0 max-lg:col-span-2">
        <div className="flex items-center gap-x-2 gap-y-0.5 max-sm:flex-wrap">
          <Link href={href} className="row-link truncate font-medium">
            {title}
          </Link>
          <ShortcutBadges shortcuts={shortcuts.get(run.id)} />
        </div>
        <p className="flex flex-wrap gap-x-3 text-xs text-muted">
          <span className="truncate">
            {run.agent} · {personOf(run)}
            {run.branch && (
              <>
                {' · '}
                <GitBranch className="inline size-3 align-[-2px]" /> {run.branch}
              </>
            )}
            {run.source && ' · imported'}
          </span>
          <ShippingInBrief run={run} />
          {change && (
            <Link
              href={
                changesHref(runHref(project, run.id), change.checkpointId) + hashOf(change.path)
              }
              className="link relative shrink-0 first-letter:uppercase"
            >
              {change.status} it
            </Link>
          )}
        </p>
      </div>
      <span className="truncate text-xs text-muted max-lg:hidden">
        {progressOf(run)}
        {run.empty && <span className="block">No changes</span>}
      </span>
      <span className="text-right text-xs text-muted tabular-nums max-lg:hidden">
        <span className="block text-ink">
          <RunDuration run={run} />
        </span>
        {costText(run, prices)?.replace('unknown', 'cost unknown')}
      </span>
      <Time
        at={run.startedAt}
        className="text-right text-xs whitespace-nowrap text-muted max-lg:order-3"
      />
      {!comparing && (
        <div className="relative flex justify-end group-focus-within:opacity-100 group-hover:opacity-100 max-lg:hidden pointer-fine:opacity-0">
          {mayWrite && isOpen(run) && (
            <AbortRun {...target} cannotStop={whyClientCannot(run, 'stop')} />
          )}
          <ButtonLink
            variant="ghost"
            size="icon"
            title="Compare"
            aria-label={`Compare ${target.title}`}
            href={`/${project}/runs?compare=${run.id}`}
          >
            <Columns2 />
          </ButtonLink>
          {mayWrite && <DeleteRun {...target} />}
        </div>
      )}
    </li>
  );
}

export function RunList({ runs, ...shared }: RunListProps): ReactNode {
  return (
    <>
      <div
        aria-hidden
        className={clsx(GRID, 'h-8 border-b text-xs font-medium text-muted max-lg:hidden')}
      >
        <span>Status</span>
        <span>Run</span>
        <span>Progress</span>
        <span className="text-right">Duration</span>
        <span className="text-right">Started</span>
      </div>
      <ul aria-label="Runs" className="divide-y">
        {runs.map((run) => (
          <Row key={run.id} run={run} {...shared} />
        ))}
      </ul>
    </>
  );
}
