import type { Change } from '@/lib/domain/diff/changes';
import type { Workspace } from '../../store/workspace/workspace';
import type { Snapshot } from '../repository/commit';
import { compare, type FileSet } from '../repository/file-set';
import type { Store } from '../repository/store';
import type { RestorePreview } from '../repository/types';
import { ifReadable } from '../save';

/**
 * The runs, besides the target's own, that changed since then a file which the restore changes.
 * Runs that overlap in one folder cannot be told apart, so each is named for all that changed
 * between two of its snapshots.
 */
export async function otherRunsAffected(
  store: Store,
  workspace: Workspace,
  target: Snapshot,
  plan: { present: FileSet; changes: Change[] },
): Promise<RestorePreview['otherRuns']> {
  if (plan.changes.length === 0) return [];
  const listed = store.list();
  const since = listed.find(({ id }) => id === target.id)?.stamp ?? Date.parse(target.createdAt);
  const restored = new Set(plan.changes.map(({ path }) => path));
  const lastOf = new Map<string, FileSet>();
  const touched = new Map<string, Set<string>>();
  const blame = async (runId: string, from: FileSet, to: FileSet): Promise<void> => {
    for (const { path } of (await ifReadable(() => compare(store.objects, from, to))) ?? []) {
      if (restored.has(path))
        touched.set(runId, (touched.get(runId) ?? new Set<string>()).add(path));
    }
  };

  // A journal that cannot be read must not stand between a person and their files.
  const fromJournal = <T>(read: (journal: Workspace['journal']) => T): T | undefined => {
    try {
      return read(workspace.journal);
    } catch {
      return undefined;
    }
  };

  let previous: FileSet = target;
  for (const later of listed.filter(({ stamp }) => stamp > since).reverse()) {
    const snapshot = await ifReadable(() => store.load(later));
    if (!snapshot) continue;
    const { runId, kind } = snapshot;
    // A branch's review saves commits, which the folder need never have held.
    if (runId && fromJournal((journal) => journal.get('run', runId))?.review) continue;
    if (runId && runId !== target.runId) {
      if (kind !== 'start') await blame(runId, lastOf.get(runId) ?? previous, snapshot);
      lastOf.set(runId, snapshot);
    }
    previous = snapshot;
  }

  const where = { status: 'running', kind: 'pipeline' };
  // A stage that is still running has changes that no snapshot holds yet.
  const here = new Set(listed.map(({ id }) => id));
  for (const run of fromJournal((journal) => journal.list('run', { where })) ?? []) {
    if (run.id === target.runId || !here.has(run.lastSnapshot?.id ?? '')) continue;
    await blame(run.id, lastOf.get(run.id) ?? target, plan.present);
  }
  return [...touched].map(([id, paths]) => {
    const { agent = 'unknown', title = '' } =
      fromJournal((journal) => journal.get('run', id)) ?? {};
    return { id, agent, title, paths: [...paths] };
  });
}
