'use client';

import { useEffect, useMemo, useState, type ReactNode } from 'react';
import { changesHref, runHref } from '@/components/runs/links';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import { Skeleton } from '@/components/ui/skeleton';
import { DiffView } from './diff-view';
import { useLineComments } from './line-drafts';
import { isOnDocument, ReviewContext, type DocumentsAbove, type Review } from './review';
import { hashOf, parseHash, type Target } from './target';
import { useSummary } from './use-summary';
import { useViewed } from './use-viewed';
import './diff.css';

interface Props {
  /** The project's slug. */
  project: string;
  runId: string;
  /** By default, the run's snapshot before `toCheckpointId`. */
  fromCheckpointId?: string;
  toCheckpointId: string;
  /** Comments then belong to this review. */
  approvalId?: string;
  /** The diff is the page, so the address follows the file or line that is chosen. */
  fullPage?: boolean;
  /** The paths that the review's flags name, which are never folded away. */
  flagged?: string[];
  /** Files that are not the run's own work. Never for a review, which must show all. */
  leftOut?: string[];
  documents?: DocumentsAbove;
}

function useTarget(fullPage: boolean): [Target | undefined, Review['select']] {
  const [target, setTarget] = useState<Target>();
  useEffect(() => {
    if (!fullPage) return;
    const read = (): void => setTarget(parseHash(location.hash));
    read();
    addEventListener('hashchange', read);
    return () => removeEventListener('hashchange', read);
  }, [fullPage]);
  const select = useMemo<Review['select']>(
    () => (chosen) => {
      setTarget(chosen);
      if (fullPage) history.replaceState(null, '', hashOf(chosen.path, chosen.position));
    },
    [fullPage],
  );
  return [target, select];
}

function Diff(props: Props): ReactNode {
  const {
    project,
    runId,
    fromCheckpointId,
    toCheckpointId: to,
    approvalId,
    fullPage = false,
    leftOut,
    documents,
  } = props;
  const range = { from: fromCheckpointId, to };
  const { data: whole, error } = useSummary(project, range);
  const summary = useMemo(() => {
    if (!whole || !leftOut) return whole;
    const paths = new Set(leftOut);
    return { ...whole, files: whole.files.filter(({ path }) => !paths.has(path)) };
  }, [whole, leftOut]);
  const viewed = useViewed(project, runId, range, summary?.state === 'ready');
  const said = useLineComments(project, runId);
  const comments = useMemo(
    () => (said.data?.comments ?? []).filter((comment) => !isOnDocument(documents, comment)),
    [said.data, documents],
  );
  const [target, select] = useTarget(fullPage);

  const from = summary?.from;
  const mayComment = said.data?.mayComment ?? false;
  const review = useMemo<Review>(() => {
    const href = changesHref(runHref(project, runId), to, from);
    return { project, runId, from, to, approvalId, mayComment, href, select };
  }, [project, runId, from, to, approvalId, mayComment, select]);

  if (!summary && error) return <ErrorNotice error={error} />;
  if (!summary || said.isPending || (summary.state === 'ready' && viewed.isPending))
    return <Skeleton rows={5} label="Loading the diff" />;
  if (summary.state === 'waiting') {
    return (
      <Notice tone="warning" role="status" title="The files have not reached the server yet">
        The diff shows here as soon as they do. If it does not, run <code>waypost sync</code> on the
        run’s machine.
      </Notice>
    );
  }
  return (
    <ReviewContext value={review}>
      <ErrorNotice error={said.error ?? viewed.error} />
      <DiffView
        summary={summary}
        comments={comments}
        documents={documents}
        viewed={viewed}
        target={target}
        fullPage={fullPage}
        flagged={props.flagged}
      />
    </ReviewContext>
  );
}

/** What changed between two checkpoints, with line comments. It fetches its own data. */
export function CheckpointDiff(props: Props): ReactNode {
  return <Diff key={`${props.fromCheckpointId} ${props.toCheckpointId}`} {...props} />;
}
