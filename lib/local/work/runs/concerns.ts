// What a review flags, from this machine's own snapshots.
import { PAUSE_KINDS } from '@/lib/domain/asks';
import { concernsOf, subjectOf } from '@/lib/domain/concerns/concerns';
import type { Compared, Concern, Span } from '@/lib/domain/concerns/concerns';
import { clearsRefusal, LOOKED_BACK, refusedWorkIn } from '@/lib/domain/concerns/refused';
import type { FileLists } from '@/lib/domain/concerns/refused';
import { statusOf, type Version } from '@/lib/domain/diff/changes';
import { isBinary } from '@/lib/domain/diff/lines';
import type { Approval, Checkpoint, Run } from '@/lib/domain/model';
import { withRenames } from '../../snapshots/diff/measure';
import { LARGE_BYTES } from '../../snapshots/git/pack-format';
import { compare, FileReader, NO_FILES, type FileSet } from '../../snapshots/repository/file-set';
import { readStore } from '../../snapshots/repository/open';
import { loadById } from '../../snapshots/repository/references';
import type { Store } from '../../snapshots/repository/store';
import { ifReadable } from '../../snapshots/save';
import { historyOf, recentRefusals } from '../../store/journal/refusals';
import type { Workspace } from '../../store/workspace/workspace';

class StoredFiles implements FileLists {
  constructor(private readonly store: Store) {}

  private async load(checkpoint?: Checkpoint): Promise<FileSet> {
    return checkpoint ? loadById(this.store, checkpoint.snapshot?.id ?? '') : NO_FILES;
  }

  async changed(from: Checkpoint, to: Checkpoint): Promise<string[]> {
    const changes = await ifReadable(async () =>
      compare(this.store.objects, await this.load(from), await this.load(to)),
    );
    return (changes ?? []).flatMap(({ path, before, after }) =>
      before?.id === after?.id || after?.type === 'folder' ? [] : path,
    );
  }

  async alike(one: Checkpoint, other: Checkpoint, paths: string[]): Promise<string[]> {
    const found = await ifReadable(async () => {
      const left = await FileReader.open(this.store.objects, await this.load(one));
      const right = await FileReader.open(this.store.objects, await this.load(other));
      const alike: string[] = [];
      for (const path of paths) {
        if ((await left.find(path))?.id === (await right.find(path))?.id) alike.push(path);
      }
      return alike;
    });
    return found ?? [];
  }

  private async whyNoLines(version?: Version): Promise<string | undefined> {
    const { objects } = this.store;
    if (!version || version.type === 'folder') return undefined;
    if ((await objects.sizeOf(version.id)) > LARGE_BYTES) return 'too large to compare';
    return isBinary(await objects.read(version.id)) ? 'binary' : undefined;
  }

  async compare({ from, to }: Span): Promise<Compared> {
    const { objects } = this.store;
    const compared = await ifReadable(async () => {
      const found = await compare(objects, await this.load(from), await this.load(to));
      const changes: Compared['changes'] = [];
      for (const change of await withRenames(objects, found)) {
        const { path, oldPath, before, after } = change;
        const unseen =
          after && after.id !== before?.id
            ? ((await this.whyNoLines(after)) ?? (await this.whyNoLines(before)))
            : undefined;
        changes.push({ path, oldPath, status: statusOf(change), unseen });
      }
      return { changes };
    });
    const incomplete =
      'Some of the run’s snapshots are not on this machine, so its changes cannot be checked here.';
    return compared ?? { changes: [], incomplete };
  }
}

export function localConcerns(
  workspace: Workspace,
  run: Run,
  approval: Approval,
): Promise<Concern[]> {
  const { journal } = workspace;
  const subject = subjectOf(historyOf(journal, run.id), approval);
  const where = { status: 'approved', kind: PAUSE_KINDS };
  const approved = journal
    .list('approval', { where, order: 'newest', limit: LOOKED_BACK })
    .filter((other) => clearsRefusal(run, approval, other))
    .flatMap(({ checkpointId }) => journal.get('checkpoint', checkpointId) ?? []);
  return readStore(workspace, async (store) => {
    const files = new StoredFiles(store);
    const { reviewed, begunOn, own, inherited } = subject;
    const findings = {
      own: own && (await files.compare(own)),
      inherited: inherited && (await files.compare(inherited)),
      refused: reviewed
        ? await refusedWorkIn(
            { reviewed, begunOn },
            recentRefusals(journal, workspace.id),
            approved,
            files,
          )
        : [],
    };
    return concernsOf(subject, findings, approval);
  });
}
