import type { LineCounts } from '@/lib/domain/diff/lines';
import type { Checkpoint } from '@/lib/domain/model';
import { ownChangesOf } from '@/lib/domain/own-changes';
import { getRecord } from '../../store/records/read';

const IDLE_CHECKPOINTS_PASSED = 10;

/** The lines that the run's machine counted between two checkpoints, if one save made all the change. */
export async function recordedLines(
  projectId: string,
  from: Checkpoint | undefined,
  to: Checkpoint,
): Promise<Partial<LineCounts> | undefined> {
  let save = to;
  for (let passed = 0; from && save.previousId && passed <= IDLE_CHECKPOINTS_PASSED; passed += 1) {
    const before =
      save.previousId === from.id
        ? from
        : await getRecord(projectId, 'checkpoint', save.previousId);
    if (!before) return undefined;
    if (before.snapshot?.tree === from.snapshot?.tree) {
      const { linesAdded, linesRemoved } = ownChangesOf(save) ?? {};
      return { linesAdded, linesRemoved };
    }
    if (before.snapshot?.tree !== save.snapshot?.tree) return undefined;
    save = before;
  }
  return undefined;
}
