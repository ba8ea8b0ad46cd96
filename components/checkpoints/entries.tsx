import {
  ArrowRightLeft,
  Flag,
  GitBranch,
  MessageSquare,
  SendHorizontal,
  ShieldAlert,
  StickyNote,
} from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { AskIcon } from '@/components/asks/ask-card';
import { AnswerWords, Arrival } from '@/components/asks/ask-outcome';
import { askHref } from '@/components/asks/ask-view';
import { Exact } from '@/components/asks/exact-text';
import { MessageState, Sender } from '@/components/asks/messages';
import { ArrivalMark } from '@/components/runs/arrival';
import { artifactHref, attemptHref, changesHref, entryHref } from '@/components/runs/links';
import type { RunView } from '@/components/runs/run-view';
import { outcomeOf } from '@/components/runs/wording';
import { NoteParts } from '@/components/tasks/note-parts';
import { PageText } from '@/components/ui/page-text';
import { CopyButton, CopyLink } from '@/components/ui/copy-button';
import { Link } from '@/components/ui/link';
import { StatusIcon, statusWord } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { shortcutOf } from '@/lib/domain/approval-rules';
import { askHeadline, askOutcome, askText } from '@/lib/domain/ask-words';
import { nameOf } from '@/lib/domain/identity';
import type { Approval, Attempt, Checkpoint, Comment, SnapshotRef } from '@/lib/domain/model';
import {
  arrivedCount,
  describeArrived,
  describeMove,
  ownChangesOf,
} from '@/lib/domain/own-changes';
import { shortId } from '@/lib/domain/references';
import { arrivalOf, mayBeWithAgent, remarkOfComment, remarksOfAnswers } from '@/lib/domain/remarks';
import { askOf } from '@/lib/domain/run-words';
import { oneLine, plainText, plural } from '@/lib/domain/text';
import { ChangedFiles } from './changed-files';
import { PageCommentControls } from './page-comment-controls';

interface EntryProps {
  view: RunView;
  id: string;
  icon: ReactNode;
  heading: ReactNode;
  at: string;
  tools?: ReactNode;
  children?: ReactNode;
}

function Entry({ view, id, icon, heading, at, tools, children }: EntryProps): ReactNode {
  return (
    <div className="group flex gap-2.5 px-4 py-1.5">
      <span className="mt-1 grid size-5 shrink-0 place-items-center text-muted [&_svg]:size-3.5">
        {icon}
      </span>
      <div className="min-w-0 flex-1">
        <div className="flex items-start gap-1">
          <p className="min-w-0 flex-1 py-1 wrap-anywhere">{heading}</p>
          <span className="flex group-focus-within:opacity-100 group-hover:opacity-100 pointer-fine:opacity-0">
            {tools}
            <CopyLink href={entryHref(view.href, id)} label="Copy the link" />
          </span>
          <Time at={at} className="py-1 text-xs leading-5 whitespace-nowrap text-muted" />
        </div>
        <div className="flex flex-col gap-1.5 pb-1 empty:hidden">{children}</div>
      </div>
    </div>
  );
}

const BOX = 'rounded-md bg-subtle px-3 py-2';

const Words = ({ children }: { children: string }): ReactNode => (
  <PageText className={BOX}>{children}</PageText>
);

export function restoreCommand({ id }: SnapshotRef): string {
  return `waypost checkpoint restore ${shortId(id)}`;
}

export function ChangeCounts({ checkpoint }: { checkpoint: Checkpoint }): ReactNode {
  const { filesChanged = 0, linesAdded, linesRemoved } = ownChangesOf(checkpoint) ?? {};
  const arrived = arrivedCount(checkpoint);
  if (filesChanged === 0) return <span className="link">{describeArrived(arrived)}</span>;
  return (
    <>
      <span className="link">{plural(filesChanged, 'file')} changed</span>
      {linesAdded !== undefined && <span className="text-success"> +{linesAdded}</span>}
      {linesRemoved !== undefined && <span className="text-danger"> −{linesRemoved}</span>}
      {arrived > 0 && <span className="text-muted"> · {describeArrived(arrived)}</span>}
    </>
  );
}

/** What git did on the way to a checkpoint, and where that left the work tree. */
export function GitMoves({
  git: { moves = [], branch, commit } = {},
}: Pick<Checkpoint, 'git'>): ReactNode {
  if (moves.length === 0) return null;
  const place = [branch, commit && shortId(commit)].filter(Boolean).join(' at ');
  return (
    <p className="flex gap-1.5 text-xs wrap-anywhere">
      <GitBranch role="img" aria-label="Git" className="mt-px size-3.5 shrink-0 text-muted" />
      <span>
        {moves.map(describeMove).join(' · ')}
        {place && (
          <span className="text-muted">
            {' '}
            · now {branch ? 'on' : 'at'} {place}
          </span>
        )}
      </span>
    </p>
  );
}

export function NotSaved({ snapshot }: Pick<Checkpoint, 'snapshot'>): ReactNode {
  const skipped = (snapshot?.skipped ?? []).map(({ path, reason }) => `${path} (${reason})`);
  if (skipped.length === 0) return null;
  return <p className="text-xs text-muted">Not saved: {oneLine(skipped.join(', '), 300)}</p>;
}

