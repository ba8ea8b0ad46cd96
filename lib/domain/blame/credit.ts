// Which run wrote each line. A run is credited only if a line that it added still stands, and the
// commit that git names for that line carries the run's work.
import { carried, isTelling, linesOf, type Piece } from '../diff/carried';
import type { Edit } from '../diff/lines';
import type { ApprovedDiff, Passage, RunStory, Writing } from '../model/blame';
import { isWorded, type PresentFile } from './passages';

export type Change = Pick<Passage, 'removed' | 'added'>[];

export interface LineCommit {
  id: string;
  /** When it was committed. */
  seconds: number;
}

/** What git knows of the file. Each answer may take a process, so few are asked for. */
export interface Past {
  /** Nothing for a line that is not committed. */
  commitOf(line: number): LineCommit | undefined;
  /** What commits did to the file, newest first. */
  changes(): Promise<(LineCommit & { change: Change })[]>;
  /** The file's lines in these commits, or nothing if the clone lacks one. */
  linesIn(commits: string[]): Promise<Set<string> | undefined>;
  /** Whether this clone can tell that the commit is someone else's, and no copy of the run's. */
  isForeignTo(run: RunStory, commit: LineCommit): Promise<boolean>;
}

export interface Credit {
  run: RunStory;
  writing: Writing;
}

interface Claim extends Credit {
  passages: Passage[];
  lines: number[];
}

const secondsOf = (time: string): number => Math.floor(Date.parse(time) / 1000);

function pieceOf(change: Change, name: string): Piece {
  const edits: Edit[] = [];
  for (const { removed, added } of change) {
    const { oldEnd: oldStart = 0, newEnd: newStart = 0 } = edits.at(-1) ?? {};
    const ends = { oldEnd: oldStart + removed.length, newEnd: newStart + added.length };
    edits.push({ oldStart, newStart, ...ends });
  }
  const before = change.flatMap(({ removed }) => removed);
  const after = change.flatMap(({ added }) => added);
  return { path: '', result: name, isNew: false, ...linesOf({ before, after, edits }) };
}

/** The lines on one side of a change that are not on the other, and so were not only moved. */
function only(side: 'added' | 'removed', change: Change): string[] {
  const other = new Set(change.flatMap((part) => part[side === 'added' ? 'removed' : 'added']));
  return change.flatMap((part) => part[side]).filter((line) => !other.has(line));
}

class Judge {
  private readonly pieces = new Map<string, Piece>();
  /** For each line's text, the claims that took it out, oldest first. */
  private readonly removers = new Map<string, Claim[]>();

  constructor(
    private readonly file: PresentFile,
    private readonly past: Past,
    /** Oldest first. */
    private readonly claims: Claim[],
  ) {
    for (const claim of claims) {
      const { writing, passages, lines } = claim;
      const wasUndone =
        writing.isOwn && lines.length === 0 && passages.some(({ added }) => added.some(isWorded));
      for (const line of wasUndone ? [] : new Set(only('removed', passages)))
        this.removers.set(line, [...(this.removers.get(line) ?? []), claim]);
    }
  }

  /** Those of the claim's lines that are the run's. */
  async upheld(claim: Claim): Promise<number[]> {
    const { file, past } = this;
    const verdicts = new Map<string | undefined, Set<string> | undefined>();
    const upheld: number[] = [];
    for (const line of claim.lines) {
      const commit = past.commitOf(line);
      if (!verdicts.has(commit?.id)) verdicts.set(commit?.id, await this.copiesIn(commit, claim));
      const copies = verdicts.get(commit?.id);
      if (!copies) continue;
      const text = file.lines[line] ?? '';
      const gone = file.isDistinct(text) ? this.goneAt(claim, text) : undefined;
      const cameBack = gone !== undefined && (!commit || commit.seconds >= gone);
      if (!cameBack && !(copies.has(text) && file.isDistinct(text))) upheld.push(line);
    }
    // A bracket goes with the lines that it came with.
    const hasWords = (lines: number[]): boolean =>
      lines.some((line) => isWorded(file.lines[line] ?? ''));
    return hasWords(upheld) || !hasWords(claim.lines) ? upheld : [];
  }

  /** When the line was first seen to go from the same files afterwards, if it was. */
  private goneAt(claim: Claim, line: string): number | undefined {
    const remover = this.removers
      .get(line)
      ?.find(
        (later) =>
          later.run.owner === claim.run.owner &&
          later.writing.branch === claim.writing.branch &&
          this.claims.indexOf(later) > this.claims.indexOf(claim),
      );
    return remover && secondsOf(remover.writing.to);
  }

