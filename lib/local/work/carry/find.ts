// Which checkpoint to bring.
import { isWaypostError, WaypostError } from '@/lib/domain/errors';
import type { Checkpoint, Handoff, Run } from '@/lib/domain/model';
import { onlyMatch, shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { ownSnapshotIds, resolveSnapshot } from '../../snapshots/read';
import type { Workspace } from '../../store/workspace/workspace';
import { requireOlder } from '../older';
import { catchUp } from '../runs/find-run';

const PULL_MS = 15_000;

export type Saved = Checkpoint & { snapshot: NonNullable<Checkpoint['snapshot']> };

export const hasFiles = (checkpoint?: Checkpoint): checkpoint is Saved => !!checkpoint?.snapshot;

/** Oldest first. */
export function savedIn({ journal }: Workspace, stream: string): Saved[] {
  return journal.list('checkpoint', { stream }).filter(hasFiles);
}

export function checkpointOfHandoff(workspace: Workspace, handoff: Handoff): Saved {
  const checkpoint = workspace.journal.get('checkpoint', handoff.checkpointId ?? '');
  if (hasFiles(checkpoint)) return checkpoint;
  throw new WaypostError(
    'not_found',
    `Handoff ${shortId(handoff.id)} has no snapshot of its files.`,
    `Ask ${oneLine(handoff.by.name, 60)} to push the work, and get it through git.`,
  );
}

/** The newest that was saved elsewhere, so that asking again after a take-over means the same one. */
export async function checkpointOfSession(workspace: Workspace, run: Run): Promise<Saved> {
  const all = savedIn(workspace, run.id);
  const own = await ownSnapshotIds(workspace);
  const found = all.findLast(({ snapshot }) => !own.has(snapshot.id)) ?? all.at(-1);
  if (found) return found;
  throw new WaypostError(
    'not_found',
    `Session ${shortId(run.id)} has no snapshot of its files.`,
    `Get them from ${oneLine(run.person, 60)} through git, or add --keep-files to go on without them.`,
  );
}

function named({ journal }: Workspace, prefix: string): Saved[] {
  const all = journal.list('checkpoint').filter(hasFiles);
  const found = all
    .filter(({ id, snapshot }) => snapshot.id.startsWith(prefix) || id.startsWith(prefix))
    .sort((a, b) => Number(!!a.listing) - Number(!!b.listing));
  // Checkpoints between which nothing changed share a snapshot.
  return [...new Map(found.map((one) => [one.snapshot.id, one])).values()];
}

/**
 * The checkpoint that a reference names, if it was saved on another clone. Nothing for one that a
 * plain restore serves: this clone's, an imported one, or that of a pipeline which was taken over.
 */
export async function teammatesCheckpoint(
  workspace: Workspace,
  reference: string,
): Promise<Saved | undefined> {
  const name = reference.replace(/\^+$/, '').toLowerCase();
  const local = await resolveSnapshot(workspace, name).catch((error: unknown) => {
    if (isWaypostError(error) && error.code === 'not_found') return undefined;
    throw error;
  });
  if (local ? local.kind !== 'import' : !/^[0-9a-f][0-9a-f-]{3,}$/.test(name)) return undefined;
  const { journal } = workspace;
  const prefix = local?.id ?? name;
  let matches = named(workspace, prefix);
  if (!local && !matches.some(({ listing }) => listing)) {
    const problem = await catchUp(workspace, PULL_MS);
    const snapshots = (): { id: string }[] => named(workspace, prefix).map((one) => one.snapshot);
    await requireOlder(workspace, name, ['checkpoint'], snapshots, problem);
    matches = named(workspace, prefix);
    if (problem && matches.length === 0) {
      const message = `Checkpoint ${name} is not on this machine. ${problem}`;
      throw new WaypostError('not_found', message, "If it is a teammate's, try again later.");
    }
  }
  if (matches.length === 0) return undefined;
  let checkpoint = onlyMatch(matches, {
    reference,
    noun: 'checkpoint',
    listCommand: 'waypost runs show <run>',
    describe: ({ message }) => oneLine(message, 60),
  });
  const run = journal.get('run', checkpoint.stream);
  const isOurs = run?.owner === workspace.id;
  if (!checkpoint.listing && (local || isOurs)) return undefined;
  if (local && (run?.source || (isOurs && run.kind === 'pipeline'))) return undefined;
  for (let steps = reference.length - name.length; steps > 0; steps--) {
    const { stream, seq, fine } = checkpoint;
    const previous = savedIn(workspace, stream).findLast(
      (one) => one.seq < seq && (fine || !one.fine),
    );
    if (!previous) {
      const message = `${shortId(checkpoint.snapshot.id)} is the first checkpoint of its run.`;
      throw new WaypostError('not_found', message, 'What came before it is in git.');
    }
    checkpoint = previous;
  }
  return checkpoint;
}
