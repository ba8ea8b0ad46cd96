import type { Attempt, Run, Checkpoint } from '@/lib/domain/model';
import {
  arrivedCount,
  describeArrived,
  describeMoves,
  ownChangesOf,
} from '@/lib/domain/own-changes';
import type { Activity } from '@/lib/domain/presence';
import type { StageOutcome } from '@/lib/domain/stage-outcome';
import { oneLine } from '@/lib/domain/text';
import { ACTIVITY_WORDS, changeCountWords } from '@/lib/domain/turn-story';
import type { Colours } from '../terminal';

type Status = Run['status'] | StageOutcome | Attempt['status'] | Activity;

const LOOKS: Record<Status, [icon: string, colour: keyof Colours]> = {
  pending: ['○', 'dim'],
  running: ['▶', 'cyan'],
  waiting: ['⏸', 'yellow'],
  paused: ['⏸', 'yellow'],
  interrupted: ['⏸', 'yellow'],
  completed: ['✔', 'green'],
  not_approved: ['■', 'dim'],
  not_run: ['○', 'dim'],
  skipped: ['–', 'dim'],
  failed: ['✖', 'red'],
  timed_out: ['✖', 'red'],
  aborted: ['■', 'dim'],
  working: ['▶', 'cyan'],
  needs_you: ['⏸', 'yellow'],
  idle: ['○', 'dim'],
  lost: ['✖', 'red'],
  ended: ['■', 'dim'],
};

const PAUSES: Record<NonNullable<Run['pauseReason']>, string> = {
  approval: 'needs approval',
  no_answer: 'no answer',
  interrupted: 'interrupted',
};

/** A session that has been quiet for this long shows as idle. */
const IDLE_MS = 30 * 60_000;

export function icon(status: Status, paint: Colours): string {
  const [sign, colour] = LOOKS[status];
  return paint[colour](sign);
}

/** A table cell: an icon and a word, never colour alone. */
export function statusCell(
  status: Status,
  paint: Colours,
  word: string = status.replace('_', ' '),
): { text: string; colour: Colours['dim'] } {
  const [sign, colour] = LOOKS[status];
  return { text: `${sign} ${word}`, colour: paint[colour] };
}

type Shown = Pick<Run, 'status' | 'pauseReason' | 'kind' | 'updatedAt'> & { activity?: Activity };

/** A conversation that is open goes by what its agent is doing. */
export function shownStatus({ status, activity }: Shown): Status {
  return (status === 'running' && activity) || status;
}

export function runStatusWords(run: Shown): string {
  const { status, pauseReason, kind, updatedAt, activity } = run;
  if (status === 'running' && activity) return `running (${ACTIVITY_WORDS[activity]})`;
  if (status === 'paused')
    return `paused (${pauseReason ? PAUSES[pauseReason] : 'ready to resume'})`;
  const isIdle = kind === 'session' && Date.now() - Date.parse(updatedAt) > IDLE_MS;
  return status === 'running' && isIdle ? 'running (idle)' : status;
}

/** Such as `7 files +212 −40 · Pulled`. Empty when nothing happened. */
export function changeWords(saved: Pick<Checkpoint, 'snapshot' | 'git'> = {}): string {
  const arrived = arrivedCount(saved);
  const parts = [
    changeCountWords(ownChangesOf(saved)),
    oneLine(describeMoves(saved.git), 200),
    arrived && describeArrived(arrived),
  ];
  return parts.filter(Boolean).join(' · ');
}
