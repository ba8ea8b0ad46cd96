'use client';

import clsx from 'clsx';
import { ChevronRight, Pencil } from 'lucide-react';
import { Suspense, useEffect, useMemo, useState, type ReactNode } from 'react';
import { ReviewContext, type Review } from '@/components/diff/review';
import { Button } from '@/components/ui/button';
import { useDraftStore } from '@/components/ui/drafts';
import { Fold } from '@/components/ui/fold';
import { lazyPart } from '@/components/ui/lazy-part';
import { Link } from '@/components/ui/link';
import { ErrorNotice } from '@/components/ui/notice';
import { Skeleton } from '@/components/ui/skeleton';
import { Time } from '@/components/ui/time';
import { nameOf } from '@/lib/domain/identity';
import type { Artifact } from '@/lib/domain/model';
import { ArtifactPreview, usePreview } from '../artifacts/artifact-preview';
import { usePause } from '../decision/pause';
import { artifactHref, changesHref, runHref } from '../links';
import { EditDiff } from './edit-diff';
import { editKey, useEditDrafts } from './edit-drafts';
import { Editor, useStartEdit } from './editor';

const DocumentText = lazyPart(async () => (await import('./document-text')).DocumentText);

/** A longer one scrolls in its place, so that the diff below stays within reach. */
const LONG_BYTES = 20_000;
const VIEWS = ['Rendered', 'Source'];

export interface ReviewedDocument {
  artifact: Artifact;
  /** What this pause's edits replaced, oldest first. */
  earlier: Artifact[];
  startOpen: boolean;
  mayEdit: boolean;
}

function Text({ artifact, isRendered }: { artifact: Artifact; isRendered: boolean }): ReactNode {
  const { project } = usePause();
  const preview = usePreview({ project, artifact }).data;
  const text = useMemo(() => {
    if (preview?.kind === 'markdown') return preview.text;
    if (preview?.kind !== 'code') return preview?.kind === 'empty' ? '' : undefined;
    return preview.lines.map((tokens) => tokens.map((token) => token.text).join('')).join('\n');
  }, [preview]);
  if (text === undefined) return <ArtifactPreview project={project} artifact={artifact} />;
  const isLong = artifact.bytes > LONG_BYTES;
  return (
    <Suspense fallback={<Skeleton label="Loading the document" />}>
      <div
        tabIndex={isLong ? 0 : undefined}
        className={clsx(isLong && 'max-h-[70vh] overflow-y-auto')}
      >
        <DocumentText artifact={artifact} text={text} isRendered={isRendered && !!text.trim()} />
      </div>
      {preview && 'cut' in preview && preview.cut && (
        <p className="border-t px-3 py-2 text-xs text-muted">
          This is only the beginning. Download the file for the rest.
        </p>
      )}
    </Suspense>
  );
}

interface Props extends ReviewedDocument {
  checkpointId: string;
  votes: number;
}

/** A plan or other document under review: read it, comment on its lines, or correct it. */
export function DocumentCard(props: Props): ReactNode {
  const { artifact, earlier, startOpen, mayEdit, checkpointId: to, votes } = props;
  const { project, runId, pause } = usePause();
  const { path } = artifact;
  const store = useDraftStore();
  const versions = [...earlier, artifact];
  const [kept] = useEditDrafts(pause.id, path);
  // The page's own records say that it is saved, so a lost reply changes nothing.
  const isSaved = !!kept && !!pause.editIds?.includes(kept.key);
  useEffect(() => {
    if (isSaved) store.set(editKey(pause.id, path), undefined);
  }, [isSaved, store, pause.id, path]);
  const draft = isSaved ? undefined : kept;
  const start = useStartEdit(artifact);
  const [wasStarted, setStarted] = useState(false);
  // A choice holds until the next edit, which must be seen.
  const [choice, setChoice] = useState<{ open: boolean; id: string }>();
  const isOpen = !!draft || (choice?.id === artifact.id ? choice.open : startOpen);
  const isMarkdown = /\.(md|markdown)$/i.test(path);
  const [view, setView] = useState(VIEWS[0]);

  const approvalId = pause.outcome ? undefined : pause.id;
  const review = useMemo<Review>(() => {
    const href = changesHref(runHref(project, runId), to);
    return { project, runId, to, approvalId, href, mayComment: false, select: () => undefined };
  }, [project, runId, to, approvalId]);

  return (
    <section
      role="group"
      aria-label={`Document ${path}`}
      className="overflow-clip rounded-md border"
    >
      <div
        className={clsx('flex flex-wrap items-center gap-x-2 bg-subtle pr-2', isOpen && 'border-b')}
      >
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setChoice({ open: !isOpen, id: artifact.id })}
          className="flex min-h-10 min-w-0 flex-1 basis-20 items-center gap-2 pl-2 text-left -outline-offset-2"
        >
          <ChevronRight className={clsx('size-3.5 shrink-0 text-muted', isOpen && 'rotate-90')} />
          <span className="font-medium wrap-anywhere">{path}</span>
        </button>
        {isOpen && isMarkdown && !draft && (
          <div role="group" aria-label="View" className="segments my-1">
            {VIEWS.map((label) => (
              <button
                key={label}
                type="button"
                aria-pressed={label === view}
                onClick={() => setView(label)}
                className={clsx('segment', label === view && 'segment-current')}
              >
                {label}
              </button>
            ))}
          </div>
        )}
        {mayEdit && !pause.outcome && !draft && (
          <Button
            size="sm"
            pending={start.pending}
            onClick={() => {
              setStarted(true);
              start.run();
            }}
          >
            <Pencil /> Edit
          </Button>
        )}
      </div>
      <ErrorNotice error={start.error} className="m-2" />
      {isOpen && (
        <>
          {earlier.map((before, index) => {
            const after = versions[index + 1] ?? artifact;
            const summary = (
              <span id={`edit-${after.id}`} className="scroll-mt-24">
                <b className="font-medium">{nameOf(after.by)}</b> edited this{' '}
                <Time at={after.at} className="text-muted" />
              </span>
            );
            return (
              <div key={after.id} className="border-b">
                <Fold startOpen={after === artifact} summary={summary} className="px-2">
                  <EditDiff {...{ project, before, after }} />
                </Fold>
              </div>
            );
          })}
          {draft ? (
            <Editor {...{ draft, artifact, votes }} autoFocus={wasStarted} />
          ) : (
            <ReviewContext value={review}>
              <Text artifact={artifact} isRendered={isMarkdown && view === VIEWS[0]} />
              <p className="border-t px-3 py-1.5 text-xs">
                <Link href={artifactHref(runHref(project, runId), artifact.id)} className="link">
                  Open or download
                </Link>
              </p>
            </ReviewContext>
          )}
        </>
      )}
    </section>
  );
}
