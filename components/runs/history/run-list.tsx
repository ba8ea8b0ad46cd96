import clsx from 'clsx';
import { Columns2, GitBranch } from 'lucide-react';
import { Suspense, type ReactNode } from 'react';
import { LineTally } from '@/components/diff/file-marks';
import { hashOf } from '@/components/diff/target';
import { withQuery, type Query } from '@/components/shell/page-props';
import { Avatar } from '@/components/ui/avatar';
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
import { titleOf } from '@/lib/domain/run-words';
import { shownState } from '@/lib/domain/shown-state';
import { plural } from '@/lib/domain/text';
import { isConversation } from '@/lib/domain/turns';
import type { ChangeSize } from '@/lib/server/features/diffs/sizes';
import type { FileChange } from '@/lib/server/features/queries/changed-paths';
import { changesHref, runHref } from '../links';
import { AbortRun, DeleteRun } from '../run-actions';
import { RunDuration } from '../run-duration';
import { ShippingInBrief } from '../shipping';
import { ShortcutBadges } from '../shortcut-badges';
import { costText } from '../wording';

/** Text wraps and is never cut. In a narrow window the cells follow the title as a line of facts. */
const COLUMNS =
  'gap-x-3 px-4 xl:grid xl:grid-cols-[7.75rem_minmax(0,1fr)_10rem_6rem_6rem_5rem] xl:items-start';
const CELL =
  'flex min-w-0 gap-x-1.5 wrap-anywhere max-xl:flex-wrap max-xl:items-center max-xl:text-xs xl:flex-col';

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
  /** The list's own, which a comparison keeps. */
  query: Query;
  runs: SeenRun[];
  sizes: Map<string, Promise<ChangeSize | undefined>>;
  prices: Price[];
  /** By run. */
  shortcuts: Map<string, Shortcut[]>;
  mayWrite?: boolean;
  /** While a run waits for another to be compared with, the rows lead to that comparison. */
  comparing?: string;
  /** In a file's history: by run, what became of the file. */
  changes?: Map<string, FileChange>;
}

async function Size({ size }: { size?: Promise<ChangeSize | undefined> }): Promise<ReactNode> {
  const known = await size;
  if (!known) return null;
  if (known.files === 0) return <span className="text-muted">No changes</span>;
  return (
    <>
      {plural(known.files, 'file')}
      <span className="*:flex-wrap *:gap-y-0">
        <LineTally {...known} />
      </span>
    </>
  );
}

type RowProps = Omit<RunListProps, 'runs'> & { run: SeenRun };

function Subject({ run, project, query, shortcuts, comparing, changes }: RowProps): ReactNode {
  const own = runHref(project, run.id);
  const pair = { ...query, compare: undefined, a: comparing, b: run.id };
  const change = changes?.get(run.id);
  return (
    <div className="min-w-0 wrap-anywhere max-xl:order-first max-xl:w-full">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
        <Link
          href={comparing ? withQuery(`/${project}/runs/compare`, pair) : own}
          className="row-link font-medium"
        >
          {titleOf(run)}
        </Link>
        <ShortcutBadges shortcuts={shortcuts.get(run.id)} />
      </div>
      <p className="flex flex-wrap gap-x-3 text-xs text-muted">
        <span>{progressOf(run)}</span>
        {run.source && <span>imported</span>}
        {run.branch && (
          <span>
            <GitBranch role="img" aria-label="Branch" className="inline size-3 align-[-2px]" />{' '}
            {run.branch}
          </span>
        )}
        <ShippingInBrief run={run} />
        {change && (
          <Link
            href={changesHref(own, change.checkpointId) + hashOf(change.path)}
            className="link relative shrink-0 first-letter:uppercase"
          >
            {change.status} it
          </Link>
        )}
      </p>
    </div>
  );
}

/** They lie over the row's end while it is pointed at. A run's own page has them too. */
function Actions({ run, project, query, mayWrite }: RowProps): ReactNode {
  const target = { project, runId: run.id, title: titleOf(run, 60), compact: true };
  return (
    <div className="absolute top-2 right-3 flex rounded-md border bg-surface opacity-0 shadow-card group-focus-within:opacity-100 group-hover:opacity-100 max-md:hidden pointer-coarse:hidden">
      {mayWrite && isOpen(run) && (
        <AbortRun {...target} cannotStop={whyClientCannot(run, 'stop')} />
      )}
      <ButtonLink
        variant="ghost"
        size="icon"
        title="Compare"
        aria-label={`Compare ${target.title}`}
        href={withQuery(`/${project}/runs`, { ...query, compare: run.id })}
      >
        <Columns2 />
      </ButtonLink>
      {mayWrite && <DeleteRun {...target} />}
    </div>
  );
}

function Row(props: RowProps): ReactNode {
  const { run, prices, sizes, comparing } = props;
  const cost = costText(run, prices);
  return (
    <li className={clsx(COLUMNS, 'group relative flex flex-wrap gap-y-1 py-2 hover:bg-subtle')}>
      <div className={CELL}>
        <Status status={shownState(run)} />
        <span className="pl-5 text-xs text-muted tabular-nums max-xl:hidden">
          <RunDuration run={run} />
        </span>
      </div>
      <Subject {...props} />
      <div className="flex min-w-0 gap-x-1.5 max-xl:items-center">
        <Avatar name={run.person} />
        <span className={CELL}>
          {personOf(run)} <span className="text-xs text-muted">{run.agent}</span>
        </span>
      </div>
      <div className={clsx(CELL, 'tabular-nums max-xl:empty:hidden')}>
        <Suspense>
          <Size size={sizes.get(run.id)} />
        </Suspense>
      </div>
      <div
        className={clsx(
          CELL,
          'text-xs text-muted tabular-nums max-xl:empty:hidden xl:text-right xl:leading-5',
        )}
      >
        {cost === 'unknown' ? 'cost unknown' : cost}
      </div>
      <div className={clsx(CELL, 'text-xs text-muted max-xl:ml-auto xl:text-right xl:leading-5')}>
        <Time at={run.updatedAt} />
      </div>
      {!comparing && <Actions {...props} />}
    </li>
  );
}

export function RunList({ runs, ...shared }: RunListProps): ReactNode {
  return (
    <>
      <div
        aria-hidden
        className={clsx(COLUMNS, 'hidden border-b py-1.5 text-xs font-medium text-muted')}
      >
        <span>Status</span>
        <span>Run</span>
        <span>Run by</span>
        <span>Changes</span>
        <span className="text-right">Cost</span>
        <span className="text-right">Last activity</span>
      </div>
      <ul aria-label="Runs" className="divide-y">
        {runs.map((run) => (
          <Row key={run.id} run={run} {...shared} />
        ))}
      </ul>
    </>
  );
}