  private piece(name: string, change: () => Change): Piece {
    const piece = this.pieces.get(name) ?? pieceOf(change(), name);
    this.pieces.set(name, piece);
    return piece;
  }

  /**
   * Nothing if the commit does not carry the claim's work. Otherwise the lines that an earlier commit
   * has brought in already, so that in this one they are someone's copy.
   */
  private async copiesIn(
    commit: LineCommit | undefined,
    claim: Claim,
  ): Promise<Set<string> | undefined> {
    const { file, past } = this;
    const { run, writing, passages } = claim;
    if (commit && run.commits.includes(commit.id)) return new Set();
    if (commit && commit.seconds < secondsOf(writing.to)) return undefined;
    if (commit && (await past.isForeignTo(run, commit))) return undefined;
    const log = await past.changes();
    const at = commit ? log.findIndex(({ id }) => id === commit.id) : -1;
    if (commit && at === -1) return undefined;
    const earlier = log
      .slice(at + 1)
      .filter(({ id, seconds }) => seconds >= secondsOf(writing.to) || run.commits.includes(id));
    const uncommitted = (): Change => [
      { removed: [], added: file.lines.filter((_, line) => !past.commitOf(line)) },
    ];
    const carrier = this.piece(commit?.id ?? '', () => log[at]?.change ?? uncommitted());
    const lasting = passages.map(({ removed, added }) => ({
      removed,
      added: added.filter((line) => !isWorded(line) || this.goneAt(claim, line) === undefined),
    }));
    const work = pieceOf(lasting, 'work');
    const before = earlier.map(({ id, change }) => this.piece(id, () => change));
    const isCarried =
      carried([carrier], [work], before).length > 0 ||
      // Lines too short to tell by are known by their neighbours, which is how they were found.
      !isTelling(work);
    return isCarried ? new Set(earlier.flatMap(({ change }) => only('added', change))) : undefined;
  }
}

/** For each line of the file. Of two runs, the one that shipped it stands, and else the later. */
export async function creditLines(
  file: PresentFile,
  runs: readonly RunStory[],
  past: Past,
): Promise<(Credit | undefined)[]> {
  const claims: Claim[] = [];
  for (const run of runs) {
    for (const writing of run.writings) {
      const { passages = [], arrived } = writing;
      const foreign = arrived ? await past.linesIn(arrived) : new Set<string>();
      const lines = foreign ? passages.flatMap((passage) => file.find(passage, foreign)) : [];
      // A diff may show a line that stayed as gone and back, when its neighbours changed.
      const removed = new Set(passages.flatMap((passage) => passage.removed));
      const isNew = (text = ''): boolean => !removed.has(text) || !file.isDistinct(text);
      claims.push({ run, writing, passages, lines: lines.filter((at) => isNew(file.lines[at])) });
    }
  }
  claims.sort((a, b) => Date.parse(a.writing.to) - Date.parse(b.writing.to));
  const judge = new Judge(file, past, claims);
  const credits: (Credit | undefined)[] = file.lines.map(() => undefined);
  const shipped = (run: RunStory | undefined, line: number): boolean =>
    !!run?.commits.includes(past.commitOf(line)?.id ?? '');
  for (const claim of claims) {
    if (!claim.writing.isOwn || claim.lines.length === 0) continue;
    for (const line of await judge.upheld(claim)) {
      if (shipped(claim.run, line) || !shipped(credits[line]?.run, line)) credits[line] = claim;
    }
  }
  return credits;
}

export interface LineApproval extends ApprovedDiff {
  run: RunStory;
}

/**
 * The approval whose diff showed each line as new, whoever wrote it. As at the merge, content alone
 * decides. `runs` are newest first, and a line's own run goes before the others.
 */
export function approveLines(
  file: PresentFile,
  runs: readonly RunStory[],
  credits: readonly (Credit | undefined)[],
  isContent: (hash: string) => boolean,
): (LineApproval | undefined)[] {
  const approvals: (LineApproval | undefined)[] = file.lines.map(() => undefined);
  const all = runs.flatMap((run) => run.approved.map((diff) => ({ ...diff, run })));
  for (const approval of all) {
    for (const line of approval.passages.flatMap((passage) => file.find(passage))) {
      const known = approvals[line];
      const author = credits[line]?.run;
      if (!known || (approval.run === author && known.run !== author)) approvals[line] = approval;
    }
  }
  const byHash = all.find(({ hash }) => hash && isContent(hash));
  return approvals.map((approval, line) => approval ?? (credits[line] && byHash));
}
