// Takes a run's own changes out of a set of files, and leaves what others did.
import { pathsChangedIn } from '@/lib/domain/collisions';
import { isWaypostError, WaypostError } from '@/lib/domain/errors';
import type { Checkpoint, CheckpointGit, Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { coveredSaves } from '@/lib/domain/turns';
import type { Workspace } from '../../store/workspace/workspace';
import { Git } from '../../system/git-command';
import { capture } from '../capture/capture';
import { mergeFiles } from '../merge/merge';
import { hasSnapshot } from '../read';
import { compare, fingerprint, type FileSet } from '../repository/file-set';
import { writeStore } from '../repository/open';
import { loadById } from '../repository/references';
import type { Store } from '../repository/store';
import { forEvent, ifReadable } from '../save';
import { withArrived } from './arrived';
import { onOtherBranches, pathsChangedBy } from './commits';
import { findPosition } from './position';

/** A time in which the run was at work. Each end is a snapshot's id, or files that are in none. */
interface Spell {
  from: string;
  to: string | FileSet;
  git?: CheckpointGit;
}

export interface TakenBack {
  files: FileSet;
  /** Where others have since changed the run's lines, or those next to them. Their lines stand. */
  clashes: string[];
}

/** Each counts from the one before it. The fine saves that a later checkpoint covers are left out. */
export function savedBy({ journal }: Workspace, runId: string): Checkpoint[] {
  const checkpoints = journal.list('checkpoint', { stream: runId });
  const covered = coveredSaves(checkpoints);
  return checkpoints.filter((saved) => saved.snapshot && !covered.has(saved));
}

/** What the run changed before it last went into another work tree. */
export function leftInOtherTrees(workspace: Workspace, runId: string): string[] {
  const saved = savedBy(workspace, runId);
  return [
    ...pathsChangedIn(
      saved.slice(
        0,
        Math.max(
          0,
          saved.findLastIndex(({ git }) => git?.entered),
        ),
      ),
    ),
  ];
}

function spellsIn(saved: Checkpoint[]): Spell[] {
  return saved.flatMap(({ kind, snapshot, git }, index) => {
    const from = saved[index - 1]?.snapshot?.id;
    return from && snapshot && kind !== 'start' ? [{ from, to: snapshot.id, git }] : [];
  });
}

/** Spells with nothing of anyone else's between them are one, and need no snapshot but the outer two. */
function joinSpells(spells: Spell[]): Spell[] {
  const joined: Spell[] = [];
  for (const spell of spells) {
    const last = joined.at(-1);
    if (last?.to === spell.from && !last.git?.step && !spell.git?.step) last.to = spell.to;
    else joined.push({ ...spell });
  }
  return joined;
}

async function takeBack(
  store: Store,
  { root, env }: Workspace,
  spells: Spell[],
  present: FileSet,
): Promise<TakenBack> {
  const git = new Git(root, env);
  const clashes = new Set<string>();
  let files = present;
  for (const spell of joinSpells(spells).reverse()) {
    const before = await loadById(store, spell.from);
    const after = typeof spell.to === 'string' ? await loadById(store, spell.to) : spell.to;
    const without = await withArrived(store, git, { before, after }, spell.git ?? {});
    if (fingerprint(files) === fingerprint(after)) files = without;
    else {
      const sides = { base: after, ours: files, theirs: without };
      const merged = await mergeFiles(store.objects, sides, { prefer: 'ours' });
      files = merged.files;
      for (const { path } of merged.conflicts) clashes.add(path);
    }
  }
  return { files, clashes: [...clashes].sort() };
}

/**
 * The working files without the run's changes. What no checkpoint holds yet may be the work of a
 * run that was killed, so it goes too, unless the run is a conversation whose turn has ended.
 */
export async function filesWithout(
  store: Store,
  workspace: Workspace,
  run: Run,
  { isInTurn }: { isInTurn: boolean },
): Promise<TakenBack> {
  const saved = savedBy(workspace, run.id);
  const spells = spellsIn(saved);
  const present = await capture(store);
  const previous = saved.at(-1);
  if (previous?.snapshot && (!run.conversation || isInTurn)) {
    const wasAtWork = run.kind === 'pipeline' || run.status === 'running';
    const git = await findPosition(workspace, { runId: run.id, previous, wasAtWork });
    spells.push({ from: previous.snapshot.id, to: present, git });
  }
  return takeBack(store, workspace, spells, present).catch((cause: unknown) => {
    if (!isWaypostError(cause)) throw cause;
    const message = `The changes of run ${shortId(run.id)} cannot be told from others', so no file was touched. ${cause.message}`;
    const hint = `For all files exactly as they were before it: waypost checkpoint restore ${shortId(saved[0]?.snapshot?.id ?? '')}`;
    throw new WaypostError(cause.code, message, hint, { cause });
  });
}

/**
 * The paths at which the run's last files differ because of the run, and those that it left changed
 * on other branches or in other work trees. Without its snapshots: every path that one of its checkpoints changed.
 */
export async function ownPaths(workspace: Workspace, runId: string): Promise<string[]> {
  const saved = savedBy(workspace, runId);
  const touched = pathsChangedIn(saved);
  const { snapshot, git: { made, commit } = {} } = saved.at(-1) ?? {};
  const git = new Git(workspace.root, workspace.env);
  const lasting = async (store: Store, id: string): Promise<string[]> => {
    const last = await loadById(store, id);
    const { files, clashes } = await takeBack(store, workspace, spellsIn(saved), last);
    const changes = await compare(store.objects, files, last);
    return [...changes.map(({ path }) => path), ...clashes].map(forEvent);
  };
  const here =
    snapshot && touched.size > 0 && (await hasSnapshot(workspace, snapshot.id))
      ? await ifReadable(() => writeStore(workspace, (store) => lasting(store, snapshot.id)))
      : undefined;
  const elsewhere =
    made && commit
      ? await ifReadable(async () => pathsChangedBy(git, await onOtherBranches(git, made, commit)))
      : undefined;
  const away = [...(elsewhere ?? []).map(forEvent), ...leftInOtherTrees(workspace, runId)];
  return [...new Set([...(here ?? touched), ...away])].sort();
}
