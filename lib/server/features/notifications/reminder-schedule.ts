import { ruleFor } from '@/lib/domain/approval-rules';
import type { Approval, ApprovalRule } from '@/lib/domain/model';
import type { Tx } from '../../store/db';
import { getRecords } from '../../store/records/read';

function dueAt(rules: ApprovalRule[], approval: Approval, requestedAt: Date): Date | null {
  const minutes = ruleFor(rules, approval).remindAfterMinutes;
  return minutes ? new Date(requestedAt.getTime() + minutes * 60_000) : null;
}

export async function scheduleReminders(
  tx: Tx,
  projectId: string,
  approvals: readonly Approval[],
): Promise<void> {
  if (approvals.length === 0) return;
  const project = await tx.project.findUniqueOrThrow({ where: { id: projectId } });
  const rules: ApprovalRule[] = JSON.parse(project.approvalRules);
  const requestedAt = new Date();
  await tx.reminder.createMany({
    data: approvals.map((approval) => ({
      projectId,
      approvalId: approval.id,
      stream: approval.stream,
      requestedAt,
      dueAt: dueAt(rules, approval, requestedAt),
    })),
  });
}

/** A changed rule holds for the approvals that are waiting already. */
export async function rescheduleReminders(
  tx: Tx,
  projectId: string,
  rules: ApprovalRule[],
): Promise<void> {
  const reminders = await tx.reminder.findMany({ where: { projectId } });
  const ids = reminders.map(({ approvalId }) => approvalId);
  const approvals = await getRecords(projectId, 'approval', ids, tx);
  for (const { approvalId, requestedAt } of reminders) {
    const approval = approvals.find(({ id }) => id === approvalId);
    await tx.reminder.updateMany({
      where: { projectId, approvalId },
      data: { dueAt: approval ? dueAt(rules, approval, requestedAt) : null },
    });
  }
}
