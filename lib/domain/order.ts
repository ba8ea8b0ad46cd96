// The one order of notes, comments and decisions: on pages, in the terminal and in a brief.
import type { Approval, Checkpoint, Comment } from './model';

export interface Place {
  stream: string;
  /** Where it arrived in its stream. */
  seq: number;
  at: string;
  /** Written on a laptop, which may have been offline for a while. */
  mayBeLate?: boolean;
}

/** A greater lead is a wrong clock, which must not keep one note the latest for good. */
const LONGEST_DELAY_MS = 30 * 86_400_000;

/** Whether something stands before what arrived ahead of it. Between streams only times compare. */
export function goesBefore(late: Place, arrived: Place): boolean {
  const lead = Date.parse(arrived.at) - Date.parse(late.at);
  if (late.stream !== arrived.stream) return lead > 0;
  return late.mayBeLate === true && lead > 0 && lead < LONGEST_DELAY_MS;
}

/** Oldest first: as they arrived, except that what came late stands where it was written. */
export function inOrder<T>(items: readonly T[], placeOf: (item: T) => Place): T[] {
  const arrivals = items.map((item) => ({ item, place: placeOf(item) }));
  const ordered: typeof arrivals = [];
  for (const next of arrivals.sort((a, b) => a.place.seq - b.place.seq)) {
    const after = ordered.findLastIndex(({ place }) => !goesBefore(next.place, place));
    ordered.splice(after + 1, 0, next);
  }
  return ordered.map(({ item }) => item);
}

/** Of a run's checkpoints only notes may move: the others follow from each other, whatever the clock. */
export function placeOfRecord(record: Comment | Checkpoint): Place {
  const { stream, seq, at } = record;
  const mayBeLate = 'via' in record ? record.via === 'terminal' : record.kind === 'note';
  return { stream, seq, at, mayBeLate };
}

/** A review stands where it was decided, after the comments that led there. */
export function placeOfReview({ stream, seq, at, decision }: Approval): Place {
  return { stream, seq: decision?.seq ?? seq, at: decision?.at ?? at };
}

export function oldestFirst<T extends Comment | Checkpoint>(records: readonly T[]): T[] {
  return inOrder(records, placeOfRecord);
}
