// A run's own changes, file by file, in the form that commits are compared with.
import type { Change } from '@/lib/domain/diff/changes';
import { linesOf, type Piece } from '@/lib/domain/diff/carried';
import type { Checkpoint } from '@/lib/domain/model';
import { ownChangesOf } from '@/lib/domain/own-changes';
import { diffText } from '../../snapshots/diff/measure';
import { withArrived } from '../../snapshots/own/arrived';
import { savedBy } from '../../snapshots/own/take-back';
import { compare } from '../../snapshots/repository/file-set';
import { writeStore } from '../../snapshots/repository/open';
import { loadById } from '../../snapshots/repository/references';
import type { Store } from '../../snapshots/repository/store';
import { ifReadable } from '../../snapshots/save';
import type { Workspace } from '../../store/workspace/workspace';
import type { Git } from '../../system/git-command';
import { COMPARED_BYTES, COMPARED_FILES, type ChangedFile } from './commit-changes';

export interface Sources {
  workspace: Workspace;
  store: Store;
  git: Git;
  /** Aborted when the time is up. */
  signal: AbortSignal;
}

type Compared = Change & { piece?: Piece };

/** From one snapshot to the next, while the run was at work. */
interface Step {
  from: string;
  to: string;
  git: Checkpoint['git'];
  /** Absent if the checkpoint's list was cut short. */
  paths?: Set<string>;
  addsFiles: boolean;
  changes?: Compared[];
}

export class RunWork {
  /** The commits that it made itself. */
  readonly made: string[];
  private readonly steps: Step[];

  constructor(
    private readonly sources: Sources,
    runId: string,
  ) {
    const saved = savedBy(sources.workspace, runId);
    this.made = [...new Set(saved.flatMap(({ git }) => git?.made ?? []))];
    this.steps = saved.flatMap((checkpoint, index): Step[] => {
      const { kind, snapshot, git } = checkpoint;
      const from = saved[index - 1]?.snapshot?.id;
      const { changes = [], filesChanged = 0 } = ownChangesOf(checkpoint) ?? {};
      if (!from || !snapshot || kind === 'start' || filesChanged === 0) return [];
      const names = changes.flatMap(({ path, oldPath }) => [path, oldPath ?? path]);
      const paths = filesChanged > changes.length ? undefined : new Set(names);
      const addsFiles = changes.some(({ status }) => status === 'added');
      return [{ from, to: snapshot.id, git, paths, addsFiles }];
    });
  }

  /** Whether a commit's file is worth reading. A new one may be the run's under another name. */
  mayHaveWritten({ path, before }: ChangedFile): boolean {
    return this.steps.some(
      ({ paths, addsFiles }) => (paths?.has(path) ?? true) || (addsFiles && !before),
    );
  }

  /** What it did to these files, with its new files if any of them is new. */
  async piecesFor(files: ChangedFile[]): Promise<Piece[]> {
    const wanted = new Set(files.map(({ path }) => path));
    const withNew = files.some(({ before }) => !before);
    const pieces: Piece[] = [];
    for (const step of this.steps) {
      const isWanted = files.some(({ path }) => step.paths?.has(path) ?? true);
      if (!isWanted && !(withNew && step.addsFiles)) continue;
      this.sources.signal.throwIfAborted();
      const changes = (step.changes ??= await this.changesIn(step));
      const chosen = [
        ...changes.filter(({ path }) => wanted.has(path)),
        ...changes.filter(({ path, before }) => withNew && !before && !wanted.has(path)),
      ];
      for (const change of chosen.slice(0, COMPARED_FILES))
        pieces.push((change.piece ??= await this.pieceOf(change)));
    }
    return pieces;
  }

  /** None if its snapshots are gone, or if what was pulled can no longer be told apart. */
  private async changesIn({ from, to, git: position }: Step): Promise<Compared[]> {
    const { workspace, store, git, signal } = this.sources;
    const read = async (open: Store): Promise<Compared[]> => {
      const [before, after] = [await loadById(open, from), await loadById(open, to)];
      const start = await withArrived(open, git, { before, after }, position ?? {});
      const changes = (await compare(open.objects, start, after)).filter(
        (change) => (change.after ?? change.before)?.type !== 'folder',
      );
      if (open === store) return changes;
      // What was merged is only in the store that is open now.
      const compared: Compared[] = [];
      for (const change of changes.slice(0, COMPARED_FILES))
        compared.push({ ...change, piece: await this.pieceOf(change, open) });
      return compared;
    };
    const changes = await ifReadable(() =>
      position?.step ? writeStore(workspace, read) : read(store),
    );
    signal.throwIfAborted();
    return changes ?? [];
  }

  private async pieceOf(change: Change, { objects } = this.sources.store): Promise<Piece> {
    const { path, before, after } = change;
    let isSmall = true;
    for (const side of [before, after])
      if (side) isSmall &&= (await objects.sizeOf(side.id)) <= COMPARED_BYTES;
    const text = isSmall ? await diffText(objects, change) : undefined;
    return {
      path,
      result: after?.id,
      isNew: !before,
      lines: new Set(),
      ...(text && linesOf(text)),
    };
  }
}
