// Whose devices get a notice: those of the people who can answer it at this moment, and want to know.
import { ruleFor, whyNotAnswerer, whyNotApprover } from '@/lib/domain/approval-rules';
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
  const rule = ruleFor(JSON.parse(project.approvalRules), approval);
  const userIds = project.memberships.flatMap(({ userId, role, user }) => {
    const person = { userId, role: role as Role };
    const obstacle = whyNotAnswerer(person, approval, run) ?? whyNotApprover(person, rule, run);
    const hasVoted = approval.votes.some((vote) => vote.via === 'web' && vote.userId === userId);
    return !obstacle && !hasVoted && chosenTopics(user.pushTopics).includes(topic) ? userId : [];
  });
  return { topic, userIds };
}
