import type { Workspace } from '../store/workspace/workspace';
import { infoOf } from './repository/commit';
import { compare, FileReader, NO_FILES } from './repository/file-set';
import { changedPaths } from './repository/history';
import { readStore } from './repository/open';
import { describe, loadById, resolve, type ReferenceOptions } from './repository/references';
import type { Store } from './repository/store';
import type { SnapshotFile, SnapshotInfo } from './repository/types';

export interface ListOptions {
  limit?: number;
  /** Also those of the other folders that use the store, such as work trees. */
  all?: boolean;
  /** Only those that changed one of these files or folders, from the top of the workspace. */
  paths?: string[];
  /** Also saves within turns, as `paths` does; or the latest of each turn that has not ended. */
  fine?: boolean | 'unfinished';
}

/** Each fine save is counted on the next checkpoint of its run, which is usually its turn's last. */
async function folded(
  store: Store,
  { limit = Infinity, all, fine }: ListOptions,
): Promise<SnapshotInfo[]> {
  const infos: SnapshotInfo[] = [];
  const nextOf = new Map<string | undefined, SnapshotInfo>();
  for (const listed of store.newest({ all })) {
    const isFine = listed.kind === 'fine';
    if (infos.length >= limit && !isFine) break;
    const info = await describe(store, listed);
    const next = isFine && nextOf.get(info.runId);
    if (next && next.kind !== 'start') next.fineSaves = (next.fineSaves ?? 0) + 1;
    else if (!isFine || (fine === 'unfinished' && infos.length < limit)) {
      infos.push(info);
      if (info.kind !== 'safety') nextOf.set(info.runId, info);
    }
  }
  return infos;
}

/** Newest first. */
export function listSnapshots(
  workspace: Workspace,
  options: ListOptions = {},
): Promise<SnapshotInfo[]> {
  const { limit = Infinity, all, paths = [], fine } = options;
  return readStore(workspace, async (store) => {
    if (paths.length === 0 && fine !== true) return folded(store, options);
    const infos: SnapshotInfo[] = [];
    for (const listed of store.newest({ all })) {
      if (infos.length >= limit) break;
      if (paths.length > 0 && !(await changedPaths(store, listed, paths))) continue;
      infos.push(await describe(store, listed));
    }
    return infos;
  });
}

export function hasSnapshot(workspace: Workspace, id: string): Promise<boolean> {
  return readStore(workspace, async (store) => store.find(id) !== undefined);
}

/** Those that were taken of this very folder. */
export function ownSnapshotIds(workspace: Workspace): Promise<Set<string>> {
  return readStore(
    workspace,
    async (store) => new Set(store.list().flatMap(({ id, kind }) => (kind === 'import' ? [] : id))),
  );
}

export function resolveSnapshot(
  workspace: Workspace,
  reference: string,
  options?: ReferenceOptions,
): Promise<SnapshotInfo> {
  return readStore(workspace, async (store) =>
    infoOf(await resolve(store, workspace, reference, options)),
  );
}

/** A file's bytes, or a link's target. Nothing if the snapshot has no such file. */
export function readSnapshotFile(
  workspace: Workspace,
  id: string,
  path: string,
): Promise<Buffer | undefined> {
  return readStore(workspace, async (store) =>
    (await FileReader.open(store.objects, await loadById(store, id))).read(path),
  );
}

export function listSnapshotFiles(workspace: Workspace, id: string): Promise<SnapshotFile[]> {
  return readStore(workspace, async (store) => {
    const files = await compare(store.objects, NO_FILES, await loadById(store, id));
    return files.flatMap(({ path, after }) =>
      after && after.type !== 'folder' ? [{ path, ...after, type: after.type }] : [],
    );
  });
}
