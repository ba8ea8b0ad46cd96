// `waypost checkpoint save`: a snapshot that a person or an agent asks for outside any stage.
import { WaypostError } from '@/lib/domain/errors';
import { LIMITS } from '@/lib/domain/model/limits';
import { countsFrom } from '@/lib/domain/turns';
import { capture } from '../../snapshots/capture/capture';
import { gitOfCheckpoint } from '../../snapshots/own';
import { infoOf, type Snapshot } from '../../snapshots/repository/commit';
import { fingerprint, NO_FILES } from '../../snapshots/repository/file-set';
import { writeStore } from '../../snapshots/repository/open';
import { latest, loadById } from '../../snapshots/repository/references';
import type { OnProgress, SaveResult } from '../../snapshots/repository/types';
import { addCapture, ifReadable, referTo, summarise } from '../../snapshots/save';
import type { Workspace } from '../../store/workspace/workspace';
import { joinSession } from '../sessions/join';

export interface SaveOptions {
  /** Save even if the files are those of the previous checkpoint. */
  allowEmpty?: boolean;
  onProgress?: OnProgress;
}

/** A kill or a full disk can stop a save between its files and its record. Saving again mends that. */
function wasCutShort({ journal }: Workspace, last: Snapshot | undefined, message: string): boolean {
  if (last?.kind !== 'manual' || last.message !== message) return false;
  const recorded = journal.list('checkpoint', {
    stream: last.runId ?? '',
    where: { kind: 'manual' },
  });
  return !recorded.some(({ snapshot }) => snapshot?.id === last.id);
}

/** Saves the working files, and records a checkpoint in `runId` or else the workspace's session. */
export async function saveManualCheckpoint(
  workspace: Workspace,
  message: string,
  { allowEmpty, onProgress, runId }: SaveOptions & { runId?: string } = {},
): Promise<SaveResult> {
  if (typeof message !== 'string' || message.trim() === '' || message.length > LIMITS.textChars) {
    throw new WaypostError(
      'usage',
      `A checkpoint needs a message, of at most ${LIMITS.textChars.toLocaleString('en-US')} characters.`,
      'Say what this point is: waypost checkpoint save "Before refactoring"',
    );
  }
  return writeStore(workspace, async (store) => {
    const files = await capture(store, { onProgress });
    const { skipped } = files;
    const newest = latest(store);
    const previous = newest && (await ifReadable(() => store.load(newest)));
    // A hook's snapshot of the same files has no name that a person would look for.
    const isUnnamed = previous?.kind === 'turn' || previous?.kind === 'start';
    const isSame = fingerprint(previous ?? NO_FILES) === fingerprint(files);
    if (isSame && !allowEmpty && !isUnnamed && !wasCutShort(workspace, previous, message)) {
      return { id: null, message, filesChanged: 0, skipped, checkpoint: null };
    }

    const run =
      (runId && workspace.journal.get('run', runId)) || joinSession(workspace, { title: message });
    const saved = addCapture(store, workspace, files, {
      kind: 'manual',
      message,
      runId: run.id,
    });
    const sinceId = countsFrom(run, { kind: 'manual' })?.id;
    const since = sinceId ? await ifReadable(() => loadById(store, sinceId)) : undefined;
    const snapshot = await referTo(store, saved, since);
    const git = await gitOfCheckpoint(workspace, run.id, 'manual', snapshot, store);
    const data = { kind: 'manual' as const, message, snapshot, git };
    workspace.record([{ type: 'checkpoint.saved', stream: run.id, data }]);

    // The run counts from its own last snapshot, and another run may have saved since.
    const changes =
      previous && previous.id === since?.id
        ? snapshot
        : previous && (await ifReadable(() => summarise(store, previous, files)));
    const filesChanged = changes?.filesChanged ?? files.fileCount;
    return { id: saved.id, message, filesChanged, skipped, checkpoint: infoOf(saved) };
  });
}
