import type { StatusName } from '@/components/ui/status';
import { shortcutsIn, type Shortcut } from '@/lib/domain/approval-rules';
import type { Attempt } from '@/lib/domain/model';
import { isListening, runState } from '@/lib/domain/presence';
import { stageOutcome } from '@/lib/domain/stage-outcome';
import type { RunDetail } from '@/lib/server/features/queries/runs';
import { attemptHref } from './links';
import { roundOf } from './timeline-rounds';

/** An attempt, or a wait for a person. With no `end` it is still going on. */
export interface Bar {
  id: string;
  kind: Attempt['status'] | 'waiting';
  label: string;
  start: number;
  end?: number;
}

export interface TimelineRow {
  name: string;
  status: StatusName;
  attempts: number;
  href?: string;
  bars: Bar[];
  shortcuts: Shortcut[];
}

/** One row for each stage, and one for approvals that belong to none. */
export function timelineRows(
  { run, stages, attempts, approvals }: RunDetail,
  href: string,
): TimelineRow[] {
  const abandoned = run.kind === 'pipeline' ? !isListening(run) : runState(run) === 'idle';
  const silent = run.kind === 'pipeline' ? 'disconnected' : 'idle';
  const stoppedAt = Date.parse(run.endedAt ?? String(run.lastSeenAt ?? run.updatedAt));
  const ended = run.endedAt !== undefined;

  const work = ({ id, seq, status, number, startedAt, endedAt, durationMs }: Attempt): Bar => {
    const round = roundOf(run, { seq });
    const start = Date.parse(startedAt);
    const known = durationMs === undefined ? endedAt && Date.parse(endedAt) : start + durationMs;
    const end = known || (abandoned || ended ? stoppedAt : undefined);
    return {
      id,
      kind: status,
      label: `Attempt ${number}${round ? `, in round ${round.number}` : ''}`,
      start,
      end: end && Math.max(start, end),
    };
  };
  const waits = (belongs: (stage: string | undefined) => boolean): Bar[] =>
    approvals
      .filter(({ stage }) => belongs(stage))
      .map(({ id, at, seq, status, decision }) => {
        const start = Date.parse(at);
        const withdrawnBy = attempts.find((attempt) => attempt.seq > seq)?.startedAt;
        const end = Date.parse(decision?.at ?? withdrawnBy ?? run.endedAt ?? run.updatedAt);
        const label = 'Waiting for a person';
        return {
          id,
          kind: 'waiting',
          label,
          start,
          end: status === 'open' ? undefined : Math.max(start, end),
        };
      });

  const rows = stages.map(({ name, status, lastAttemptId, attempts: count }): TimelineRow => ({
    name,
    status:
      status === 'running' && abandoned && !ended
        ? silent
        : stageOutcome({ name, status, attempts: count }, run, approvals),
    attempts: count,
    shortcuts: shortcutsIn(approvals.filter(({ stage }) => stage === name)),
    href: lastAttemptId && `${attemptHref(href, lastAttemptId)}#stage`,
    bars: [
      ...attempts.filter(({ stage }) => stage === name).map(work),
      ...waits((stage) => stage === name),
    ],
  }));
  const isOfNoStage = (stage?: string): boolean => !stages.some(({ name }) => name === stage);
  const others = waits(isOfNoStage);
  if (others.length === 0) return rows;
  const own = approvals.filter(({ stage }) => isOfNoStage(stage));
  const last = own.findLast(({ status }) => status === 'open') ?? own.at(-1);
  const status = !last || last.status === 'open' ? 'waiting' : last.status;
  const shortcuts = shortcutsIn(own);
  return [...rows, { name: 'Approvals', status, attempts: 0, bars: others, shortcuts }];
}
