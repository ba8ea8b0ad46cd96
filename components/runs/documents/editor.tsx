import { useState, type ReactNode } from 'react';
import { editDocument } from '@/app/[project]/runs/actions';
import { fetchJson } from '@/components/live/fetch-json';
import { Button } from '@/components/ui/button';
import { Question } from '@/components/ui/confirm-dialog';
import { useDraftStore } from '@/components/ui/drafts';
import { Textarea } from '@/components/ui/field';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import { randomKey } from '@/components/ui/random-key';
import { useAction, type Action, type ActionOutcome } from '@/components/ui/use-action';
import { isWaypostError } from '@/lib/domain/errors';
import { nameOf } from '@/lib/domain/identity';
import type { Artifact } from '@/lib/domain/model';
import { usePause } from '../decision/pause';
import { editKey, isChanged, type EditDraft } from './edit-drafts';

const CLASH_MARK = /^(<{7} yours|>{7} theirs)$/m;

/** Starts a draft on this version, or moves one onto it, with the changes of both. */
export function useStartEdit(artifact: Artifact): Action<[]> {
  const { project, pause } = usePause();
  const store = useDraftStore();
  const { id: artifactId, path } = artifact;
  return useAction(async (): Promise<ActionOutcome> => {
    const url = `/api/ui/${project}/artifacts/${artifactId}/text`;
    const found = await fetchJson<{ text: string }>(url).catch((error: unknown) => {
      if (isWaypostError(error)) return error;
      throw error;
    });
    if (!('text' in found)) return { ok: false, error: found };
    const { mergeText } = await import('@/lib/domain/diff/merge');
    const mine = store.get(editKey(pause.id, path)) as EditDraft | undefined;
    const labels = { ours: 'yours', theirs: 'theirs' };
    const { text } = mine
      ? mergeText({ base: mine.base, ours: mine.text, theirs: found.text }, { labels })
      : found;
    const draft = { approvalId: pause.id, path, artifactId, base: found.text, text };
    store.set(editKey(pause.id, path), { ...draft, key: randomKey() } satisfies EditDraft);
    return { ok: true };
  });
}

interface Props {
  draft: EditDraft;
  /** The newest version, which may not be the one that the draft started from. */
  artifact: Artifact;
  /** How many approvals saving would set aside. */
  votes: number;
  autoFocus: boolean;
}

export function Editor({ draft, artifact, votes, autoFocus }: Props): ReactNode {
  const { project, pause } = usePause();
  const store = useDraftStore();
  const { approvalId, path, artifactId, key, text } = draft;
  const write = (value: EditDraft | undefined): void => store.set(editKey(approvalId, path), value);
  const [isAsking, setAsking] = useState(false);
  const merge = useStartEdit(artifact);
  const save = useAction(async (): Promise<ActionOutcome> => {
    if (!isChanged(draft)) return (write(undefined), { ok: true });
    const result = await editDocument(project, { key, approvalId, artifactId, text });
    if (!result.ok) return result;
    // Losing counts as done, so that the page is read again and shows what came first.
    return result.value.ok || result.value.code === 'lost' ? { ok: true } : result.value;
  });
  const hasClash = !pause.outcome && artifact.id !== artifactId;
  const hasMarks = CLASH_MARK.test(text) && !CLASH_MARK.test(draft.base);
  const maySave = !pause.outcome && !hasClash && !hasMarks;

  return (
    <form
      className="flex flex-col gap-2 p-3"
      onSubmit={(event) => {
        event.preventDefault();
        if (maySave && !save.pending) save.run();
      }}
    >
      <Textarea
        autoFocus={autoFocus}
        aria-label={`Text of ${path}`}
        spellCheck={false}
        autoCapitalize="off"
        readOnly={save.pending}
        className="field-sizing-content max-h-[55vh] min-h-48 font-mono"
        value={text}
        onChange={({ target }) => write({ ...draft, text: target.value, key: randomKey() })}
        onKeyDown={({ key: pressed, metaKey, ctrlKey, currentTarget }) => {
          if (pressed === 'Enter' && (metaKey || ctrlKey)) currentTarget.form?.requestSubmit();
        }}
      />
      {pause.outcome && (
        <Notice role="alert" tone="warning" title="Your edit was not saved">
          {pause.outcome} first. Your text stays here until you discard it.
        </Notice>
      )}
      {hasClash && (
        <Notice
          role="alert"
          tone="warning"
          title={`${nameOf(artifact.by)} edited ${path} while you were editing it`}
          action={
            <Button size="sm" pending={merge.pending} onClick={() => merge.run()}>
              Merge with mine
            </Button>
          }
        >
          That edit is shown above. Yours is not saved yet.
        </Notice>
      )}
      {hasMarks && (
        <Notice role="alert" tone="warning" title="You both changed the same lines">
          They stand between <code>{'<<<<<<<'}</code> and <code>{'>>>>>>>'}</code>. Keep what you
          want, and remove the marks.
        </Notice>
      )}
      <ErrorNotice error={merge.error ?? save.error} />
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p className="flex-1 basis-56 text-xs text-muted">
          {maySave && 'Once approved, the next stage gets exactly this text.'}
          {maySave && votes > 0 && ' Saving starts the count of approvals again.'}
        </p>
        <div className="flex gap-2">
          <Button size="sm" onClick={() => (isChanged(draft) ? setAsking(true) : write(undefined))}>
            {isChanged(draft) ? 'Discard' : 'Cancel'}
          </Button>
          <Button
            size="sm"
            type="submit"
            variant="primary"
            disabled={!maySave}
            pending={save.pending}
          >
            Save edit
          </Button>
        </div>
      </div>
      {isAsking && (
        <Question
          danger
          title={`Discard your edit of ${path}?`}
          confirmLabel="Discard edit"
          onClose={() => setAsking(false)}
          action={async () => (write(undefined), { ok: true })}
        >
          What you typed is not kept anywhere else.
        </Question>
      )}
    </form>
  );
}
