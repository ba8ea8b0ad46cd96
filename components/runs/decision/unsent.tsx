// What a reviewer typed for a pause that was answered without it.
import { useState, type ReactNode } from 'react';
import { commentOnRun } from '@/app/[project]/runs/actions';
import { CommentForm } from '@/components/diff/comments';
import { placeOf, useLineDrafts } from '@/components/diff/line-drafts';
import { Button } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { useDraftField, useDraftStore } from '@/components/ui/drafts';
import { Field, Textarea } from '@/components/ui/field';
import { ErrorNotice } from '@/components/ui/notice';
import { useAction } from '@/components/ui/use-action';
import { useKeys } from '@/components/ui/use-keys';
import { editKey, isChanged, useEditDrafts } from '../documents/edit-drafts';
import { commentKey, type HeldPause, type Pause } from './pause';

type Props = Pick<HeldPause, 'project' | 'runId' | 'pause'>;

export function AddAsNote({ project, runId, pause, text }: Props & { text: string }): ReactNode {
  const store = useDraftStore();
  const keyOf = useKeys();
  const { run, pending, error } = useAction(async () => {
    const result = await commentOnRun(project, {
      key: keyOf(text),
      runId,
      body: text,
      approvalId: pause.id,
    });
    if (result.ok) store.clear(commentKey(pause.id), text);
    return result;
  });
  return (
    <>
      <Button size="sm" disabled={!text.trim()} pending={pending} onClick={() => run()}>
        Add as a note
      </Button>
      <ErrorNotice error={error} className="order-last w-full" />
    </>
  );
}

export function UnsentComment({ current, ...props }: Props & { current?: Pause }): ReactNode {
  const store = useDraftStore();
  const key = commentKey(props.pause.id);
  const field = useDraftField<HTMLTextAreaElement>(key);
  const [hasFocus, setHasFocus] = useState(false);
  if (!field.value && !hasFocus) return null;
  const moveTo = ({ id }: Pause): void => {
    const texts = [store.get(commentKey(id)), field.value];
    store.set(commentKey(id), texts.filter(Boolean).join('\n\n'));
    store.set(key, undefined);
  };
  return (
    <div className="flex flex-col gap-2 rounded-lg border bg-surface p-3">
      <Field
        label={`Your unsent comment on ${props.pause.name}`}
        hint={`${props.pause.outcome}. As a note, it still goes to the next agent.`}
      >
        <Textarea
          rows={2}
          {...field}
          onFocus={() => setHasFocus(true)}
          onBlur={() => setHasFocus(false)}
        />
      </Field>
      <div className="flex flex-wrap justify-end gap-2">
        <Button size="sm" onClick={() => store.set(key, undefined)}>
          Discard
        </Button>
        <AddAsNote {...props} text={field.value} />
        {current && (
          <Button size="sm" onClick={() => moveTo(current)}>
            Use in this review
          </Button>
        )}
      </div>
    </div>
  );
}

export function UnsavedEdits({ pause }: Pick<Props, 'pause'>): ReactNode {
  const store = useDraftStore();
  return useEditDrafts(pause.id)
    .filter((draft) => isChanged(draft) && !pause.editIds?.includes(draft.key))
    .map(({ path, text }) => (
      <div key={path} className="flex flex-col gap-2 rounded-lg border bg-surface p-3">
        <Field label={`Your unsaved edit of ${path}`} hint={`${pause.outcome} without it.`}>
          <Textarea readOnly rows={6} className="font-mono" value={text} />
        </Field>
        <div className="flex items-center justify-end gap-2">
          <CopyButton text={text} label="Copy your text" />
          <Button size="sm" onClick={() => store.set(editKey(pause.id, path), undefined)}>
            Discard
          </Button>
        </div>
      </div>
    ));
}

export function UnsentLineComments({
  past,
  ...run
}: Omit<Props, 'pause'> & { past: Pause[] }): ReactNode {
  return useLineDrafts(run.runId)
    .filter(({ approvalId }) => past.some(({ id }) => id === approvalId))
    .map((draft) => <CommentForm key={placeOf(draft)} {...run} draft={draft} withPlace />);
}
