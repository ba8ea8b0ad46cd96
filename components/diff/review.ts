import { createContext, use } from 'react';
import type { Range } from '@/lib/domain/review';
import type { ChangedFile, DiffSummary, LineComment } from '@/lib/server/features/diffs/types';
import type { Position, Target } from './target';

/** What every file of one diff shares. */
export interface Review {
  project: string;
  runId: string;
  from?: string;
  to: string;
  approvalId?: string;
  mayComment: boolean;
  /** The page that links to a file or a line lead to. */
  href: string;
  select: (target: Target & { path: string }) => void;
}

export const ReviewContext = createContext<Review | undefined>(undefined);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error('This belongs inside a CheckpointDiff.');
  return review;
}

/** The documents that a review shows above its diff, with the comments that were made on them. */
export interface DocumentsAbove {
  checkpointId: string;
  paths: string[];
  /** The contents that are open there, so that the diff need not show them again. */
  blobs: string[];
}

export function isOnDocument(
  documents: Omit<DocumentsAbove, 'blobs'> | undefined,
  { anchor, artifactId }: Pick<LineComment, 'anchor' | 'artifactId'>,
): boolean {
  return (
    !!artifactId &&
    anchor.checkpointId === documents?.checkpointId &&
    documents.paths.includes(anchor.path)
  );
}

export type PlacedComment = LineComment & { position: Position };

export interface Placement {
  byPath: Map<string, PlacedComment[]>;
  /** Comments on the newer checkpoint whose lines this comparison does not show. */
  elsewhere: LineComment[];
}

/** Whether it was written on the very line that this diff has at its position. */
export function isOnDiff(
  { from, to }: Range,
  {
    anchor,
    fromCheckpointId,
    artifactId,
  }: Pick<LineComment, 'anchor' | 'fromCheckpointId' | 'artifactId'>,
): boolean {
  if (artifactId) return false;
  return anchor.checkpointId === to && (anchor.side === 'new' || fromCheckpointId === from);
}

export function hasLines({ contentChanged, before, after }: ChangedFile): boolean {
  return contentChanged && !before?.withheld && !after?.withheld;
}

/** What was said in the last review stands on the old side of the diff since that review. */
export function placeComments(
  { from, to, files }: Pick<DiffSummary, 'from' | 'to' | 'files'>,
  comments: LineComment[],
): Placement {
  const placement: Placement = { byPath: new Map(), elsewhere: [] };
  for (const comment of comments) {
    const { checkpointId, path, side, line } = comment.anchor;
    const isCurrent = comment.blob ? checkpointId === to : isOnDiff({ from, to }, comment);
    const isEarlier = checkpointId === from && side === 'new';
    const file = files.find((each) =>
      isCurrent ? each.path === path : isEarlier && (each.oldPath ?? each.path) === path,
    );
    const isSameText =
      !comment.blob || comment.blob === file?.[isCurrent ? 'after' : 'before']?.blob;
    if (file && hasLines(file) && isSameText) {
      const placed = { ...comment, position: { side: isCurrent ? side : 'old', line } } as const;
      placement.byPath.set(file.path, [...(placement.byPath.get(file.path) ?? []), placed]);
    } else if (checkpointId === to || checkpointId === from) {
      placement.elsewhere.push(comment);
    }
  }
  return placement;
}

/** `words` are in lower case. */
export function isNamed({ path, oldPath = '' }: ChangedFile, words: string): boolean {
  return `${path}\n${oldPath}`.toLowerCase().includes(words);
}
