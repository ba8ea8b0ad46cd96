import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { Status } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { holderOf } from '@/lib/domain/identity';
import type { Comment } from '@/lib/domain/model';
import { summarizeNote } from '@/lib/domain/note';
import { isClosed } from '@/lib/domain/tasks';
import { oneLine, plural } from '@/lib/domain/text';
import type { SeenTask } from '@/lib/server/features/queries/tasks';

type Listed = SeenTask & { note?: Comment };

function standing({ note, body, commentCount }: Listed): string {
  if (note?.note) return note.note.next ? `Next: ${note.note.next}` : summarizeNote(note.note);
  return body ?? (commentCount > 0 ? plural(commentCount, 'comment') : '');
}

function Row({ project, task }: { project: string; task: Listed }): ReactNode {
  const { id, title, status, claim, lastSeenAt, ref } = task;
  return (
    <li className="relative grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1 px-4 py-2.5 hover:bg-subtle lg:grid-cols-[7rem_minmax(0,1fr)_16rem_4rem]">
      <Status status={status} className="max-lg:text-xs" />
      <div className="min-w-0 max-lg:order-2 max-lg:col-span-2">
        <Link href={`/${project}/tasks/${id}`} className="row-link block truncate font-medium">
          {ref && <span className="font-normal text-muted">{ref} </span>}
          {oneLine(title, 200)}
        </Link>
        <p className="truncate text-xs text-muted">{oneLine(standing(task), 200)}</p>
      </div>
      <div className="min-w-0 text-xs max-lg:order-3 max-lg:col-span-2 max-lg:empty:hidden">
        {claim && <p className="truncate">{holderOf(claim)}</p>}
        {claim && !isClosed(task) && (
          <p className="text-muted">
            {claim.assigned ? 'assigned' : 'claimed'} <Time at={claim.at} />,{' '}
            {lastSeenAt ? (
              <>
                last contact <Time at={lastSeenAt} />
              </>
            ) : (
              'no contact yet'
            )}
          </p>
        )}
      </div>
      <Time at={task.updatedAt} className="text-right text-xs whitespace-nowrap text-muted" />
    </li>
  );
}

export function TaskList({ project, tasks }: { project: string; tasks: Listed[] }): ReactNode {
  return (
    <ul aria-label="Tasks" className="divide-y">
      {tasks.map((task) => (
        <Row key={task.id} project={project} task={task} />
      ))}
    </ul>
  );
}
