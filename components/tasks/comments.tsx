import type { ReactNode } from 'react';
import { PageCommentControls } from '@/components/checkpoints/page-comment-controls';
import { PageText } from '@/components/ui/page-text';
import { Avatar } from '@/components/ui/avatar';
import { Time } from '@/components/ui/time';
import { nameOf } from '@/lib/domain/identity';
import type { Comment } from '@/lib/domain/model';
import { NoteParts } from './note-parts';

interface EntryProps {
  id: string;
  icon: ReactNode;
  heading: ReactNode;
  at: string;
  children?: ReactNode;
}

/** One item of a task's or a handoff's timeline. Its id is its anchor. */
export function TimelineEntry({ id, icon, heading, at, children }: EntryProps): ReactNode {
  return (
    <li id={id} className="flex scroll-mt-16 gap-2.5 px-4 py-2 target:bg-accent-soft">
      <span className="grid size-5 shrink-0 place-items-center text-muted">{icon}</span>
      <div className="flex min-w-0 flex-1 flex-col gap-1.5">
        <div className="flex items-baseline gap-3">
          <p className="min-w-0 flex-1 wrap-anywhere">{heading}</p>
          <Time at={at} className="text-xs whitespace-nowrap text-muted" />
        </div>
        {children}
      </div>
    </li>
  );
}

export function CommentItem({ comment }: { comment: Comment }): ReactNode {
  const { id, by, at, body, note } = comment;
  const box = 'rounded-md bg-subtle px-3 py-2 text-sm';
  return (
    <TimelineEntry
      id={id}
      at={at}
      icon={<Avatar name={by.name} agent={by.kind === 'agent'} />}
      heading={
        <>
          <b className="font-medium">{nameOf(by)}</b> {note ? 'left a note' : 'commented'}
        </>
      }
    >
      {note ? (
        <NoteParts note={note} className={box} />
      ) : (
        <PageText className={box}>{body}</PageText>
      )}
      <PageCommentControls comment={comment} />
    </TimelineEntry>
  );
}
