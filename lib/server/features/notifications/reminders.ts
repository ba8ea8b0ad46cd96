import { qualifyingVotes, ruleFor } from '@/lib/domain/approval-rules';
import { db, transaction } from '../../store/db';
import { getRecord } from '../../store/records/read';
import { votersRoles } from '../../store/records/roles';
import { reminderNotice } from './notices';
import { enqueue } from './outbox';

/** Puts the reminders that are due in the outbox. The replica that deletes a row sends it. */
export async function queueReminders(now = new Date()): Promise<void> {
  const due = await db().reminder.findMany({ where: { dueAt: { lte: now } }, take: 200 });
  for (const { projectId, approvalId, stream, requestedAt } of due) {
    await transaction(async (tx) => {
      const { count } = await tx.reminder.deleteMany({ where: { projectId, approvalId } });
      const approval = await getRecord(projectId, 'approval', approvalId, tx);
      const run = await getRecord(projectId, 'run', stream, tx);
      if (count === 0 || !run || approval?.status !== 'open') return;
      const waitedMs = now.getTime() - requestedAt.getTime();
      const project = await tx.project.findUniqueOrThrow({ where: { id: projectId } });
      const rule = ruleFor(JSON.parse(project.approvalRules), approval);
      const roleOf = await votersRoles(projectId, [approval], tx);
      const qualifying = qualifyingVotes(approval, run, rule, roleOf).length;
      const notice = reminderNotice(run, approval, waitedMs, {
        qualifying,
        required: rule.required,
      });
      await enqueue(tx, projectId, [notice]);
    });
  }
}

/** An approval that was cancelled with its run or attempt leaves its row behind. */
export async function dropStaleReminders(): Promise<void> {
  for (const { projectId, approvalId } of await db().reminder.findMany()) {
    if ((await getRecord(projectId, 'approval', approvalId))?.status === 'open') continue;
    await db().reminder.deleteMany({ where: { projectId, approvalId } });
  }
}
