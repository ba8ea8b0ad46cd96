import type { Lesson } from '@/lib/domain/model';
import { pageUrl } from '../../store/workspace/link';
import type { Workspace } from '../../store/workspace/workspace';
import { submitDecision, type DecisionOutcome } from '../../sync/decisions';
import { demandPerson } from '../tasks/claims';
import { applyAcceptedLessons } from './apply';

export async function decideLesson(
  workspace: Workspace,
  lesson: Lesson,
  choice: { accepted: boolean; personal?: true },
): Promise<DecisionOutcome> {
  if (choice.accepted) demandPerson(workspace, 'accept a lesson');
  const command = { type: 'lesson.decide', lessonId: lesson.id, ...choice } as const;
  const outcome = await submitDecision(workspace, command);
  // Also after a refusal: the lesson may have been accepted by a command that was then killed.
  await applyAcceptedLessons(workspace);
  const { link, journal } = workspace;
  if (outcome.ok) return outcome;
  if (choice.accepted && journal.get('lesson', lesson.id)?.status === 'accepted') {
    return { ok: true, confirmed: true };
  }
  const isForBrowser = outcome.code === 'forbidden' && link;
  return isForBrowser
    ? { ...outcome, hint: `Open ${pageUrl(link, 'handoffs/lessons?status=proposed')}` }
    : outcome;
}
