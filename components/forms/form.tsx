'use client';

import { clsx } from 'clsx';
import { Check } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { createContext, use, useEffect, useRef, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorNotice } from '@/components/ui/notice';
import { useAction } from '@/components/ui/use-action';
import { useNow } from '@/components/ui/use-now';
import { useOnce } from '@/components/ui/use-once';
import type { Action, ActionResult } from '@/lib/server/http/auth/action';
import { ClashNotice } from './clash-notice';
import { useDraftKey, useEdits, type Edits, type FormName } from './use-edits';

export interface FormProps<I, T> extends FormName {
  /** A server action, bound to its project if it takes one. */
  action: Action<I, T>;
  /**
   * Makes the action's input, which is otherwise the fields' texts by name. `seen` is the form
   * without this person's edits, for `changesOf` on the server.
   */
  input?: (data: FormData, seen: FormData) => NoInfer<I>;
  submitLabel: ReactNode;
  /** Shown beside the button after a success, until the next edit. */
  doneLabel?: string;
  /** It adds something, and is emptied for the next. */
  adds?: boolean;
  /** It only asks the server something, so what was typed stays. */
  asks?: boolean;
  /** The button stands beside the field, or as wide as the form, or under a box of text. */
  layout?: 'inline' | 'wide' | 'box';
  /** Its button is not the page's main one. */
  quiet?: boolean;
  /** What it does cannot be undone. */
  destroys?: boolean;
  className?: string;
  onDone?: (value: T) => void;
  /** Adds a Cancel button, which also discards the draft. */
  onCancel?: () => void;
  /** Named fields, with what is stored as their defaults. Mark a secret's with `data-secret`. */
  children?: ReactNode;
}

/** An action that redirects rejects its promise, while the router is already on its way. */
function unlessRedirect<T>(error: unknown): ActionResult<T> {
  if (!String((error as { digest?: unknown }).digest).startsWith('NEXT_REDIRECT')) throw error;
  return { ok: true, value: undefined as T };
}

function withoutEdits(form: HTMLFormElement, edits: Edits): FormData {
  const seen = new FormData(form);
  for (const [name, { was }] of Object.entries(edits)) {
    seen.delete(name);
    for (const value of was) seen.append(name, value);
  }
  return seen;
}

const TypedContext = createContext<FormData | undefined>(undefined);

/** What the form around holds, for a remark that follows the typing. */
export function useTyped(): FormData | undefined {
  return use(TypedContext);
}

/** Keeps its draft, shows where someone else changed the same field, and is safe to send twice. */
export function Form<I, T>(props: FormProps<I, T>): ReactNode {
  const { name, action, input, submitLabel, doneLabel, adds = false, layout, onCancel } = props;
  const router = useRouter();
  const form = useRef<HTMLFormElement>(null);
  const [state, setState] = useState<'sent' | 'done'>();
  // A secret's field is in no draft.
  const [isTouched, setTouched] = useState(false);
  const [typed, setTyped] = useState<FormData>();
  const isHydrated = useNow() !== undefined;
  const key = useDraftKey(props);
  const once = useOnce(key);

  const { run, pending, error } = useAction(async (element: HTMLFormElement) => {
    const sent = edits.capture();
    const data = new FormData(element);
    const given = input ? input(data, withoutEdits(element, sent)) : Object.fromEntries(data);
    const result = await once((id) => action(given as I, id).catch(unlessRedirect<T>));
    if (result.ok) {
      if (!props.asks) edits.settle(sent);
      if (adds) element.querySelectorAll<HTMLInputElement>('[type=password]').forEach(empty);
      setState('done');
      props.onDone?.(result.value);
    } else if (result.error.code === 'conflict' && !adds) {
      // What the other person saved arrives as the fields' defaults.
      router.refresh();
    }
    return result;
  });
  const edits = useEdits(form, { key, adds, isSaving: pending });
  const { clashes, isEdited } = edits;

  useEffect(() => {
    const now = new FormData(form.current ?? undefined);
    if (!typed || JSON.stringify([...now]) !== JSON.stringify([...typed])) setTyped(now);
  }, [edits, typed]);
  // In a tall dialog the error may be out of sight.
  useEffect(() => {
    if (error) form.current?.lastElementChild?.scrollIntoView({ block: 'nearest' });
  }, [error, clashes]);

  const button = (
    <Button
      type="submit"
      variant={props.destroys ? 'danger' : props.quiet ? 'secondary' : 'primary'}
      className={layout === 'wide' ? 'w-full' : undefined}
      pending={pending}
      disabled={!isHydrated || clashes.length > 0}
    >
      {submitLabel}
    </Button>
  );
  const cancel = (): void => {
    edits.discard();
    setState(undefined);
    onCancel?.();
  };
  const isCompact = layout === 'inline' || layout === 'box';
  const isUnsaved = isEdited && !pending && !layout;
  const isDone = state === 'done' && !isEdited;
  const problems = (
    <>
      {clashes.map((clash) => (
        <ClashNotice
          key={clash.name}
          clash={clash}
          onKeep={(whose) => {
            edits.resolve(clash.name, whose);
            setState(undefined);
          }}
        />
      ))}
      <ErrorNotice error={state === 'sent' && clashes.length === 0 ? error : undefined} />
    </>
  );
  return (
    <form
      ref={form}
      method="post"
      data-form={name}
      data-edited={isEdited || isTouched || undefined}
      className={clsx('flex flex-col', isCompact ? 'gap-2' : 'gap-4', props.className)}
      onChange={() => {
        edits.capture();
        setTouched(true);
        if (state === 'done') setState(undefined);
      }}
      onKeyDown={({ key: pressed, metaKey, ctrlKey, target, currentTarget }) => {
        const isInBox = target instanceof HTMLTextAreaElement;
        if (isInBox && pressed === 'Enter' && (metaKey || ctrlKey)) currentTarget.requestSubmit();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        if (pending || clashes.length > 0) return;
        setState('sent');
        run(event.currentTarget);
      }}
    >
      {layout === 'inline' ? (
        <>
          <div className="flex items-end gap-2">
            {props.children}
            {button}
          </div>
          {problems}
        </>
      ) : (
        <>
          <TypedContext value={typed}>{props.children}</TypedContext>
          {problems}
          <div
            className={clsx('flex items-center gap-2', (onCancel || isCompact) && 'justify-end')}
          >
            {onCancel && isUnsaved && <span className="mr-auto text-muted">Not saved yet</span>}
            {onCancel && <Button onClick={cancel}>Cancel</Button>}
            {button}
            {doneLabel && isUnsaved && (
              <Button variant="ghost" onClick={cancel}>
                Discard changes
              </Button>
            )}
            {doneLabel && (
              <span role="status" className="flex items-center gap-1 text-success">
                {isDone && <Check className="size-3.5 shrink-0" />}
                {isDone && doneLabel}
              </span>
            )}
          </div>
        </>
      )}
    </form>
  );
}

function empty(field: HTMLInputElement): void {
  field.value = '';
}
