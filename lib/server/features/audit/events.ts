// Which events the audit log takes, and in what words.
import { subjectOf } from '@/lib/domain/admit';
import { shortcutOf } from '@/lib/domain/approval-rules';
import { guardWords } from '@/lib/domain/ask-words';
import { isAsk } from '@/lib/domain/asks';
import type { Approval, EventOf, LedgerReader, WaypostEvent } from '@/lib/domain/model';
import type { Committed } from '../../events/write-batch';
import type { Tx } from '../../store/db';
import type { AuditAction } from './actions';
import { audit } from './record';

type Entry = [action: AuditAction, summary: string];

type Answer = EventOf<'approval.voted'> | EventOf<'approval.decided'>;

function guardsYes(ask: Approval, what: string): Entry {
  switch (shortcutOf(ask)) {
    case 'bypass':
      return ask.decision?.imported
        ? ['guard.approved', `Imported a bypass for ${what}`]
        : ['guard.bypassed', `Bypassed the approval of ${what}`];
    case 'imported':
      return ['guard.approved', `Imported an approval of ${what}`];
    case 'withoutServer':
      return ['guard.approved', `Approved ${what}, with no server`];
    case undefined:
      return ['guard.approved', `Approved ${what}`];
  }
}

/** It names the guards, but never the call, the question or the answer: those are a run's content. */
function askEntry(answer: Answer, ask: Approval, run: string): Entry {
  const { kind } = ask;
  const own = kind === 'question' ? 'a question' : "the agent's own prompt";
  const what = `${kind === 'guard' ? `a call held by ${guardWords(ask)}` : own} in run ${run}`;
  if (answer.type === 'approval.voted')
    return ['guard.voted', `Gave one of the approvals for ${what}`];
  if (answer.data.choice === 'abort') return ['approval.aborted', `Aborted at ${what}`];
  const isYes = answer.data.choice === 'approve';
  if (kind === 'guard') return isYes ? guardsYes(ask, what) : ['guard.refused', `Refused ${what}`];
  if (isYes) {
    const did = ask.decision?.imported ? 'Imported an answer to' : 'Answered';
    return [kind === 'question' ? 'question.answered' : 'prompt.answered', `${did} ${what}`];
  }
  return kind === 'question'
    ? ['question.declined', `Declined to answer ${what}`]
    : ['prompt.refused', `Refused ${what}`];
}

export function auditEntryFor(event: WaypostEvent, ledger: LedgerReader): Entry | undefined {
  const id = event.stream.slice(0, 8);
  if (event.type === 'approval.voted' || event.type === 'approval.decided') {
    const approval = ledger.get('approval', event.data.approvalId);
    if (approval && isAsk(approval)) return askEntry(event, approval, id);
  }
  const pause = (approvalId: string): string => {
    const { kind, stage } = ledger.get('approval', approvalId) ?? {};
    if (kind === 'budget') return `the budget pause of run ${id}`;
    return `${stage === undefined ? 'a pause' : `stage ${stage}`} of run ${id}`;
  };
  switch (event.type) {
    case 'approval.voted':
      return ['approval.voted', `Gave one of the approvals for ${pause(event.data.approvalId)}`];
    case 'approval.decided': {
      const what = pause(event.data.approvalId);
      if (event.data.choice === 'abort') return ['approval.aborted', `Aborted at ${what}`];
      if (event.data.choice === 'request_changes') {
        return ['approval.changes_requested', `Requested changes to ${what}`];
      }
      const decision = ledger.get('approval', event.data.approvalId)?.decision;
      if (decision?.imported) {
        const kind = decision.bypass ? 'a bypass' : 'an approval';
        return ['approval.approved', `Imported ${kind} of ${what}, which is not a review here`];
      }
      if (decision?.withoutServer) {
        return ['approval.approved', `Approved ${what} with no server, which is not a review`];
      }
      return event.data.bypass
        ? ['approval.bypassed', `Bypassed the approval of ${what}`]
        : ['approval.approved', `Approved ${what}`];
    }
    case 'artifact.saved': {
      const { edit, path } = event.data;
      const isPersons = edit && event.origin?.via === 'web';
      return isPersons
        ? ['artifact.edited', `Edited ${path} at ${pause(edit.approvalId)}`]
        : undefined;
    }
    case 'run.aborted':
      return ['run.aborted', `Aborted run ${id}`];
    case 'run.retried': {
      const { backTo } = event.data;
      return [
        'run.retried',
        backTo ? `Sent run ${id} back to stage ${backTo}` : `Retried run ${id}`,
      ];
    }
    case 'run.told':
      return ['run.told', `Sent a message to the agent of run ${id}`];
    case 'run.taken_over':
      return ['run.taken_over', `Took over run ${id} on ${event.data.machine}`];
    case 'task.claimed':
      return event.data.reassigned
        ? ['task.reassigned', `Assigned task ${id} to ${event.data.holder}`]
        : ['task.claimed', `Claimed task ${id} for ${event.data.holder}`];
    case 'task.released':
      return ['task.released', `Released the claim of ${event.data.holder} on task ${id}`];
    case 'handoff.picked_up':
      return ['handoff.picked_up', `Picked up handoff ${id}`];
    case 'lesson.decided':
      return event.data.accepted
        ? ['lesson.accepted', `Accepted lesson ${id}`]
        : ['lesson.rejected', `Rejected lesson ${id}`];
    case 'comment.edited':
    case 'comment.deleted': {
      const did = event.type === 'comment.edited' ? 'Edited' : 'Deleted';
      if (event.data.copyId) return undefined;
      return [event.type, `${did} their comment on ${event.data.subject} ${id}`];
    }
    case 'subject.deleted':
      return ['subject.deleted', `Deleted ${event.data.subject} ${id}`];
    default:
      return undefined;
  }
}

export async function auditEvents(tx: Tx, { projectId, events, ledger }: Committed): Promise<void> {
  for (const event of events) {
    const entry = auditEntryFor(event, ledger);
    if (!entry) continue;
    await audit(tx, projectId, event, ...entry, {
      subject: subjectOf(event),
      stream: event.stream,
    });
  }
}
