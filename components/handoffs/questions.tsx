import type { ReactNode } from 'react';
import { AsTyped } from '@/components/ui/as-typed';
import { Card } from '@/components/ui/card';
import { Status } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { countUnanswered, latestAnswers } from '@/lib/domain/handoff/answers';
import { nameOf } from '@/lib/domain/identity';
import type { Handoff } from '@/lib/domain/model';
import { AnswerForm } from './handoff-forms';

interface QuestionsProps {
  project: string;
  handoff: Handoff;
  mayWrite: boolean;
}

export function Questions({ project, handoff, mayWrite }: QuestionsProps): ReactNode {
  const { id, questions } = handoff;
  if (questions.length === 0) return null;
  const answers = latestAnswers(handoff);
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
      <ol className="divide-y">
        {questions.map((question, index) => {
          const given = answers[index];
          return (
            <li key={index} id={`q${index + 1}`} className="flex items-baseline gap-3 p-4">
              <span className="font-mono text-xs text-muted">Q{index + 1}</span>
              <div className="flex min-w-0 flex-1 flex-col gap-2">
                <AsTyped>{question}</AsTyped>
                {given && (
                  <div className="rounded-md bg-subtle px-3 py-2">
                    <p className="text-xs text-muted">
                      {nameOf(given.by)} answered <Time at={given.at} />
                    </p>
                    <AsTyped>{given.answer}</AsTyped>
                  </div>
                )}
                {mayWrite && (
                  <AnswerForm
                    project={project}
                    handoffId={id}
                    question={index}
                    answer={given?.answer}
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
