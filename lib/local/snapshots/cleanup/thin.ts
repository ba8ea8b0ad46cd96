// Which of the store's fine saves may go, in all the work trees that share it.
import type { Checkpoint } from '@/lib/domain/model';
import { spareSaves, thinningEvents } from '@/lib/domain/thinning';
import type { Workspace } from '../../store/workspace/workspace';
import { describe } from '../repository/references';
import { isOldFineSave, type Listed } from '../repository/refs';
import type { Store } from '../repository/store';
import type { SnapshotKind } from '../repository/types';
import { readRestoreRecord } from '../restore/last-restore';
import { neededSnapshots } from './needed';

/**
 * The fine saves that no record speaks of, and that a later save of the same work has overtaken:
 * those of a deleted run, and those of a subagent in a work tree of its own.
 */
async function unrecordedSpares(store: Store, { journal }: Workspace): Promise<Set<string>> {
  const spare = new Set<string>();
  const laterKind = new Map<string, SnapshotKind>();
  for (const listed of store.list({ all: true })) {
    const { id, kind, runId } = await describe(store, listed);
    // Another project may share the store, and has a journal of its own.
    const isUnrecorded =
      !runId || (listed.treeId === store.place.treeId && !journal.get('run', runId));
    const work = `${listed.treeId} ${runId}`;
    const isOvertaken = laterKind.get(work) === 'fine' || laterKind.get(work) === 'turn';
    if (kind === 'fine' && isUnrecorded && isOvertaken) spare.add(id);
    laterKind.set(work, kind);
  }
  return spare;
}

export async function savesToThin(
  store: Store,
  workspace: Workspace,
): Promise<{ listed: Listed[]; checkpoints: Checkpoint[] }> {
  const old = store
    .list({ all: true })
    .filter((listed) => listed.gitdir === store.gitdir && isOldFineSave(listed));
  if (old.length === 0) return { listed: [], checkpoints: [] };

  const { journal } = workspace;
  const needed = new Set(neededSnapshots(store, workspace, { cautious: true }).keys());
  for (const treeId of new Set(store.list({ all: true }).map((listed) => listed.treeId))) {
    const restore = readRestoreRecord({ ...store.place, treeId });
    if (restore) needed.add(restore.target);
  }
  const runIds = new Set<string | undefined>();
  for (const listed of old) runIds.add((await describe(store, listed)).runId);
  const runs = [...runIds].flatMap((id) => journal.get('run', id ?? '') ?? []);
  const handoffs = journal.list('handoff');
  const spare = runs.flatMap((run) => {
    const checkpoints = journal.list('checkpoint', { stream: run.id });
    const comments = journal.list('comment', { stream: run.id });
    const ofRun = new Set(spareSaves({ run, checkpoints, comments, handoffs }));
    // Checkpoints between which no file changed share a snapshot.
    for (const one of checkpoints) if (!ofRun.has(one) && one.snapshot) needed.add(one.snapshot.id);
    return [...ofRun];
  });

  const mayGo =
    runs.length < runIds.size ? await unrecordedSpares(store, workspace) : new Set<string>();
  for (const { snapshot } of spare) if (snapshot) mayGo.add(snapshot.id);
  const listed = old.filter(({ id }) => mayGo.has(id) && !needed.has(id));
  const going = new Set<string | undefined>(listed.map(({ id }) => id));
  return { listed, checkpoints: spare.filter(({ snapshot }) => going.has(snapshot?.id)) };
}

/** The records of the fine saves among these snapshots. */
export async function fineSavesOf(
  store: Store,
  { journal }: Workspace,
  listed: readonly Listed[],
): Promise<Checkpoint[]> {
  const fine = listed.filter(({ kind }) => kind === 'fine');
  const ids = new Set<string | undefined>(fine.map(({ id }) => id));
  const runIds = new Set<string>();
  for (const one of fine) runIds.add((await describe(store, one)).runId ?? '');
  return [...runIds].flatMap((stream) =>
    journal.list('checkpoint', { stream }).filter((one) => one.fine && ids.has(one.snapshot?.id)),
  );
}

/** Tells a server that is linked later not to wait for these files. It thins its own copies itself. */
export function noteThinned(workspace: Workspace, checkpoints: readonly Checkpoint[]): void {
  const unshared = checkpoints.filter(({ listing, thinned }) => !listing && !thinned);
  for (const stream of new Set(unshared.map((checkpoint) => checkpoint.stream))) {
    if (workspace.journal.get('run', stream)?.owner !== workspace.id) continue;
    const ids = unshared.flatMap((one) => (one.stream === stream ? one.id : []));
    workspace.record(thinningEvents(stream, ids));
  }
}
