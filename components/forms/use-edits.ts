import { useParams } from 'next/navigation';
import { useLayoutEffect, useRef, useState, useSyncExternalStore, type RefObject } from 'react';
import { useDraftStore } from '@/components/ui/drafts';
import { sendingKey } from '@/components/ui/use-once';
import { fieldsOf, isSame, type Value } from './fields';

/** The fields that a person has changed: what each held when they began, and what it holds now. */
export type Edits = Record<string, { was: Value; is: Value }>;

export interface FormName {
  /** Which form this is. `e2e/form-table.ts` needs a row for it. */
  name: string;
  /** The id of what it changes, where a project has several. */
  about?: string;
}

/** A field that someone else has changed since this person began to. */
export interface Clash {
  name: string;
  label: string;
  theirs: string;
}

export function useDraftKey({ name, about = '' }: FormName): string {
  const { project = '' } = useParams<{ project?: string }>();
  return `form ${name} ${project} ${about}`;
}

function useStoredEdits(key: string): Edits | undefined {
  const store = useDraftStore();
  const read = (): Edits | undefined => store.get(key) as Edits | undefined;
  return useSyncExternalStore(store.subscribe, read, () => undefined);
}

/** For a form that is shown on demand, and should be there while it has a draft. */
export function useHasDraft(form: FormName): boolean {
  return useStoredEdits(useDraftKey(form)) !== undefined;
}

interface FormEdits {
  isEdited: boolean;
  clashes: Clash[];
  /** Takes what was typed into the draft, and returns the draft. */
  capture: () => Edits;
  discard: () => void;
  resolve: (name: string, keep: 'mine' | 'theirs') => void;
  /** Forgets what the server now has, but not what was typed while that was on its way. */
  settle: (sent: Edits) => void;
}

/**
 * Keeps a form's fields at the person's draft where they have one, and otherwise at what is stored.
 * A form that `adds` changes nothing that is stored, so it has no clashes.
 */
export function useEdits(
  form: RefObject<HTMLFormElement | null>,
  { key, adds, isSaving }: { key: string; adds: boolean; isSaving: boolean },
): FormEdits {
  const store = useDraftStore();
  const isEdited = useStoredEdits(key) !== undefined;
  const [clashes, setClashes] = useState<Clash[]>([]);
  const shown = useRef<Record<string, Value>>({});

  /** The same words, typed anew, are a new request. */
  function discard(): void {
    store.set(key, undefined);
    store.set(sendingKey(key), undefined);
  }

  function change(work: (edits: Edits) => void): Edits {
    const before = (store.get(key) as Edits | undefined) ?? {};
    const edits = { ...before };
    work(edits);
    if (JSON.stringify(edits) !== JSON.stringify(before)) {
      if (Object.keys(edits).length > 0) store.set(key, edits);
      else discard();
    }
    return edits;
  }

  const capture = (): Edits =>
    change((edits) => {
      for (const [name, { value, saved }] of fieldsOf(form.current)) {
        const last = shown.current[name] ?? saved;
        if (!isSame(value, last)) edits[name] = { was: edits[name]?.was ?? last, is: value };
        if (isSame(edits[name]?.is, saved)) delete edits[name];
        shown.current[name] = value;
      }
    });

  // Any render may bring new defaults. The first also finds what was typed before the scripts came.
  // eslint-disable-next-line react-hooks/exhaustive-deps
  useLayoutEffect(() => {
    // Until the page has been read again, the defaults are those from before the save.
    if (isSaving && !adds) return;
    const edits = capture();
    const found: Clash[] = [];
    for (const [name, field] of fieldsOf(form.current)) {
      const edit = edits[name];
      field.value = edit?.is ?? field.saved;
      shown.current[name] = field.value;
      if (edit && !adds && !isSame(edit.was, field.saved)) {
        found.push({ name, label: field.label, theirs: field.savedWords });
      }
    }
    if (JSON.stringify(found) !== JSON.stringify(clashes)) setClashes(found);
  });

  return {
    isEdited,
    clashes,
    capture,
    discard,
    resolve: (name, keep) =>
      change((edits) => {
        const field = new Map(fieldsOf(form.current)).get(name);
        if (field && keep === 'mine') edits[name] = { was: field.saved, is: field.value };
        else delete edits[name];
      }),
    settle: (sent) =>
      change((edits) => {
        for (const [name, { is }] of Object.entries(sent)) {
          const now = edits[name]?.is;
          if (!now || isSame(now, is)) delete edits[name];
          else edits[name] = { was: is, is: now };
        }
      }),
  };
}
