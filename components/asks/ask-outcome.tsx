import type { ReactNode } from 'react';
import { AsTyped } from '@/components/ui/as-typed';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { shortcutOf } from '@/lib/domain/approval-rules';
import { askOutcome } from '@/lib/domain/ask-words';
import { LATE_YES_MS } from '@/lib/domain/asks';
import type { Approval, Run } from '@/lib/domain/model';
import { isOpen } from '@/lib/domain/run-state';
import { Until } from './until';

interface Props {
  ask: Approval;
  run: Run;
}

const MINUTES = LATE_YES_MS / 60_000;

/** What became of it on the agent's side. Of an abort, the run's own notice tells. */
export function Arrival({ ask, run }: Props): ReactNode {
  const { kind, status, decision, heardAt, timedOutAt, withdrawn } = ask;
  if (status === 'open') {
    if (!timedOutAt) return null;
    return kind === 'guard'
      ? `Nobody answered in time, so the call was refused and has not run. A yes now lets the agent make this same call once within ${MINUTES} minutes.`
      : 'Nobody answered in time, and the agent was told so. You can still answer.';
  }
  if (!decision) return withdrawn ?? 'The agent no longer waits for this.';
  if (decision.choice === 'abort' || run.source) return null;
  if (heardAt) {
    return (
      <>
        Reached the agent at <Time at={heardAt} format="time" />.
      </>
    );
  }
  if (!isOpen(run)) return 'The run ended before this reached the agent.';
  if (kind !== 'guard' || status !== 'approved') return 'It has not reached the agent yet.';
  const end = Date.parse(decision.at) + LATE_YES_MS;
  return (
    <Until end={end} isOver={end < Date.now()} after="The agent did not use this yes in time.">
      It has not reached the agent yet.
      {timedOutAt && (
        <>
          {' '}
          It covers this same call once, until <Time at={end} format="time" />.
        </>
      )}
    </Until>
  );
}

/** What the person said: their reason, their answer, or one answer to each question. */
export function AnswerWords({ ask: { decision, questions } }: Pick<Props, 'ask'>): ReactNode {
  const answers = decision?.answers?.map((answer, index) =>
    questions && questions.length > 1 ? `${questions[index]?.question} ${answer}` : answer,
  );
  const text = [...(answers ?? []), decision?.comment].filter(Boolean).join('\n');
  return text && <AsTyped className="my-1 border-l-2 border-line-strong pl-2.5">{text}</AsTyped>;
}

/** Nothing while the agent simply waits. */
export function AskOutcome({ ask, run }: Props): ReactNode {
  const { status, timedOutAt } = ask;
  if (status === 'open' && !timedOutAt) return null;
  const isDoubtful = status === 'open' || shortcutOf(ask);
  const tone = isDoubtful ? 'warning' : status === 'approved' ? 'success' : 'neutral';
  return (
    <Notice role="status" tone={tone} title={askOutcome(ask)}>
      <AnswerWords ask={ask} />
      <p>
        <Arrival ask={ask} run={run} />
      </p>
    </Notice>
  );
}
