// Stores a project's guards. Each linked machine keeps a copy, which its hooks enforce.
import { WaypostError } from '@/lib/domain/errors';
import { changesOf } from '@/lib/domain/form-changes';
import { describeGuard, faultOfGuard, GUARD_LISTS } from '@/lib/domain/guards/check';
import type { Guard } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { lockProject, transaction } from '../../store/db';
import { audit, type Author } from '../audit/record';

interface GuardChange {
  /** The guard that the person was looking at. Absent to add one. */
  before?: Guard;
  /** Absent to remove it. */
  after?: Guard;
}

const wordsOf = (guard?: Guard): string | undefined => guard && describeGuard(guard).join('; ');

function edited(stored: Guard, wanted: Guard, seen: Guard): Guard {
  const guard = { ...stored, ...changesOf(stored, wanted, seen) };
  for (const list of GUARD_LISTS) if (!guard[list]) delete guard[list];
  return guard;
}

/** Changes one guard, so that two people's edits of different ones both hold. */
export async function changeGuard(
  projectId: string,
  { before, after: wanted }: GuardChange,
  by: Author,
): Promise<void> {
  const name = wanted?.name ?? before?.name;
  await transaction(async (tx) => {
    await lockProject(tx, projectId);
    const where = { id: projectId };
    const all: Guard[] = JSON.parse((await tx.project.findUniqueOrThrow({ where })).guards);
    const current = all.find((guard) => guard.name === name);
    const isEdit = current && before && wanted;
    const after = isEdit ? edited(current, wanted, before) : wanted;
    const fault = after && faultOfGuard(after);
    if (fault) throw new WaypostError('invalid', fault.cause, 'Nothing was changed.');
    const [was, is] = [wordsOf(current), wordsOf(after)];
    if (was === is) return;
    if (!isEdit && was !== wordsOf(before)) {
      const fate = was ? 'changed' : 'removed';
      throw new WaypostError(
        'conflict',
        before ? `Someone has ${fate} the guard ${name}.` : `There is a guard ${name} already.`,
        'Nothing was changed. Reload the page, and edit it there if you still want to.',
      );
    }
    const guards = [...all.filter((guard) => guard !== current), ...(after ? [after] : [])];
    if (guards.length > LIMITS.guards) {
      const message = `A project has at most ${LIMITS.guards} guards.`;
      throw new WaypostError('conflict', message, 'Put several patterns in one.');
    }
    guards.sort((a, b) => a.name.localeCompare(b.name));
    await tx.project.update({ where, data: { guards: JSON.stringify(guards) } });
    const summary = is ? `Set the guard ${name}: ${is}` : `Removed the guard ${name}: ${was}`;
    await audit(tx, projectId, by, is ? 'guard.saved' : 'guard.removed', summary);
  });
}
