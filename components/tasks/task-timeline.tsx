import { ArrowRightLeft, CircleDot, Hand, Pencil, Play, Plus } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { runHref } from '@/components/runs/links';
import { PageText } from '@/components/ui/page-text';
import { Fold } from '@/components/ui/fold';
import { Link } from '@/components/ui/link';
import { Status } from '@/components/ui/status';
import { nameOf } from '@/lib/domain/identity';
import type { Handoff, Task } from '@/lib/domain/model';
import type { SeenRun } from '@/lib/domain/presence';
import { titleOf } from '@/lib/domain/run-words';
import { shownState } from '@/lib/domain/shown-state';
import { agentOf, taskTimeline, type TaskChange } from '@/lib/domain/evolve/task-history';
import { oneLine, plural } from '@/lib/domain/text';
import type { TaskHistory } from '@/lib/server/features/queries/tasks';
import { CommentItem, TimelineEntry } from './comments';

const ICONS = { added: Plus, claim: Hand, status: CircleDot, edit: Pencil };

function ChangeItem({ change }: { change: TaskChange }): ReactNode {
  const { id, at, by, kind, words, earlierBody } = change;
  const Icon = ICONS[kind];
  const heading = (
    <>
      <b className="font-medium">{nameOf(by)}</b> {words}
    </>
  );
  return (
    <TimelineEntry id={id} at={at} icon={<Icon className="size-3.5" />} heading={heading}>
      {earlierBody && (
        <Fold summary="The description before" className="text-xs text-muted">
          <PageText className="mt-1.5 rounded-md bg-subtle px-3 py-2">{earlierBody}</PageText>
        </Fold>
      )}
    </TimelineEntry>
  );
}

function RunItem({ project, run }: { project: string; run: SeenRun }): ReactNode {
  const heading = (
    <>
      <b className="font-medium">{agentOf(run)}</b> started the {run.kind}{' '}
      <Link href={runHref(project, run.id)} className="link">
        {titleOf(run)}
      </Link>
    </>
  );
  const icon = <Play className="size-3.5" />;
  return (
    <TimelineEntry id={run.id} at={run.startedAt} icon={icon} heading={heading}>
      <Status status={shownState(run)} className="text-xs" />
    </TimelineEntry>
  );
}

function HandoffItem({ project, handoff }: { project: string; handoff: Handoff }): ReactNode {
  const { id, at, by, title } = handoff;
  const heading = (
    <>
      <b className="font-medium">{nameOf(by)}</b> wrote the handoff{' '}
      <Link href={`/${project}/handoffs/${id}`} className="link">
        {oneLine(title, 140) || 'Handoff'}
      </Link>
    </>
  );
  const icon = <ArrowRightLeft className="size-3.5" />;
  return <TimelineEntry id={id} at={at} icon={icon} heading={heading} />;
}

interface TimelineProps {
  project: string;
  task: Task;
  history: TaskHistory;
}

/** Claims, edits, comments, runs and handoffs in one list, oldest first. */
export function TaskTimeline({ project, task, history }: TimelineProps): ReactNode {
  const earlier = task.commentCount - history.comments.length;
  return (
    <ol aria-label="Timeline" className="py-2">
      {earlier > 0 && (
        <li className="px-4 py-2 pl-11.5">
          <Link href={`/${project}/tasks/${task.id}?all=1`} className="link">
            Show {plural(earlier, 'earlier comment')}
          </Link>
        </li>
      )}
      {taskTimeline(history).map(({ kind, record }) => (
        <Fragment key={record.id}>
          {kind === 'change' && <ChangeItem change={record} />}
          {kind === 'comment' && <CommentItem comment={record} />}
          {kind === 'run' && <RunItem project={project} run={record} />}
          {kind === 'handoff' && <HandoffItem project={project} handoff={record} />}
        </Fragment>
      ))}
    </ol>
  );
}
