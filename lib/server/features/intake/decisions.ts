// Changes that only one side can win.
import { randomUUID } from 'node:crypto';
import { decide } from '@/lib/domain/decide';
import type { Principal } from '@/lib/domain/verdict';
import type { Command, Draft, Subject, UnkeyedCommand } from '@/lib/domain/model';
import { commentOfIdleAnswer } from '@/lib/domain/remarks';
import type { DecisionResponse, StoredEvent } from '@/lib/protocol/sync';
import type { Batch } from '../../events/batch';
import { commitIf } from '../../events/commit';
import type { Tx } from '../../store/db';
import { addFact } from './facts';
import { asSystem, complete, onCommitted, write, type Author } from './write';

/** Whether an event is what this command leads to, and not another's use of the same key. */
function follows(event: StoredEvent, command: Command): boolean {
  const is = (type: string, stream: string): boolean =>
    event.type === type && event.stream === stream;
  switch (command.type) {
    case 'approval.decide': {
      const choice = event.type === 'approval.voted' ? 'approve' : event.data.choice;
      return event.data.approvalId === command.approvalId && choice === command.choice;
    }
    case 'run.abort':
      return is('run.aborted', command.runId);
    case 'run.retry':
      return is('run.retried', command.runId);
    case 'run.tell':
      return is('run.told', command.runId);
    case 'run.take_over':
      return is('run.taken_over', command.runId);
    case 'task.claim':
    case 'task.reassign':
      return is('task.claimed', command.taskId) && event.data.holder === command.holder;
    case 'task.release':
      return is('task.released', command.taskId);
    case 'handoff.pick_up':
      return is('handoff.picked_up', command.handoffId);
    case 'lesson.decide':
      return is('lesson.decided', command.lessonId) && event.data.accepted === command.accepted;
    case 'subject.delete':
      return is('subject.deleted', command.id);
  }
}

/** A run that began with no server has one, if its terminal comes here to approve. Older CLIs do not say so. */
function putUnderRules(batch: Batch, author: Author, command: Command): void {
  if (command.type !== 'approval.decide' || command.choice !== 'approve') return;
  const approval = batch.ledger.get('approval', command.approvalId);
  const run = approval?.status === 'open' && batch.ledger.get('run', approval.stream);
  if (!run || run.authority === 'server') return;
  batch.append(
    complete(
      author,
      { type: 'run.updated', stream: run.id, data: { authority: 'server' } },
      batch.now,
    ),
  );
}

/** Losing is an ordinary result. The same key again gives the same event and decides nothing. */
export function runDecision(
  author: Author & { principal: Principal },
  given: Command | UnkeyedCommand,
): Promise<DecisionResponse> {
  const command = { ...given, key: ('key' in given && given.key) || randomUUID() } as Command;
  return write(author.project.id, {
    run(batch): DecisionResponse {
      const earlier = batch.find(command.key);
      if (earlier && !earlier.superseded && follows(earlier, command)) {
        return { ok: true, event: earlier };
      }
      const { principal } = author;
      if (principal.kind === 'terminal') putUnderRules(batch, author, command);
      const { ledger, rules, roleOf, tellersOf } = batch;
      const verdict = decide(ledger, command, { principal, rules, roleOf, tellersOf });
      const isIdle = verdict.ok ? !verdict.event : verdict.code === 'lost';
      const words =
        isIdle && command.type === 'approval.decide' && commentOfIdleAnswer(ledger, command);
      if (words) addFact(batch, author, words);
      if (!verdict.ok) return verdict;
      if (!verdict.event) return { ok: true };
      if (earlier) {
        const message = 'This key was already used for something else.';
        return { ok: false, code: 'invalid', message, hint: 'Give each decision a new key.' };
      }
      return { ok: true, event: batch.append(complete(author, verdict.event, batch.now)) };
    },
  });
}

/** For retention. False if there is no such thing, or if `onlyIf` says that it must stay. */
export async function deleteAsSystem(
  projectId: string,
  subject: Subject,
  id: string,
  onlyIf: (tx: Tx) => Promise<boolean> = () => Promise.resolve(true),
): Promise<boolean> {
  const author = asSystem(projectId);
  const draft: Draft = { id: randomUUID(), type: 'subject.deleted', stream: id, data: { subject } };
  const deleted = await commitIf(
    projectId,
    onlyIf,
    {
      run: (batch) =>
        batch.ledger.get(subject, id) && batch.append(complete(author, draft, batch.now)),
    },
    onCommitted,
  );
  return deleted !== undefined;
}
