'use client';

import { useMemo, type ReactNode } from 'react';
import { FileBody } from '@/components/diff/file-body';
import { ReviewContext, type Review } from '@/components/diff/review';
import type { Artifact } from '@/lib/domain/model';
import type { ChangedFile, Side } from '@/lib/server/features/diffs/types';
import { artifactHref, runHref } from '../links';
import '@/components/diff/diff.css';

interface Props {
  project: string;
  before: Artifact;
  after: Artifact;
}

function sideOf({ blob, bytes }: Artifact): Side {
  return { type: 'file', mode: 0o644, bytes, blob: bytes > 0 ? blob : undefined };
}

/** What differs between two versions of an artifact. */
export function EditDiff({ project, before, after }: Props): ReactNode {
  const { id, stream: runId, path, blob: version } = after;
  const review = useMemo<Review>(() => {
    const href = artifactHref(runHref(project, runId), id);
    return { project, runId, to: id, mayComment: false, href, select: () => undefined };
  }, [project, runId, id]);
  const file: ChangedFile = {
    ...{ path, version, before: sideOf(before), after: sideOf(after) },
    ...{ status: 'modified', contentChanged: true, generated: false },
  };
  return (
    <ReviewContext value={review}>
      <FileBody file={file} layout="unified" comments={[]} />
    </ReviewContext>
  );
}
