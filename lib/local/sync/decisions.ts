import { randomUUID } from 'node:crypto';
import { isImportedHistory } from '@/lib/domain/admit';
import { terminalMayApprove } from '@/lib/domain/approval-rules';
import { decide } from '@/lib/domain/decide';
import { OFFLINE } from '@/lib/domain/verdict';
import { isWaypostError, WaypostError } from '@/lib/domain/errors';
import type { Command, Refusal, UnkeyedCommand } from '@/lib/domain/model';
import { redact } from '@/lib/domain/redact';
import { commentOfIdleAnswer } from '@/lib/domain/remarks';
import type { DecisionResponse } from '@/lib/protocol/sync';
import type { Workspace } from '../store/workspace/workspace';
import { secretsToKeepBack } from '../system/secrets';
import { putUnderRules } from './authority';
import { ServerClient } from './client';
import { noteContact, onKnownHistory, pullEvents, pushEvents } from './exchange';

/** `confirmed` is false while the server has yet to agree; `why` then says what kept it away. */
export type DecisionOutcome = { ok: true; confirmed: boolean; why?: string } | Refusal;

/** A hanging server may hold a decision up this long before the workspace goes on without it. */
const PATIENCE = { timeoutMs: 5000 };

/** Only the server can weigh these: a take-over has a rival, and a bypass has the project's rules. */
function needsServer(workspace: Workspace, command: Command): boolean {
  const { journal } = workspace;
  if (command.type === 'run.take_over')
    return !!workspace.link || !isImportedHistory(journal.get('run', command.runId));
  if (command.type !== 'approval.decide' || !command.bypass) return false;
  const approval = journal.get('approval', command.approvalId);
  const run = approval && journal.get('run', approval.stream);
  return !!approval && !!run && !terminalMayApprove(run, approval);
}

function decideHere(workspace: Workspace, command: Command): { ok: true } | Refusal {
  return workspace.journal.transaction(() => {
    // The server took it after all, and only its answer was lost.
    if (workspace.journal.hasEvent(command.key)) return { ok: true };
    const verdict = decide(workspace.journal, command, OFFLINE);
    if (!verdict.ok) {
      const words =
        verdict.code === 'lost' &&
        command.type === 'approval.decide' &&
        commentOfIdleAnswer(workspace.journal, command);
      if (words) workspace.record([words]);
      return verdict;
    }
    if (verdict.event) workspace.record([verdict.event]);
    return { ok: true };
  });
}

async function withoutSecrets(workspace: Workspace, command: Command): Promise<Command> {
  const { known } = await secretsToKeepBack(workspace.secrets);
  const clean = (text?: string): string | undefined => text && redact(text, known);
  if (command.type === 'approval.decide') return { ...command, comment: clean(command.comment) };
  if (command.type === 'run.tell') return { ...command, body: redact(command.body, known) };
  return command.type === 'run.abort' ? { ...command, reason: clean(command.reason) } : command;
}

async function decideOnServer(
  workspace: Workspace,
  client: ServerClient,
  command: Command,
): Promise<DecisionOutcome> {
  const { journal, actor } = workspace;
  const sent = { command: await withoutSecrets(workspace, command), actor };
  const words = command.type === 'approval.decide' && commentOfIdleAnswer(journal, command);
  journal.outbox.expect(words ? [command.key, words.id] : [command.key]);
  let answer: DecisionResponse | undefined;
  while (!answer) {
    await pushEvents(workspace, client, PATIENCE);
    answer = await onKnownHistory(workspace, client, PATIENCE, (generation) =>
      client.json<DecisionResponse>('/decisions', { ...PATIENCE, json: { ...sent, generation } }),
    );
  }
  noteContact(workspace);
  // The decision stands even if this pull fails; the next one fills in what came before it.
  await pullEvents(workspace, client, PATIENCE).catch(() => undefined);
  if (!answer.ok) return answer;
  if (answer.event) journal.outbox.absorb([answer.event]);
  journal.outbox.adopt(command.key);
  return { ok: true, confirmed: true };
}

/**
 * Settles a decision with whoever has the authority, and leaves the journal showing the result.
 * With the server out of reach, one that the terminal may make is recorded here, unconfirmed; the
 * server weighs it when it arrives. One that needs the server throws.
 */
export async function submitDecision(
  workspace: Workspace,
  unkeyed: UnkeyedCommand,
): Promise<DecisionOutcome> {
  const command = { ...unkeyed, key: randomUUID() } as Command;
  const { link } = workspace;
  if (command.type === 'approval.decide') {
    const { journal } = workspace;
    putUnderRules(
      workspace,
      journal.get('run', journal.get('approval', command.approvalId)?.stream ?? ''),
    );
  }
  let why: string | undefined;
  if (link) {
    try {
      return await decideOnServer(workspace, new ServerClient(link), command);
    } catch (error) {
      if (!isWaypostError(error)) throw error;
      noteContact(workspace, error);
      // The server was there, and said no to this person.
      if (error.code === 'forbidden' || error.code === 'unauthorized') throw error;
      if (needsServer(workspace, command)) {
        throw new WaypostError(
          error.code,
          `${error.message} This decision needs the server.`,
          'Try again when it answers.',
        );
      }
      why = error.message;
    }
  } else if (needsServer(workspace, command)) {
    throw new WaypostError(
      'unreachable',
      'This decision needs the server, and the workspace is not linked.',
      'Run: waypost link <project>',
    );
  }
  const result = decideHere(workspace, command);
  return result.ok ? { ok: true, confirmed: !link, why } : result;
}
