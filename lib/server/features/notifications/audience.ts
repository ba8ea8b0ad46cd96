// Whose devices get a notice: those of the people who can answer it at this moment, and want to know.
import { whoCanAnswer } from '@/lib/domain/ask-words';
import type { Approval, Role } from '@/lib/domain/model';
import type { Tx } from '../../store/db';
import { getRecord } from '../../store/records/read';
import type { Notice } from './notices';
import { chosenTopics, type PushTopic } from './topics';

function topicOf({ topic }: Notice, { kind }: Approval): PushTopic {
  if (topic === 'approval.reminder') return 'reminder';
  return kind === 'guard' || kind === 'question' || kind === 'prompt' ? kind : 'review';
}

/** Nothing, for a notice about anything but an approval that is still open. */
export async function audienceOf(
  tx: Tx,
  projectId: string,
  notice: Notice,
): Promise<{ topic: PushTopic; userIds: string[] } | undefined> {
  const approval = await getRecord(projectId, 'approval', notice.approvalId ?? '', tx);
  if (approval?.status !== 'open') return undefined;
  const run = await getRecord(projectId, 'run', approval.stream, tx);
  const project = await tx.project.findUnique({
    where: { id: projectId },
    include: { memberships: { include: { user: { select: { pushTopics: true } } } } },
  });
  if (!run || !project) return undefined;
  const topic = topicOf(notice, approval);
  const willing = project.memberships
    .filter(({ user }) => chosenTopics(user.pushTopics).includes(topic))
    .map(({ userId, role }) => ({ userId, role: role as Role }));
  const people = whoCanAnswer(willing, approval, run, JSON.parse(project.approvalRules));
  return { topic, userIds: people.map(({ userId }) => userId) };
}
