import { GOAL_TURNS, goalOf } from '@/lib/domain/turn-story';
import type { Workspace } from '../../store/workspace/workspace';
import { firstTurns } from '../sessions/run-ends';
import { withLocalWords } from '../sessions/turn-words';

/** What a conversation set out to do, if the words of its opening turns were kept. */
export function goalOfRun(workspace: Workspace, runId: string): string | undefined {
  const opening = firstTurns(workspace, runId, GOAL_TURNS);
  return goalOf(opening.map((turn) => withLocalWords(workspace, turn)));
}
