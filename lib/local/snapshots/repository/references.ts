import { pathsChangedIn } from '@/lib/domain/collisions';
import { isWaypostError, WaypostError } from '@/lib/domain/errors';
import type { Checkpoint, Run } from '@/lib/domain/model';
import { meansLatest, onlyMatch, shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { restoreTurnInstead, THIN_AFTER_MS, thinnedError } from '@/lib/domain/thinning';
import { diskBudget } from '../../store/workspace/disk-budget';
import type { Workspace } from '../../store/workspace/workspace';
import { infoOf, type Description, type Snapshot } from './commit';
import type { FileSet } from './file-set';
import { predecessor } from './history';
import { LATEST_REF, readRef, type Listed } from './refs';
import type { Store } from './store';
import type { SnapshotInfo } from './types';

const LIST_COMMAND = 'waypost checkpoint list';

export interface ReferenceOptions {
  /** `last` then means the files as they were before the latest run. */
  beforeRun?: boolean;
}

/** Also for a snapshot that cannot be read, so that one bad snapshot never hides the others. */
export async function describe(store: Store, listed: Listed): Promise<SnapshotInfo> {
  try {
    return infoOf(await store.load(listed));
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    const { id, kind, stamp } = listed;
    const message = error.code === 'damaged' ? '(damaged)' : `(${error.message})`;
    const createdAt = new Date(stamp).toISOString();
    const unknown = { tree: '', author: '', skipped: [] };
    return { id, shortId: shortId(id), kind, message, createdAt, damaged: true, ...unknown };
  }
}

/** What `last` may mean, and what `prune --keep` counts. */
export const isLandmark = ({ kind }: Listed): boolean => kind !== 'safety' && kind !== 'fine';

export function latest(store: Store): Listed | undefined {
  return store.newestWith(isLandmark);
}

/** Adds a snapshot that the folder never was, so that `last` and plain git's HEAD do not mean it. */
export function addAside(
  store: Store,
  snapshot: Description & FileSet,
  { id, before = latest(store) }: { id?: string; before?: Listed } = {},
): Snapshot {
  const head = readRef(store.gitdir, LATEST_REF);
  const added = store.add(snapshot, { id, stamp: (before?.stamp ?? Date.now()) - 1 });
  if (head) store.writeRef(LATEST_REF, head);
  return added;
}

/** Such as a conversation that only pulled, or only switched branch. */
export function changedNothing({ journal }: Workspace, run: Run): boolean {
  if (!run.conversation || run.empty) return !!run.empty;
  const checkpoints = journal.list('checkpoint', { stream: run.id });
  return pathsChangedIn(checkpoints).size === 0 && !checkpoints.some(({ git }) => git?.aside);
}

/** A hook takes a baseline when a conversation opens, which may never get a prompt or change a file. */
function isUnusedBaseline(workspace: Workspace, { kind, runId }: SnapshotInfo): boolean {
  if (kind !== 'start' || runId === undefined) return false;
  const run = workspace.journal.get('run', runId);
  return !run || changedNothing(workspace, run);
}

async function latestStart(store: Store, workspace: Workspace): Promise<Listed | undefined> {
  const starts = store.list().filter(({ kind }) => kind === 'start');
  for (const start of starts) {
    if (!isUnusedBaseline(workspace, await describe(store, start))) return start;
  }
  // The journal may be gone, and the snapshots must work without it.
  return starts[0];
}

/** The newest snapshot, or the one that it only repeats because a conversation opened since. */
async function latestChange(store: Store): Promise<Listed | undefined> {
  const landmarks = store.list().filter(isLandmark);
  for (const [index, listed] of landmarks.entries()) {
    const before = landmarks[index + 1];
    if (listed.kind !== 'start' || !before) return listed;
    const [now, then] = [await describe(store, listed), await describe(store, before)];
    if (now.damaged || now.tree !== then.tree) return listed;
  }
  return undefined;
}

function matches(store: Store, workspace: Workspace, reference: string): Listed[] {
  const prefix = reference.toLowerCase();
  if (prefix === '') return [];
  const all = store.list({ all: true });
  const found = all.filter(({ id }) => id.startsWith(prefix));
  const here = found.filter(({ treeId }) => treeId === store.place.treeId);
  // Another folder's snapshot takes more than a stray character or two to name.
  if (here.length > 0 || prefix.length < 8) return here;
  if (found.length > 0) return found;
  // The dashboard and `runs show` name a checkpoint by the id of its record.
  const records = workspace.journal.list('checkpoint', { idPrefix: prefix, limit: 10 });
  if (records.length === 0 && all.some(({ kind }) => kind === 'import')) {
    // `import` prints the id that the other tool gave a snapshot, which is also the one people know.
    const hadPrefix = ({ extra }: Checkpoint): boolean =>
      typeof extra?.commit === 'string' && extra.commit.startsWith(prefix);
    records.push(...workspace.journal.list('checkpoint').filter(hadPrefix));
  }
  return all.filter(({ id }) => records.some(({ snapshot }) => snapshot?.id === id));
}

/** Snapshots work without the journal. */
function recordsOf({ journal }: Workspace, stream?: string): Checkpoint[] {
  try {
    return journal.list('checkpoint', { stream }).filter(({ snapshot }) => snapshot);
  } catch {
    return [];
  }
}

function wasSavedHere({ journal, id: here }: Workspace, { id, stream }: Checkpoint): boolean {
  if (journal.get('run', stream)?.owner !== here) return false;
  const events = [...journal.events({ stream })];
  const takenOver = events.findLastIndex(({ type }) => type === 'run.taken_over');
  return events.findIndex((event) => event.id === id) > takenOver;
}

/** Why a checkpoint has a record and no files. */
function goneError(workspace: Workspace, save: Checkpoint): WaypostError {
  if (save.fine && (save.thinned || Date.now() - Date.parse(save.at) > THIN_AFTER_MS))
    return thinnedError(save, restoreTurnInstead(save, recordsOf(workspace, save.stream)));
  const id = shortId(save.snapshot?.id ?? save.id);
  const name = `${id} "${oneLine(save.message, 60)}"`;
  const budget = diskBudget(workspace.home) ? 'the disk budget, ' : '';
  const message = wasSavedHere(workspace, save)
    ? `The files of checkpoint ${name} were deleted from this machine, by ${budget}\`prune\` or \`delete\`.`
    : `Checkpoint ${name} is not in this store: it was saved elsewhere, or deleted.`;
  const hint =
    save.listing && workspace.link
      ? `To merge the server's copy into your files, if it has one: waypost checkpoint restore ${id}`
      : `See what there is: ${LIST_COMMAND}`;
  return new WaypostError('not_found', message, hint);
}

const isGone = (store: Store, { snapshot }: Checkpoint): boolean => !store.find(snapshot?.id ?? '');

function refuseIfGone(store: Store, workspace: Workspace, reference: string): void {
  if (!/^[0-9a-f][0-9a-f-]{3,}$/i.test(reference)) return;
  const prefix = reference.toLowerCase();
  const save = recordsOf(workspace).find(({ id, snapshot }) =>
    [id, snapshot?.id].some((one) => one?.startsWith(prefix)),
  );
  if (save && isGone(store, save)) throw goneError(workspace, save);
}

/** Passing over a deleted save of the same run would take back more than `later` changed. */
async function refuseGap(
  store: Store,
  workspace: Workspace,
  later: Listed,
  earlier: Listed,
): Promise<void> {
  const { runId, kind } = await describe(store, later);
  if (!runId || !['stage', 'turn', 'fine'].includes(kind)) return;
  const saves = recordsOf(workspace, runId).filter(({ fine }) => kind === 'fine' || !fine);
  const before = saves[saves.findIndex(({ snapshot }) => snapshot?.id === later.id) - 1];
  if (!before || Date.parse(before.at) <= earlier.stamp) return;
  if (isGone(store, before) && wasSavedHere(workspace, before)) throw goneError(workspace, before);
}

export async function resolveListed(
  store: Store,
  workspace: Workspace,
  reference: string,
  { beforeRun }: ReferenceOptions = {},
): Promise<Listed> {
  if (reference.endsWith('^')) {
    const named = reference.slice(0, -1);
    const later =
      (meansLatest(named) && !beforeRun && (await latestChange(store))) ||
      (await resolveListed(store, workspace, named, { beforeRun }));
    const earlier = predecessor(store, later);
    if (earlier) return refuseGap(store, workspace, later, earlier).then(() => earlier);
    const message = `No checkpoint from before ${shortId(later.id)} is on this machine.`;
    throw new WaypostError('not_found', message, `See what there is: ${LIST_COMMAND}`);
  }
  const isLatest = meansLatest(reference);
  const start = isLatest && beforeRun && (await latestStart(store, workspace));
  if (start) return start;
  const found = isLatest ? [latest(store) ?? []].flat() : matches(store, workspace, reference);
  if (found.length === 0) refuseIfGone(store, workspace, reference);
  const candidates = [...new Map(found.map((listed) => [listed.id, listed])).values()];
  const messages = new Map<string, string>();
  for (const listed of candidates.length > 1 ? candidates.slice(0, 10) : []) {
    messages.set(listed.id, (await describe(store, listed)).message);
  }
  return onlyMatch(candidates, {
    reference,
    noun: 'checkpoint',
    listCommand: LIST_COMMAND,
    describe: ({ id }) => oneLine(messages.get(id) ?? '', 60),
  });
}

export async function resolve(
  store: Store,
  workspace: Workspace,
  reference: string,
  options?: ReferenceOptions,
): Promise<Snapshot> {
  return store.load(await resolveListed(store, workspace, reference, options));
}

/** For an id that a record holds, rather than one that a person typed. */
export function loadById(store: Store, id: string): Promise<Snapshot> {
  const listed = store.find(id);
  if (listed) return store.load(listed);
  throw new WaypostError(
    'not_found',
    `Snapshot ${shortId(id)} is not on this machine: it was deleted, or saved elsewhere.`,
    `See what there is: ${LIST_COMMAND}`,
  );
}
