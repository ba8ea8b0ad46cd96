// What the diff's routes answer. Components import these as types only.
import type { LineCounts } from '@/lib/domain/diff/lines';
import type { ChangedPath, Comment } from '@/lib/domain/model';
import type { Arrival } from '@/lib/domain/remarks';

export interface Side {
  type: 'file' | 'symlink' | 'folder';
  mode: number;
  bytes: number;
  blob?: string;
  /** Why the content stayed on its machine. */
  withheld?: string;
  /** `blob` is a copy with the file's secrets masked, for reading only. */
  masked?: true;
}

/** Lines are counted for text files, as long as that is cheap. */
export interface ChangedFile extends ChangedPath, Partial<LineCounts> {
  before?: Side;
  after?: Side;
  /** False when only the name or the permissions changed. */
  contentChanged: boolean;
  generated: boolean;
  /** The run's machine says that it only came with commits. A `flagged` one is never folded away. */
  arrived?: 'plain' | 'flagged';
  /** Differs whenever the newer side does, even if its content is not on the server. */
  version: string;
  /** What its diff shows at first, so that the page can leave room for it. */
  shown?: { lines: number; folds: number };
}

export interface Changes {
  files: ChangedFile[];
  /** There are more than these. */
  truncated: boolean;
  /** The folders' listings that were compared. */
  listings: string[];
}

export interface LineComment extends Pick<
  Comment,
  'id' | 'body' | 'by' | 'at' | 'authorId' | 'editedAt' | 'approvalId'
> {
  anchor: NonNullable<Comment['anchor']>;
  /** The checkpoint that the old side showed, and the line's text at the time. */
  fromCheckpointId?: string;
  quote?: string;
  /** Set if it was written on a document, whose lines need not be the checkpoint's. */
  artifactId?: string;
  blob?: string;
  arrival?: Arrival;
  isWithAgent?: boolean;
}

export interface DiffSummary extends Omit<Changes, 'listings'> {
  /** The run's own lines as its machine counted them, where one save made the whole change. */
  recorded?: Partial<LineCounts>;
  /** `waiting` until both file lists have reached the server. */
  state: 'ready' | 'waiting';
  from?: string;
  to: string;
  /** What the newer snapshot left out. */
  skipped: { path: string; reason: string }[];
}

export interface DiffComments {
  comments: LineComment[];
  mayComment: boolean;
}

/** The reader's marks in one diff. `changed` means that they viewed another version. */
export type ViewedFiles = { path: string; mark: 'viewed' | 'changed' }[];

export interface Span {
  text: string;
  color?: string;
  /** A word that differs from the line which this one replaces, or is replaced by. */
  changed?: boolean;
}

/** An unchanged line has both numbers, a removed one only `old`, an added one only `new`. */
export interface Line {
  old?: number;
  new?: number;
  spans: Span[];
  /** Unchanged and far from any change, so folded away until someone asks. */
  far?: boolean;
  noNewline?: boolean;
}

export type FileLines =
  | { kind: 'text'; lines: Line[]; newLength: number; oldLength: number }
  | { kind: 'binary' | 'too_large' | 'unavailable' };
