import type { Approval } from '@/lib/domain/model';
import type { Committed } from '../../events/write-batch';
import type { Tx } from '../../store/db';
import { noticeFor, type Notice } from './notices';
import { enqueue } from './outbox';
import { scheduleReminders } from './reminder-schedule';

/** Queues the notifications and reminders that these events call for. Says if one is to be sent. */
export async function notify(tx: Tx, { projectId, events, ledger }: Committed): Promise<boolean> {
  const notices: Notice[] = [];
  const waiting: Approval[] = [];
  for (const event of events) {
    const { stream } = event;
    const notice = noticeFor(event, ledger);
    if (notice) notices.push(notice);

    const approval = notice?.approvalId && ledger.get('approval', notice.approvalId);
    if (approval) {
      waiting.push(approval);
    } else if (event.type === 'approval.decided' || event.type === 'approval.withdrawn') {
      await tx.reminder.deleteMany({ where: { projectId, approvalId: event.data.approvalId } });
    } else if (event.type === 'subject.deleted') {
      await tx.reminder.deleteMany({ where: { projectId, stream } });
      await tx.delivery.deleteMany({ where: { projectId, stream } });
    }
  }
  await scheduleReminders(tx, projectId, waiting);
  return enqueue(tx, projectId, notices);
}
