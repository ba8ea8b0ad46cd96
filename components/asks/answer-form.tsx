'use client';

import clsx from 'clsx';
import { Ban, Check, X } from 'lucide-react';
import { use, useId, useState, type ComponentProps, type ReactNode } from 'react';
import { answerAsk } from '@/app/[project]/approvals/actions';
import { AsTyped } from '@/components/ui/as-typed';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { useDraftField, useDrafts, useDraftStore } from '@/components/ui/drafts';
import { GrowingTextarea } from '@/components/ui/field';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import { useAction, type ActionOutcome } from '@/components/ui/use-action';
import { useKeys } from '@/components/ui/use-keys';
import { useNow } from '@/components/ui/use-now';
import type { Approval, Choice } from '@/lib/domain/model';
import { SettledContext } from './ask-area';
import { QuestionField, type Asked } from './question-field';

const draftsOf = (askId: string): string => `ask ${askId} `;

interface Props {
  project: string;
  ask: Pick<Approval, 'id' | 'kind'>;
  /** Empty for a call, which takes a yes or a no. */
  asked: Asked[];
  /** Why this person's yes would not count. They may still refuse. */
  obstacle?: string;
  cannotStop?: string;
  isAlone: boolean;
  children?: ReactNode;
}

export function AnswerForm(props: Props): ReactNode {
  const { project, ask, asked, obstacle, cannotStop, isAlone, children } = props;
  const obstacleId = useId();
  const store = useDraftStore();
  const keyOf = useKeys();
  const isHydrated = useNow() !== undefined;
  const isSettled = use(SettledContext);
  const [picked, setPicked] = useState<Record<number, string[]>>({});
  const [sending, setSending] = useState<Choice>();
  const isCall = asked.length === 0;
  const draftKey = (index: number): string => draftsOf(ask.id) + index;
  const reason = useDraftField<HTMLTextAreaElement>(draftKey(0));

  async function send(choice: Choice): Promise<ActionOutcome> {
    const typed = Array.from({ length: asked.length || 1 }, (_, index) => {
      return store.get(draftKey(index)) as string | undefined;
    });
    const isYes = choice === 'approve';
    const words = typed.map((text, index) =>
      [isYes && picked[index]?.join(', '), text?.trim()].filter(Boolean).join('\n'),
    );
    const said =
      isYes && ask.kind === 'prompt' && !isCall
        ? { answers: words }
        : { comment: words.filter(Boolean).join('\n') || undefined };
    const key = keyOf(JSON.stringify([choice, said]));
    const result = await answerAsk(project, { key, approvalId: ask.id, choice, ...said });
    if (!result.ok) return result;
    if (result.value.ok && result.value.event)
      typed.forEach((text, index) => store.clear(draftKey(index), text));
    if (!result.value.ok && result.value.code !== 'lost') return result.value;
    // The page is read again, and its top then says whose answer stands.
    if (isAlone) window.scrollTo({ top: 0 });
    return { ok: true };
  }
  const { run, pending, error } = useAction(send);

  const answer = (choice: Choice): ComponentProps<typeof Button> => ({
    pending: pending && sending === choice,
    disabled: !isHydrated || !isSettled || (choice === 'approve' && obstacle !== undefined),
    className: 'max-sm:h-12! max-sm:flex-1 max-sm:text-base',
    onClick({ detail: clicks }) {
      // The second half of a double tap was aimed at whatever stood here before.
      if (pending || clicks > 1) return;
      setSending(choice);
      run(choice);
    },
  });

  return (
    <>
      {asked.map((each, index) => (
        <QuestionField
          key={index}
          {...each}
          draftKey={draftKey(index)}
          picked={picked[index] ?? []}
          onPick={(choices) => setPicked((all) => ({ ...all, [index]: choices }))}
        />
      ))}
      {children}
      <div
        className={clsx(
          'flex flex-col gap-2 border-t bg-subtle px-4 py-3',
          isAlone && 'sticky bottom-0 z-20 pb-[max(0.75rem,env(safe-area-inset-bottom))]',
        )}
      >
        <ErrorNotice error={error} />
        {obstacle && (
          <p id={obstacleId} className="text-xs text-muted">
            {obstacle}
          </p>
        )}
        <div className="flex flex-wrap items-end gap-2">
          {isCall && (
            <GrowingTextarea
              {...reason}
              aria-label="Reason"
              placeholder="A reason for the agent (optional)"
              className="basis-64"
            />
          )}
          <div className="ml-auto flex gap-2 max-sm:w-full">
            {!cannotStop && (
              <ConfirmDialog
                trigger={
                  <>
                    <Ban className="max-sm:hidden" /> Abort
                  </>
                }
                triggerProps={{ variant: 'ghost', className: 'max-sm:h-12!' }}
                title="Abort the run?"
                confirmLabel="Abort run"
                action={() => send('abort')}
              >
                {isCall && 'This call is refused. '}The agent is stopped, and the run cannot be
                resumed. Its checkpoints and logs are kept.
              </ConfirmDialog>
            )}
            <Button {...answer('request_changes')}>
              <X /> {isCall ? 'Refuse' : 'Decline'}
            </Button>
            <Button
              variant="primary"
              aria-describedby={obstacle && obstacleId}
              {...answer('approve')}
            >
              <Check /> {isCall ? 'Allow' : 'Answer'}
            </Button>
          </div>
        </div>
        {cannotStop && (
          <p className="text-xs text-muted">It cannot be stopped from here. {cannotStop}</p>
        )}
      </div>
    </>
  );
}

/** What the reader had typed when someone else answered. */
export function UnsentAnswer({ askId }: { askId: string }): ReactNode {
  const texts = useDrafts<string>(draftsOf(askId));
  return (
    texts.length > 0 && (
      <Notice title="Your words were not part of this answer">
        <AsTyped>{texts.join('\n')}</AsTyped>
      </Notice>
    )
  );
}
