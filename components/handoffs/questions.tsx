import type { ReactNode } from 'react';
import { PageText } from '@/components/ui/page-text';
import { Card } from '@/components/ui/card';
import { Status } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { countUnanswered, standingAnswers } from '@/lib/domain/handoff/answers';
import { nameOf } from '@/lib/domain/identity';
import type { Handoff } from '@/lib/domain/model';
import { AnswerForm } from './handoff-forms';
import { Beside } from './handoff-text';

interface QuestionsProps {
  project: string;
  handoff: Handoff;
  beside?: string;
  /** Who is reading, if they may answer. */
  userId?: string;
}

export function Questions({ project, handoff, beside, userId }: QuestionsProps): ReactNode {
  const { id, questions } = handoff;
  if (questions.length === 0) return null;
  const answers = standingAnswers(handoff);
  const open = countUnanswered(handoff);
  const progress = (
    <span role="status" className="flex text-xs">
      <Status
        status={open > 0 ? 'waiting' : 'done'}
        label={`${questions.length - open} of ${questions.length} answered`}
      />
    </span>
  );
  return (
    <Card flush title="Open questions" aria-label="Open questions" actions={progress}>
      <Beside text={beside} />
      <ol className="divide-y">
        {questions.map((question, index) => {
          const given = answers[index] ?? [];
          return (
            <li key={index} id={`q${index + 1}`} className="flex items-baseline gap-3 p-4">
              <span className="font-mono text-xs text-muted">Q{index + 1}</span>
              <div className="flex min-w-0 flex-1 flex-col gap-2">
                <PageText>{question}</PageText>
                {given.map(({ by, at, answer }, place) => (
                  <div key={place} className="rounded-md bg-subtle px-3 py-2">
                    <p className="text-xs text-muted">
                      {nameOf(by)} answered <Time at={at} />
                    </p>
                    <PageText>{answer}</PageText>
                  </div>
                ))}
                {userId && (
                  <AnswerForm
                    project={project}
                    handoffId={id}
                    question={index}
                    isAnswered={given.length > 0}
                    answer={given.find((one) => one.userId === userId)?.answer}
                  />
                )}
              </div>
            </li>
          );
        })}
      </ol>
    </Card>
  );
}
