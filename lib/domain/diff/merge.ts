// Merges the lines of one file. Text has one character for each byte, so any encoding survives.
import { diffLines, splitLines, type Edit } from './lines';

export type Side = 'ours' | 'theirs';
export type Labels = Record<Side, string>;

type Clash = Record<Side, string[]>;
type Part = string[] | Clash;

/** Git joins two conflicts that have no more than this many lines between them. */
const JOINED_WITHIN = 3;

/**
 * Among repeated lines an insertion or a removal fits in several places. Like git, this takes the
 * last, so that both sides describe the same change alike.
 */
function editsBetween(before: string[], after: string[]): Edit[] {
  const edits = diffLines(before, after);
  for (let index = edits.length - 1; index >= 0; index--) {
    const edit = edits[index] as Edit;
    const next = edits[index + 1];
    const fitsLater = (): boolean =>
      edit.oldStart === edit.oldEnd
        ? after[edit.newStart] === after[edit.newEnd]
        : edit.newStart === edit.newEnd && before[edit.oldStart] === before[edit.oldEnd];
    while (edit.oldEnd < (next?.oldStart ?? before.length) && fitsLater()) {
      edit.oldStart++;
      edit.oldEnd++;
      edit.newStart++;
      edit.newEnd++;
    }
  }
  return edits;
}

/** Lines that both sides agree on are taken out of a conflict. */
function narrow({ ours, theirs }: Clash): Part[] {
  const parts: Part[] = [];
  let at = 0;
  for (const { oldStart, oldEnd, newStart, newEnd } of editsBetween(ours, theirs)) {
    const clash = { ours: ours.slice(oldStart, oldEnd), theirs: theirs.slice(newStart, newEnd) };
    parts.push(ours.slice(at, oldStart), clash);
    at = oldEnd;
  }
  return [...parts, ours.slice(at)];
}

function partsOf(base: string[], lines: Clash): Part[] {
  const edits = (['ours', 'theirs'] as const)
    .flatMap((side) => editsBetween(base, lines[side]).map((edit) => ({ ...edit, side })))
    .sort((a, b) => a.oldStart - b.oldStart);
  const parts: Part[] = [];
  const shift = { ours: 0, theirs: 0 };
  let at = 0;
  for (let index = 0; index < edits.length;) {
    const start = (edits[index] as Edit).oldStart;
    const from = { ours: start + shift.ours, theirs: start + shift.theirs };
    const sides = new Set<Side>();
    let end = start;
    // Edits that only touch are a conflict too, as they are for git.
    for (let edit = edits[index]; edit && edit.oldStart <= end; edit = edits[++index]) {
      end = Math.max(end, edit.oldEnd);
      shift[edit.side] = edit.newEnd - edit.oldEnd;
      sides.add(edit.side);
    }
    const ours = lines.ours.slice(from.ours, end + shift.ours);
    const theirs = lines.theirs.slice(from.theirs, end + shift.theirs);
    parts.push(base.slice(at, start));
    if (sides.size === 1) parts.push(sides.has('ours') ? ours : theirs);
    else for (const part of narrow({ ours, theirs })) parts.push(part);
    at = end;
  }
  return [...parts, base.slice(at)];
}

function joinNear(parts: Part[]): Part[] {
  const joined: Part[] = [];
  let open: Clash | undefined;
  let between: string[] = [];
  for (const part of parts) {
    if (Array.isArray(part)) {
      between = between.concat(part);
      continue;
    }
    if (open && between.length <= JOINED_WITHIN) {
      open.ours = open.ours.concat(between, part.ours);
      open.theirs = open.theirs.concat(between, part.theirs);
    } else joined.push(between, (open = part));
    between = [];
  }
  return [...joined, between];
}

const asBytes = (label: string): string => Buffer.from(label).toString('latin1');

/** `text` with the line ends of `model`, unless either mixes the two kinds. */
export function withLineEndsOf(model: string, text: string): string {
  const isCrlf = (one: string): boolean => one.includes('\r\n') && !/(?<!\r)\n/.test(one);
  const isLf = (one: string): boolean => one.includes('\n') && !one.includes('\r\n');
  if (isCrlf(model) && isLf(text)) return text.replaceAll('\n', '\r\n');
  return isLf(model) && isCrlf(text) ? text.replaceAll('\r\n', '\n') : text;
}

/** With `prefer`, that side's lines stand where the two clash, and nothing is marked. */
export function mergeText(
  texts: Record<Side | 'base', string>,
  { labels, prefer }: { labels: Labels; prefer?: Side },
): { text: string; isClean: boolean } {
  const lines = { ours: splitLines(texts.ours), theirs: splitLines(texts.theirs) };
  const found = partsOf(splitLines(texts.base), lines);
  const lineEnd = lines.ours[0]?.endsWith('\r\n') ? '\r\n' : '\n';
  const whole = (side: string[]): string =>
    side.join('') + (side.at(-1)?.endsWith('\n') === false ? lineEnd : '');
  const write = (part: Part): string => {
    if (Array.isArray(part)) return part.join('');
    if (prefer) return part[prefer].join('');
    const ours = `<<<<<<< ${asBytes(labels.ours)}${lineEnd}${whole(part.ours)}`;
    const theirs = `${whole(part.theirs)}>>>>>>> ${asBytes(labels.theirs)}${lineEnd}`;
    return `${ours}=======${lineEnd}${theirs}`;
  };
  const parts = prefer ? found : joinNear(found);
  return { text: parts.map(write).join(''), isClean: found.every(Array.isArray) };
}