export function CheckpointEntry({
  view,
  checkpoint,
}: {
  view: RunView;
  checkpoint: Checkpoint;
}): ReactNode {
  const { id, at, by, kind, message, note, snapshot, handoffId, previousId } = checkpoint;
  const Icon = handoffId ? ArrowRightLeft : kind === 'note' ? StickyNote : Flag;
  const heading =
    kind === 'note' && note ? (
      <>
        <b className="font-medium">{nameOf(by)}</b> left a note
      </>
    ) : (
      <>
        <span className="text-muted">Checkpoint</span>{' '}
        <span className="whitespace-pre-wrap">{plainText(message)}</span>
      </>
    );
  const restore = snapshot && (
    <CopyButton
      text={restoreCommand(snapshot)}
      label="Copy the command that restores these files"
    />
  );
  return (
    <Entry view={view} id={id} at={at} icon={<Icon />} heading={heading} tools={restore}>
      {note && <NoteParts note={note} className={BOX} />}
      <GitMoves git={checkpoint.git} />
      {snapshot && previousId && snapshot.filesChanged > 0 && !checkpoint.git?.entered && (
        <div className="relative flex flex-col items-start gap-1">
          <Link href={changesHref(view.href, id, previousId)} className="row-link text-xs">
            <ChangeCounts checkpoint={checkpoint} />
          </Link>
          <ChangedFiles checkpoint={checkpoint} />
        </div>
      )}
      <NotSaved snapshot={snapshot} />
      {handoffId && (
        <Link href={`/${view.project}/handoffs/${handoffId}`} className="link self-start text-xs">
          Read the handoff
        </Link>
      )}
    </Entry>
  );
}

/** A step that a conversation's agent reported itself. */
export function StepEntry({ view, step }: { view: RunView; step: Attempt }): ReactNode {
  const { id, stage, status, startedAt, summary, error } = step;
  const heading = (
    <>
      <span className="text-muted">Step</span>{' '}
      <Link href={`${attemptHref(view.href, id)}#stage`} className="link">
        {oneLine(stage, 80)}
      </Link>{' '}
      <span className="text-muted">· {statusWord(status)}</span>
    </>
  );
  const said = error ?? summary;
  return (
    <Entry
      view={view}
      id={id}
      at={startedAt}
      icon={<StatusIcon status={status} />}
      heading={heading}
    >
      {said && <PageText className="text-xs text-muted">{said}</PageText>}
    </Entry>
  );
}

export function ApprovalEntry({
  view,
  approval,
}: {
  view: RunView;
  approval: Approval;
}): ReactNode {
  const { id, at, status, decision, edits = [], timedOutAt } = approval;
  const waiting = `${timedOutAt ? 'No answer yet' : 'Waiting for a person'}: ${askOf(approval)}`;
  const icon = shortcutOf(approval) ? (
    <ShieldAlert className="text-warning" />
  ) : (
    <StatusIcon status={status} />
  );
  return (
    <Entry
      view={view}
      id={id}
      at={decision?.at ?? at}
      icon={icon}
      heading={outcomeOf(approval) ?? waiting}
    >
      {edits.map(({ artifactId, by, path }) => (
        <Link
          key={artifactId}
          href={artifactHref(view.href, artifactId)}
          className="link self-start text-xs wrap-anywhere"
        >
          {nameOf(by)} edited {path}
        </Link>
      ))}
      {remarksOfAnswers(approval).map((remark, index) => (
        <Fragment key={index}>
          <Words>{(remark.from === 'votesOf' ? `${nameOf(remark.by)}: ` : '') + remark.body}</Words>
          {remark.choice !== 'abort' && <ArrivalMark arrival={arrivalOf(remark, view)} />}
        </Fragment>
      ))}
    </Entry>
  );
}

export function AskEntry({ view, ask }: { view: RunView; ask: Approval }): ReactNode {
  const { id, at, kind, call } = ask;
  const heading = (
    <>
      <Link href={askHref(view.project, id)} className="link">
        {askHeadline(ask, view.run.agent)}
      </Link>{' '}
      · {askOutcome(ask)}
    </>
  );
  const text = askText(ask);
  return (
    <Entry view={view} id={id} at={at} icon={<AskIcon kind={kind} />} heading={heading}>
      {call ? (
        <p className={BOX}>
          <Exact>{oneLine(text, 300)}</Exact>
        </p>
      ) : (
        <Words>{text}</Words>
      )}
      <AnswerWords ask={ask} />
      <p className="text-xs text-muted empty:hidden">
        <Arrival ask={ask} run={view.run} />
      </p>
    </Entry>
  );
}

export function MessageEntry({ view, message }: { view: RunView; message: Comment }): ReactNode {
  const { id, at, by, body } = message;
  const heading = (
    <>
      <Sender by={by} /> told the agent
    </>
  );
  return (
    <Entry view={view} id={id} at={at} icon={<SendHorizontal />} heading={heading}>
      <Words>{body}</Words>
      <MessageState message={message} run={view.run} />
      <PageCommentControls comment={message} isWithAgent={mayBeWithAgent(message, view)} />
    </Entry>
  );
}

export function CommentEntry({ view, comment }: { view: RunView; comment: Comment }): ReactNode {
  const { id, at, by, via, body, note, anchor } = comment;
  const remark = remarkOfComment(comment, view);
  const heading = (
    <>
      <b className="font-medium">{nameOf(by)}</b> {anchor ? 'commented on ' : 'left a note'}
      {anchor && (
        <Link
          href={`${changesHref(view.href, anchor.checkpointId)}#comment-${id}`}
          className="link"
        >
          {anchor.path}:{anchor.line}
        </Link>
      )}
      {via === 'terminal' && <span className="text-muted"> from a terminal</span>}
    </>
  );
  return (
    <Entry view={view} id={id} at={at} icon={<MessageSquare />} heading={heading}>
      {note ? <NoteParts note={note} className={BOX} /> : <Words>{body}</Words>}
      <ArrivalMark arrival={remark && arrivalOf(remark, view)} />
      <PageCommentControls comment={comment} isWithAgent={mayBeWithAgent(comment, view)} />
    </Entry>
  );
}
