// What people say about a run's work, and whether it has reached an agent.
import { aboutFiles, withoutAsks } from './asks';
import { nameOf } from './identity';
import type { Approval, Attempt, Choice, CommandOf, Comment, Credit } from './model';
import type { Draft, EventData, LedgerReader, Run, Stage } from './model';
import { LIMITS } from './model/limits';
import { isFinished } from './run-state';
import { oneLine } from './text';

export interface Remark {
  /** Which list of `run.heard` takes `id`. */
  from: 'commentIds' | 'approvalIds' | 'votesOf';
  id: string;
  seq: number;
  by: Credit;
  body: string;
  /** The answer that it came with. */
  choice?: Choice;
  /** The line that it is about. */
  place?: string;
  /** The review that it belongs to. */
  approval?: Approval;
  isMessage?: boolean;
  heardAt?: string;
}

export interface Said {
  approvals: readonly Approval[];
  comments: readonly Comment[];
}

/** `path:line`. A line that cannot be looked up by its number is quoted. */
export function placeOfComment({ anchor, extra }: Comment): string | undefined {
  if (!anchor) return undefined;
  const quote = typeof extra?.quote === 'string' ? `\`${extra.quote}\`` : undefined;
  const line = `${anchor.path}:${anchor.line}`;
  if (anchor.side === 'old') return `${line} (before the change${quote ? `, ${quote}` : ''})`;
  // A document may be edited after its comment was written.
  return quote && extra?.artifactId ? `${line} (${quote})` : line;
}

export function belongsTo({ approvalId, anchor }: Comment, approval: Approval): boolean {
  return approvalId ? approvalId === approval.id : anchor?.checkpointId === approval.checkpointId;
}

/** Nothing for a plain note, which is for people: not every member may send an agent a message. */
export function remarkOfComment(comment: Comment, { approvals }: Said): Remark | undefined {
  const { id, seq, by, body, anchor, via, toAgent: isMessage, heardAt } = comment;
  if (comment.deletedAt) return undefined;
  const approval = aboutFiles(approvals).findLast((each) => belongsTo(comment, each));
  if (!approval && !isMessage && !(anchor && via === 'web')) return undefined;
  const place = placeOfComment(comment);
  return { from: 'commentIds', id, seq, by, body, place, approval, isMessage, heardAt };
}

/**
 * A remark is given to an agent once, and a runner may have it before its receipt is here. An edit
 * from then on would show people words that the agent never got.
 */
export function mayBeWithAgent(
  comment: Comment,
  { run, approvals }: { run?: Run; approvals: readonly Approval[] },
): boolean {
  const remark = run && remarkOfComment(comment, { approvals, comments: [] });
  if (!remark) return false;
  return !!remark.heardAt || (!isFinished(run) && remark.approval?.status !== 'open');
}

/** The comments that came with its answers, also with votes that an edit set aside. */
export function remarksOfAnswers(approval: Approval): Remark[] {
  const { id, seq, votes, edits = [], decision } = approval;
  const voted = [...edits.flatMap(({ cleared }) => cleared), ...votes].map(
    (vote) =>
      ({ ...vote, from: 'votesOf', choice: 'approve', heardAt: approval.votesHeardAt }) as const,
  );
  const decided =
    decision && ({ ...decision, from: 'approvalIds', heardAt: approval.heardAt } as const);
  return [...voted, ...(decided ? [decided] : [])].flatMap(
    ({ from, by, comment: body, choice, heardAt }) =>
      body?.trim() ? [{ from, id, seq, by, body, choice, approval, heardAt }] : [],
  );
}

/** Oldest review first, each with its answers before its comments. */
export function remarksIn(said: Said): Remark[] {
  return [
    ...withoutAsks(said.approvals).flatMap(remarksOfAnswers),
    ...said.comments.flatMap((comment) => remarkOfComment(comment, said) ?? []),
  ].sort((a, b) => a.seq - b.seq);
}

/** What the next agent is owed. Those of an open review wait for its answer. */
export function unheardRemarks(run: Run, said: Said): Remark[] {
  return remarksIn(said).filter(({ id, heardAt, approval, isMessage }) => {
    if (heardAt) return false;
    if (isMessage) return run.unheardIds?.includes(id) ?? false;
    // An archive's reviews are history: whoever takes its run up must not be given them.
    return approval?.status !== 'open' && !(run.source && approval && !approval.receipts);
  });
}

