import { displayPath } from '@/lib/domain/diff/changes';
import { WaypostError } from '@/lib/domain/errors';
import { plural } from '@/lib/domain/text';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import { refresh } from '@/lib/local/sync/refresh';
import { bringWork } from '@/lib/local/work/carry/bring';
import { checkpointOfHandoff } from '@/lib/local/work/carry/find';
import { explainConflict } from '@/lib/local/work/carry/words';
import { pickUpHandoff } from '@/lib/local/work/handoffs/pick-up';
import { findWithRelated } from '@/lib/local/work/older';

/** What `waypost handoff pick-up` does. Until `apply` it changes nothing, here or for the team. */
export async function pickUp(workspace: Workspace, id: string, apply = false): Promise<string> {
  const handoff = await findWithRelated(workspace, 'handoff', id, await refresh(workspace));
  const outcome = apply ? await pickUpHandoff(workspace, handoff) : undefined;
  if (outcome?.ok === false) throw new WaypostError('conflict', outcome.message, outcome.hint);
  const checkpoint = checkpointOfHandoff(workspace, handoff);
  const brought = await bringWork(workspace, checkpoint, { dryRun: !apply });
  if (!brought) return 'No files came: the handoff was written in this workspace.';
  const { changes, conflicts, missing, unchecked, notes, complete } = brought;
  const count = plural(changes.length, 'file');
  const done = `${complete ? 'Picked up' : 'Picked up, but the work is not all in place'}: ${count} changed.`;
  return [
    apply ? done : `No files came yet. With apply: true, ${count} would change.`,
    ...conflicts.map((one) => `Conflict in ${one.path}: ${explainConflict(one)}`),
    ...missing.map(({ path, reason }) => `Not brought: ${path} (${reason})`),
    ...notes,
    ...changes.map(({ action, path }) => `${action} ${path}`),
    ...unchecked.map(({ path, reason }) => `Not compared: ${path} (${reason})`),
  ]
    .map(displayPath)
    .join('\n');
}
