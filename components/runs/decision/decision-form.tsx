'use client';

import { Ban, Check, Undo2 } from 'lucide-react';
import {
  useEffect,
  useEffectEvent,
  useId,
  useState,
  type ComponentProps,
  type ReactNode,
} from 'react';
import { decideApproval } from '@/app/[project]/runs/actions';
import {
  hasWords,
  useLineComments,
  useLineDraftActions,
  useLineDrafts,
} from '@/components/diff/line-drafts';
import { Button } from '@/components/ui/button';
import { useDraftField, useDraftStore } from '@/components/ui/drafts';
import { GrowingTextarea } from '@/components/ui/field';
import { ErrorNotice } from '@/components/ui/notice';
import { useAction, type ActionOutcome } from '@/components/ui/use-action';
import { useKeys } from '@/components/ui/use-keys';
import type { WaysBack } from '@/lib/domain/going-back';
import type { Choice } from '@/lib/domain/model';
import { plural } from '@/lib/domain/text';
import { isChanged, useEditDrafts } from '../documents/edit-drafts';
import { Answered } from './answered';
import { ConfirmAnswer, type Doubt } from './confirm-answer';
import { commentKey, usePause } from './pause';
import { useSight } from './review-scope';
import { StagePicker, useStageChoice } from './stage-picker';
import { useUnreadEdit, type EditMade } from './unread-edit';

interface DecisionFormProps {
  /** Why this person may not approve. They may still send the work back or stop it. */
  obstacle: string | undefined;
  ways: WaysBack | undefined;
  edits: EditMade[];
}

export function DecisionForm(props: DecisionFormProps): ReactNode {
  const { ways, obstacle, edits } = props;
  const { project, runId, pause, hold, release } = usePause();
  const obstacleId = useId();
  const store = useDraftStore();
  const field = useDraftField<HTMLTextAreaElement>(commentKey(pause.id));
  const drafts = useLineDrafts(runId).filter(hasWords);
  const lines = useLineDraftActions(project, runId);
  const comments = useLineComments(project, runId);
  const { loading, whyUnseen } = useSight(project);
  const [sending, setSending] = useState<Choice>();
  const [doubt, setDoubt] = useState<Doubt>();
  const [lost, setLost] = useState<string>();
  /** The comment of an answer that came second, which the server has kept. */
  const [kept, setKept] = useState('');
  const unsaved = useEditDrafts(pause.id).find(isChanged);
  const unreadEdit = useUnreadEdit(edits);
  const isOver = pause.outcome !== undefined || lost !== undefined;
  // A draft that has come back counts as work in the panel, though nothing was touched.
  const hasDraft = field.value !== '' || drafts.length > 0 || unsaved !== undefined;
  const onDraft = useEffectEvent(hold);
  useEffect(() => {
    if (hasDraft) onDraft();
  }, [hasDraft]);
  const keyOf = useKeys();
  const back = useStageChoice(pause.id, ways);

  /** With one, a request for changes needs no words of its own. It may have only just been added. */
  async function hasLineComments(): Promise<boolean> {
    if (drafts.length > 0) return true;
    const { data } = field.value.trim() ? comments : await comments.refetch();
    return !!data?.comments.some(({ approvalId }) => approvalId === pause.id);
  }

  async function send(choice: Choice): Promise<ActionOutcome> {
    const pointsToDiff = choice === 'request_changes' && (await hasLineComments());
    const comment =
      field.value.trim() || (pointsToDiff ? 'See the comments on the diff.' : undefined);
    if (choice === 'request_changes' && !comment) {
      field.ref.current?.focus();
      return {
        ok: false,
        message: 'Say what should change.',
        hint: 'The agent gets your words when it tries again.',
      };
    }
    // They go first, since the runner reads them as soon as it hears of the answer.
    const added = await lines.send(isOver ? [] : drafts, pause.id);
    if (!added.ok) return added;
    const backTo = choice === 'request_changes' ? back?.stage : undefined;
    const seenEdit = (unreadEdit ? undefined : edits.at(-1))?.artifactId;
    const key = keyOf(`${choice} ${backTo} ${seenEdit} ${comment}`);
    const result = await decideApproval(project, {
      key,
      approvalId: pause.id,
      choice,
      backTo,
      seenEdit,
      comment,
    });
    if (!result.ok) return result;
    const verdict = result.value;
    if (!verdict.ok && verdict.code !== 'lost') return verdict;
    // The server keeps the comment even of an answer that decided nothing.
    store.clear(commentKey(pause.id), field.value);
    if (verdict.ok) release();
    else {
      setLost(verdict.message);
      setKept(field.value.trim());
    }
    return { ok: true };
  }
  const { run, pending, error } = useAction(send);

  const answer = (choice: Choice): ComponentProps<typeof Button> => ({
    pending: pending && sending === choice,
    disabled:
      isOver ||
      (choice !== 'abort' && !!unsaved) ||
      (choice === 'approve' && (loading || !!unreadEdit || obstacle !== undefined)),
    onClick({ detail: clicks }) {
      // The second half of a double click was aimed at whatever stood here before.
      if (pending || clicks > 1) return;
      const unseen = whyUnseen();
      // A key press counts no clicks. It may be text that was meant for a field.
      const isUnsure = choice === 'approve' && (clicks === 0 || unseen !== undefined);
      if (isUnsure || choice === 'abort' || drafts.length > 0) {
        return setDoubt({ choice, unseen: choice === 'approve' ? unseen : undefined });
      }
      setSending(choice);
      run(choice);
    },
  });

  return (
    <div className="flex flex-col gap-2">
      <Answered lost={lost} isKept={!!kept} text={field.value} />
      {!isOver && unreadEdit}
      <ErrorNotice error={isOver ? undefined : error} />
      <div className="flex flex-wrap items-end gap-2">
        <GrowingTextarea
          {...field}
          {...(kept && !field.value && { value: kept, readOnly: true })}
          aria-label="Comment"
          data-shortcut="c"
          placeholder="Comment, or say what should change"
          className="basis-64"
        />
        <div className="flex gap-2 max-sm:w-full max-sm:*:flex-auto">
          <Button
            variant="primary"
            data-shortcut="a"
            aria-describedby={obstacle && !isOver ? obstacleId : undefined}
            {...answer('approve')}
          >
            <Check /> Approve
          </Button>
          <Button {...answer('request_changes')}>
            <Undo2 className="max-sm:hidden" /> Request changes
          </Button>
          <Button {...answer('abort')}>
            <Ban className="max-sm:hidden" /> Abort
          </Button>
        </div>
      </div>
      {!isOver && (
        <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1 text-xs text-muted empty:hidden">
          {back && <StagePicker choice={back} label="Changes go back to stage" />}
          {unsaved && (
            <p>Your edit of {unsaved.path} is not saved. Save or discard it, then answer.</p>
          )}
          {drafts.length > 0 && <p>{plural(drafts.length, 'unsent line comment')}</p>}
          {obstacle && (
            <p id={obstacleId} className="sm:ml-auto">
              {obstacle}
            </p>
          )}
        </div>
      )}
      {doubt && <ConfirmAnswer {...{ doubt, drafts, send }} onClose={() => setDoubt(undefined)} />}
    </div>
  );
}
