import { askText } from '@/lib/domain/ask-words';
import { isAsk } from '@/lib/domain/asks';
import { alreadyDecided } from '@/lib/domain/decide-approval';
import { WaypostError } from '@/lib/domain/errors';
import type { Approval, Choice, Run } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { redact } from '@/lib/domain/redact';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import type { Workspace } from '../../store/workspace/workspace';
import { submitDecision, type DecisionOutcome } from '../../sync/decisions';
import { knownSecrets } from '../../system/secrets';
import { openAsks, wayToAnswer } from './open-asks';

export interface Answer {
  choice: Choice;
  comment?: string;
  bypass?: boolean;
  backTo?: string;
}

/** A stage is the work that waits to be judged, so it cannot be the judge. */
export function refuseInsideStage(workspace: Workspace): void {
  const { WAYPOST_RUN_ID: runId } = workspace.env;
  if (!runId || workspace.journal.get('run', runId)?.kind !== 'pipeline') return;
  throw new WaypostError(
    'forbidden',
    `A stage cannot decide on an approval, and this command comes from one of run ${shortId(runId)}.`,
    'A person decides, in their own terminal or in the browser.',
  );
}

function notWaiting(workspace: Workspace, run: Run, what: string, last?: Approval): WaypostError {
  const answered = last ? ` ${alreadyDecided(last).message}` : '';
  // `last` is the newest run, which need not be the one whose agent waits.
  const elsewhere = openAsks(workspace)
    .filter(({ runId }) => runId !== run.id)
    .slice(-3)
    .map(
      ({ runId, about, next }) => `Run ${shortId(runId)} waits at "${oneLine(about, 60)}": ${next}`,
    );
  return new WaypostError(
    'conflict',
    `Run ${shortId(run.id)} is not waiting for ${what}.${answered}`,
    [`See where it stands: waypost runs show ${shortId(run.id)}`, ...elsewhere].join('\n'),
  );
}

function whichOf(run: Run, open: readonly Approval[]): WaypostError {
  const lines = open.map((each) => {
    const about = isAsk(each) ? askText(each) : (each.question ?? each.stage ?? '');
    const kind = isAsk(each) ? each.kind : 'approval';
    return `  ${shortId(each.id)}  ${kind.padEnd(8)}  ${oneLine(redact(about, knownSecrets()), 100)}`;
  });
  const message = `Run ${shortId(run.id)} waits for several answers:\n${lines.join('\n')}`;
  return new WaypostError('ambiguous', message, 'Name one with --id.');
}

/** With an id, only the one that it names. */
function approvalsOf({ journal }: Workspace, run: Run, id?: string): Approval[] {
  const all = journal.list('approval', { stream: run.id });
  if (id === undefined) return all;
  const named = id ? all.filter((each) => each.id.startsWith(id.toLowerCase())) : [];
  if (named.length > 1) throw whichOf(run, named);
  if (named.length > 0) return named;
  const message = `Run ${shortId(run.id)} has asked nothing under the id "${oneLine(id, 40)}".`;
  throw new WaypostError('not_found', message, 'See what waits: waypost status');
}

const isOpen = ({ status }: Approval): boolean => status === 'open';

export interface Wanted extends Pick<Answer, 'choice' | 'backTo'> {
  /** Only the pause after this stage. */
  stage?: string;
  /** An approval's id, or its start. */
  id?: string;
}

/**
 * What a yes or a no on this run is for. Where that could be an ask and something else, the person
 * must say which. With nothing open, the error says who answered the last.
 */
export function openApprovalOf(
  workspace: Workspace,
  run: Run,
  { choice, backTo, stage, id }: Wanted,
): Approval {
  const meansPause = stage !== undefined || backTo !== undefined;
  const approvals = approvalsOf(workspace, run, id).filter(
    (each) => !(meansPause && isAsk(each)) && (stage === undefined || each.stage === stage),
  );
  const open = approvals.filter(isOpen);
  const meant = open.filter(
    ({ kind }) => kind !== 'prompt' && (kind !== 'question' || choice !== 'approve'),
  );
  if (meant.length > 1 && meant.some(isAsk) && choice !== 'abort') throw whichOf(run, meant);
  const [first = open[0]] = meant;
  if (!first)
    throw notWaiting(
      workspace,
      run,
      `approval${stage ? ` of stage "${stage}"` : ''}`,
      approvals.at(-1),
    );
  if (first.kind !== 'question' || choice !== 'approve') return first;
  const message = `Run ${shortId(run.id)} asks a question, which needs an answer and not a yes.`;
  throw new WaypostError('conflict', message, `Next: ${wayToAnswer(workspace, run, first)}`);
}

export function openQuestionOf(workspace: Workspace, run: Run, id?: string): Approval {
  const questions = approvalsOf(workspace, run, id).filter(({ kind }) => kind === 'question');
  const open = questions.filter(isOpen);
  if (open.length > 1) throw whichOf(run, open);
  if (open[0]) return open[0];
  throw notWaiting(workspace, run, 'the answer to a question', questions.at(-1));
}

export function answerApproval(
  workspace: Workspace,
  approval: Approval,
  answer: Answer,
): Promise<DecisionOutcome> {
  if ((answer.comment?.length ?? 0) > LIMITS.textChars) {
    const message = `The comment is longer than ${LIMITS.textChars} characters.`;
    throw new WaypostError('too_large', message, 'Put the detail in a file, and name the file.');
  }
  return submitDecision(workspace, { type: 'approval.decide', approvalId: approval.id, ...answer });
}
