'use client';

import { Hand, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useRef, useState, type ReactNode } from 'react';
import {
  answerQuestion,
  commentOnHandoff,
  deleteHandoff,
  pickUpHandoff,
} from '@/app/[project]/handoffs/actions';
import { TextForm } from '@/components/forms/text-form';
import { useHasDraft } from '@/components/forms/use-edits';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { ErrorNotice } from '@/components/ui/notice';
import { useAction } from '@/components/ui/use-action';

export interface HandoffTarget {
  project: string;
  handoffId: string;
}

interface AnswerProps extends HandoffTarget {
  /** Counts from 0. */
  question: number;
  /** Someone has answered, so the box waits behind a button. */
  isAnswered: boolean;
  /** The reader's own answer. */
  answer?: string;
}

export function AnswerForm({
  project,
  handoffId,
  question,
  isAnswered,
  answer,
}: AnswerProps): ReactNode {
  const form = { name: 'handoff.answer', about: `${handoffId} ${question}` };
  const [editing, setEditing] = useState(false);
  // A teammate's answer that arrives meanwhile must not take the box away.
  const hasDraft = useHasDraft(form);
  const place = useRef<HTMLDivElement>(null);
  const close = (): void => {
    setEditing(false);
    place.current?.focus();
  };
  return (
    <div ref={place} tabIndex={-1} className="outline-none">
      {!isAnswered || editing || hasDraft ? (
        <TextForm
          label={`Answer to question ${question + 1}`}
          submitLabel="Answer"
          {...form}
          field={{
            placeholder: 'The next agent reads this in its brief',
            autoFocus: editing,
            defaultValue: editing ? answer : '',
          }}
          action={answerQuestion.bind(null, project)}
          input={(text) => ({ handoffId, question, answer: text })}
          onDone={close}
          onCancel={isAnswered ? close : undefined}
        />
      ) : (
        <Button size="sm" onClick={() => setEditing(true)}>
          {answer === undefined ? 'Add your own' : 'Change yours'}
          <span className="sr-only"> for Q{question + 1}</span>
        </Button>
      )}
    </div>
  );
}

export function HandoffCommentForm({ project, handoffId }: HandoffTarget): ReactNode {
  return (
    <TextForm
      label="Write a comment"
      submitLabel="Comment"
      name="handoff.comment"
      about={handoffId}
      field={{ placeholder: 'For the author and the next agent', 'data-shortcut': 'c' }}
      className="p-4"
      action={commentOnHandoff.bind(null, project)}
      input={(body) => ({ handoffId, body })}
    />
  );
}

export function PickUp({ project, handoffId }: HandoffTarget): ReactNode {
  const { run, pending, error } = useAction(pickUpHandoff);
  return (
    <>
      <Button variant="primary" pending={pending} onClick={() => run(project, { handoffId })}>
        <Hand /> Pick up
      </Button>
      <ErrorNotice error={error} />
    </>
  );
}

export function DeleteHandoff({ project, handoffId }: HandoffTarget): ReactNode {
  const router = useRouter();
  return (
    <ConfirmDialog
      trigger={<Trash2 />}
      triggerProps={{ variant: 'ghost', size: 'icon', 'aria-label': 'Delete the handoff' }}
      title="Delete this handoff?"
      confirmLabel="Delete"
      action={deleteHandoff.bind(null, project, { handoffId })}
      onDone={() => router.replace(`/${project}/handoffs`)}
    >
      Its answers and comments go with it, for everyone, and this cannot be undone. Its file in the
      repository stays.
    </ConfirmDialog>
  );
}
