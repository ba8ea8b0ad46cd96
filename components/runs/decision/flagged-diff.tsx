import type { ReactNode } from 'react';
import type { Approval } from '@/lib/domain/model';
import { reviewConcerns } from '@/lib/server/features/diffs/concerns';
import type { ReviewedDocument } from '../documents/document-card';
import type { RunView } from '../run-view';
import { ReviewDiff } from './review-diff';

/** Some flags, such as refused work, are known only to the review, and their files must show too. */
export async function FlaggedDiff({
  view,
  approval,
  documents,
}: {
  view: RunView;
  approval: Approval;
  documents: ReviewedDocument[];
}): Promise<ReactNode> {
  const { concerns } = await reviewConcerns(view.access.project.id, view, approval);
  const flags = concerns.filter(({ kind }) => kind !== 'inherited');
  const above = {
    checkpointId: approval.checkpointId,
    paths: documents.map(({ artifact }) => artifact.path),
    blobs: documents.flatMap(({ earlier, artifact, startOpen }) =>
      startOpen ? (earlier[0] ?? artifact).blob : [],
    ),
  };
  return (
    <ReviewDiff
      documents={above}
      flagged={flags.flatMap(({ items }) => items.map(({ path }) => path))}
    />
  );
}
