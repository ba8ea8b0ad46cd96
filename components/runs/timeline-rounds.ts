import { loopsOf } from '@/lib/domain/going-back';
import { nameOf } from '@/lib/domain/identity';
import type { Attempt, Round, Run } from '@/lib/domain/model';
import { oneLine } from '@/lib/domain/text';
import type { RunDetail } from '@/lib/server/features/queries/runs';
import { attemptHref, entryHref } from './links';

export interface TimelineRound {
  number: number;
  start: number;
  /** Why the work went back, and where to. */
  title: string;
  /** What the reviewer wrote, or the error. */
  words?: string;
  href?: string;
}

export function roundOf({ rounds }: Run, { seq }: Pick<Attempt, 'seq'>): Round | undefined {
  return rounds?.findLast((round) => round.seq < seq);
}

export function causeOf({ plan }: Run, { from, to, by, loop, approvalId }: Round): string {
  if (approvalId) return `${nameOf(by)} requested changes to “${from}”: back to “${to}”`;
  if (!loop) return `“${from}” failed, and ${nameOf(by)} sent it back to “${to}”`;
  const planned = plan?.stages.find(({ name }) => name === from);
  return `“${from}” failed: back to “${to}”, loop ${loop} of ${planned ? loopsOf(planned) : loop}`;
}

export function timelineRounds(detail: RunDetail, href: string): TimelineRound[] {
  const { run, attempts, approvals, comments } = detail;
  return (run.rounds ?? []).map((round) => {
    const { number, at, approvalId, attemptId, commentId } = round;
    const words =
      approvals.find(({ id }) => id === approvalId)?.decision?.comment ??
      comments.find(({ id }) => id === commentId)?.body ??
      attempts.find(({ id }) => id === attemptId)?.error;
    const entry = approvalId ?? commentId;
    return {
      number,
      start: Date.parse(at),
      title: causeOf(run, round),
      words: words && oneLine(words, 200),
      href: entry ? entryHref(href, entry) : attemptId && `${attemptHref(href, attemptId)}#stage`,
    };
  });
}
