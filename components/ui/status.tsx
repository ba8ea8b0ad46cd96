import clsx from 'clsx';
import {
  Ban,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleMinus,
  CirclePause,
  CircleX,
  Clock,
  Eye,
  Hand,
  Moon,
  Undo2,
  Unplug,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { TONE_FILL, TONE_TEXT, type Tone } from './badge';

type Look = readonly [icon: LucideIcon, tone: Tone, word: string];

/** Every status of a run, conversation, stage, attempt, gate, approval, task or lesson. */
const LOOKS = {
  running: [CircleDot, 'accent', 'Running'],
  paused: [CirclePause, 'warning', 'Paused'],
  completed: [CircleCheck, 'success', 'Completed'],
  failed: [CircleX, 'danger', 'Failed'],
  aborted: [Ban, 'neutral', 'Aborted'],
  needs_approval: [CirclePause, 'warning', 'Needs approval'],
  no_answer: [Clock, 'warning', 'No answer'],
  disconnected: [Unplug, 'warning', 'Disconnected'],
  idle: [Moon, 'neutral', 'Idle'],
  working: [CircleDot, 'accent', 'Working'],
  needs_you: [Hand, 'warning', 'Needs you'],
  lost: [Unplug, 'warning', 'Lost'],
  ended: [CircleCheck, 'neutral', 'Ended'],
  pending: [CircleDashed, 'neutral', 'Pending'],
  waiting: [CirclePause, 'warning', 'Waiting'],
  not_approved: [Ban, 'neutral', 'Not approved'],
  not_run: [CircleDashed, 'neutral', 'Not run'],
  skipped: [CircleMinus, 'neutral', 'Skipped'],
  timed_out: [Clock, 'danger', 'Timed out'],
  interrupted: [CircleMinus, 'warning', 'Interrupted'],
  pass: [CircleCheck, 'success', 'Passed'],
  fail: [CircleX, 'danger', 'Failed'],
  open: [CirclePause, 'warning', 'Open'],
  approved: [CircleCheck, 'success', 'Approved'],
  changes_requested: [Undo2, 'warning', 'Changes requested'],
  cancelled: [CircleMinus, 'neutral', 'Withdrawn'],
  backlog: [CircleDashed, 'neutral', 'Backlog'],
  todo: [Circle, 'neutral', 'To do'],
  in_progress: [CircleDot, 'accent', 'In progress'],
  blocked: [Ban, 'danger', 'Blocked'],
  in_review: [Eye, 'warning', 'In review'],
  done: [CircleCheck, 'success', 'Done'],
  canceled: [CircleMinus, 'neutral', 'Canceled'],
  proposed: [CircleDashed, 'warning', 'Proposed'],
  accepted: [CircleCheck, 'success', 'Accepted'],
  rejected: [CircleX, 'neutral', 'Rejected'],
} as const satisfies Record<string, Look>;

export type StatusName = keyof typeof LOOKS;

export function statusWord(status: StatusName): string {
  return LOOKS[status][2];
}

/** For a place where the word stands close by. */
export function StatusIcon({ status }: { status: StatusName }): ReactNode {
  const [Icon, tone] = LOOKS[status];
  return <Icon className={clsx('size-3.5 shrink-0', TONE_TEXT[tone])} strokeWidth={2.25} />;
}

interface StatusProps {
  status: StatusName;
  /** Replaces the usual word. */
  label?: string;
  /** On a tinted background, for the one status that a page is about. */
  pill?: boolean;
  className?: string;
}

/** An icon and a word, never colour alone. */
export function Status({ status, label, pill = false, className }: StatusProps): ReactNode {
  const [, tone, word] = LOOKS[status];
  return (
    <span
      className={clsx(
        'inline-flex shrink-0 items-center gap-1.5 whitespace-nowrap',
        pill && ['h-6 rounded-full px-2.5 text-xs font-medium', TONE_FILL[tone], TONE_TEXT[tone]],
        className,
      )}
    >
      <StatusIcon status={status} />
      {label ?? word}
    </span>
  );
}