/** Those that a stage gets in `WAYPOST_FEEDBACK`, because they sent it back. */
export function isFeedbackFor({ reworkOf, reworkFor }: Stage, remark: Remark): boolean {
  const { id, approval, from } = remark;
  if (reworkFor) return id === reworkFor.commentId;
  return !!reworkOf && approval?.id === reworkOf && from !== 'votesOf';
}

const WITH: Record<Choice, string> = {
  approve: 'approving',
  request_changes: 'asking for changes to',
  abort: 'aborting at',
};

/** One item for each, under its author's name. Further lines are indented, so none can pass for another's. */
export function listRemarks(remarks: readonly Remark[]): string {
  return remarks
    .map(({ by, body, choice, place, approval, isMessage }) => {
      const unnamed = approval?.kind === 'budget' ? 'more budget' : 'the work';
      const work = approval?.stage ? `"${approval.stage}"` : unnamed;
      const about = choice ? `, ${WITH[choice]} ${work}` : place ? `, on ${place}` : '';
      const words = body.trim().replace(/\r\n?|\n/g, '\n  ');
      const sender = isMessage && by.kind === 'agent' ? ' (an agent)' : '';
      return `- ${oneLine(nameOf(by) + sender + about)}: ${words}`;
    })
    .join('\n');
}

/** The `run.heard` events that say that these have arrived. */
export function receiptsFor(remarks: readonly Remark[]): EventData<'run.heard'>[] {
  const receipts: Partial<Record<Remark['from'], string[]>>[] = [];
  remarks.forEach(({ from, id }, index) => {
    const ids = ((receipts[Math.floor(index / LIMITS.heardAtOnce)] ??= {})[from] ??= []);
    if (!ids.includes(id)) ids.push(id);
  });
  return receipts;
}

/** An answer that decided nothing, as when it came second, still leaves its comment on the review. */
export function commentOfIdleAnswer(
  ledger: LedgerReader,
  { key, approvalId, comment }: CommandOf<'approval.decide'>,
): (Draft & { id: string }) | undefined {
  const [approval] = aboutFiles([ledger.get('approval', approvalId) ?? []].flat());
  const body = comment?.trim();
  if (!approval || !body) return undefined;
  const data = { subject: 'run', body, approvalId } as const;
  return { id: `${key.slice(0, 58)}-words`, type: 'comment.added', stream: approval.stream, data };
}

/** `reading`: in the prompt of an agent that is still at work. `unread`: no agent is left to get it. */
export type Arrival = 'arrived' | 'reading' | 'waiting' | 'unread';

/** Nothing where the run's machine does not report it, as an older Waypost does not. */
export function arrivalOf(
  { heardAt, approval, body, seq }: Remark,
  { run, stages, attempts }: { run: Run; stages: readonly Stage[]; attempts: readonly Attempt[] },
): Arrival | undefined {
  if (heardAt) return 'arrived';
  if (approval && !approval.receipts) return undefined;
  if (isFinished(run)) return 'unread';
  if (run.kind === 'session') return 'waiting';
  const isAgents = ({ index }: Stage): boolean => run.plan?.stages[index]?.run === undefined;
  const last = attempts.at(-1);
  const isAtWork = stages.some((stage) => stage.name === last?.stage && isAgents(stage));
  const isQuoted = last?.input?.includes(body.trim().split(/\r|\n/, 1)[0] ?? '');
  const isSentBack = stages.some(
    (stage) => stage.name === last?.stage && !!approval && stage.reworkOf === approval.id,
  );
  if (isAtWork && last?.status === 'running' && last.seq > seq && (isQuoted || isSentBack))
    return 'reading';
  // An answer that is still to come, or a failure, may send the work back.
  const isAhead = (stage: Stage): boolean => {
    const { approval: pauses, backTo } = run.plan?.stages[stage.index] ?? {};
    if (stage.status === 'waiting') return true;
    if (stage.status === 'completed' || stage.status === 'skipped') return false;
    return !!(pauses || backTo) || (isAgents(stage) && stage.status !== 'running');
  };
  return run.status === 'failed' || stages.some(isAhead) ? 'waiting' : 'unread';
}
