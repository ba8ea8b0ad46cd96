import { sha256 } from '../store/journal/blobs';
import type { Workspace } from '../store/workspace/workspace';
import { capture } from './capture/capture';
import { changesBetween } from './capture/earlier-rules';
import { FileReader, fingerprint } from './repository/file-set';
import { writeStore } from './repository/open';
import { loadById } from './repository/references';
import { ifReadable } from './save';

/**
 * What `SnapshotRef.tree` would be now. If the working files differ from one of these snapshots only
 * by the rules that it was made under, that one's, so that an upgrade voids no approval.
 */
export function workingTreeAmong(workspace: Workspace, snapshotIds: string[]): Promise<string> {
  return writeStore(workspace, async (store) => {
    const files = await capture(store);
    for (const id of new Set(snapshotIds)) {
      const snapshot = await ifReadable(() => loadById(store, id));
      if (!snapshot || snapshot.rules) continue;
      const changes = await ifReadable(() => changesBetween(store, snapshot, files));
      if (changes?.length === 0) return fingerprint(snapshot);
    }
    return fingerprint(files);
  });
}

/** Whether the working files are a snapshot's, but for these contents, by their SHA-256. */
export function isSnapshotWith(
  workspace: Workspace,
  snapshotId: string,
  contents: readonly { path: string; blob: string }[],
): Promise<boolean> {
  return writeStore(workspace, async (store) => {
    const files = await capture(store);
    const changes = await ifReadable(async () =>
      changesBetween(store, await loadById(store, snapshotId), files),
    );
    const onlyThose = changes?.every(
      ({ path, before, after }) =>
        contents.some((each) => each.path === path) &&
        before?.type === 'file' &&
        after?.type === 'file' &&
        before.mode === after.mode,
    );
    if (!onlyThose) return false;
    const reader = await FileReader.open(store.objects, files);
    for (const { path, blob } of contents) {
      // An ignored file is on neither side.
      const content = await reader.read(path);
      if (content && sha256(content) !== blob) return false;
    }
    return true;
  });
}
