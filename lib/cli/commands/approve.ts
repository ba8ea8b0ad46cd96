import type { Command } from 'commander';
import { choiceMeant } from '@/lib/domain/approval-rules';
import { isAsk } from '@/lib/domain/asks';
import { WaypostError } from '@/lib/domain/errors';
import { stageForChanges } from '@/lib/domain/going-back';
import type { Choice } from '@/lib/domain/model';
import { shortId, stageTyped } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { isLocked } from '@/lib/local/system/lock';
import { answerApproval, openApprovalOf, refuseInsideStage } from '@/lib/local/work/runs/answer';
import type { Answer } from '@/lib/local/work/runs/answer';
import { runPageUrl } from '@/lib/local/work/runs/describe-run';
import { findRun } from '@/lib/local/work/runs/find-run';
import { hasWorkerHere, runnerLockPath } from '@/lib/local/work/runs/home';
import { noAgentWarning } from '../runs/back-words';
import { decideAsk } from '../runs/decide-ask';
import { action, refusalError, type Context } from '../terminal';

interface Options {
  comment?: string;
  stage?: string;
  id?: string;
  bypass?: boolean;
  abort?: boolean;
  to?: string;
}

const DID: Record<Choice, string> = {
  approve: 'Approved',
  request_changes: 'Requested changes to',
  abort: 'Aborted the run at',
};

function demandFeedback({ choice, comment }: Answer): void {
  if (choice !== 'request_changes' || comment?.trim()) return;
  const hint = 'Add --comment "what should change", or --abort to end the run.';
  throw new WaypostError('usage', 'The stage needs to be told what to change.', hint);
}

async function decide(
  context: Context,
  reference: string,
  answer: Answer,
  { stage, id: approvalId }: Options,
): Promise<number | void> {
  const { workspace } = context;
  refuseInsideStage(workspace);
  const run = await findRun(workspace, reference, 'act');
  const wanted = { ...answer, stage, id: approvalId };
  // A no to an ask needs no reason.
  if (!run.openAskIds && !run.plan?.budget) demandFeedback(answer);
  const approval = openApprovalOf(workspace, run, wanted);
  if (isAsk(approval))
    return decideAsk(context, { run, ask: approval, isNamed: approvalId !== undefined }, answer);
  const isBudget = approval.kind === 'budget';
  if (!isBudget) demandFeedback(answer);
  const hasRunner = isLocked(runnerLockPath(workspace, run.id));
  const named = answer.backTo && (stageTyped(run, answer.backTo) ?? answer.backTo);
  const outcome = await answerApproval(workspace, approval, { ...answer, backTo: named });
  if (!outcome.ok) {
    const page = outcome.code === 'forbidden' && runPageUrl(workspace, run.id);
    throw refusalError(page ? { ...outcome, hint: `${outcome.hint ?? ''}\n${page}` } : outcome);
  }
  if (outcome.why)
    context.warn(
      `The server has not confirmed this. An answer that reached it first will stand. ${outcome.why}`,
    );

  const choice = choiceMeant(approval, answer.choice);
  const backTo = choice === 'request_changes' ? stageForChanges(run, approval, named) : undefined;
  const warning = backTo && !named && noAgentWarning(run, approval);
  if (warning) context.warn(warning);
  const back = backTo && backTo !== approval.stage ? ` It goes back to ${oneLine(backTo)}.` : '';
  const id = shortId(run.id);
  let next = hasRunner ? 'Its runner goes on.' : `Resume with: waypost resume ${id}`;
  if (!hasRunner && hasWorkerHere(workspace)) next = 'The worker carries it on.';
  if (run.owner !== workspace.id) next = `It takes effect on ${oneLine(run.machine)}.`;
  const ofBudget = choice === 'approve' ? 'more budget' : 'its budget';
  const what = isBudget ? ofBudget : oneLine(approval.stage ?? 'the request');
  const goesOn = choice !== 'abort' && run.kind === 'pipeline';
  const status = workspace.journal.get('run', run.id)?.status;
  context.result(
    {
      id: run.id,
      status,
      approvalId: approval.id,
      stage: approval.stage,
      choice,
      backTo,
      confirmed: outcome.confirmed,
    },
    `${DID[choice]} ${what} (run ${id}).${back}${goesOn ? `\n${next}` : ''}`,
  );
}

function approve(
  context: Context,
  reference: string,
  { comment, bypass, ...which }: Options,
): Promise<number | void> {
  return decide(context, reference, { choice: 'approve', comment, bypass }, which);
}

function reject(
  context: Context,
  reference: string,
  { comment, abort, to, ...which }: Options,
): Promise<number | void> {
  if (to !== undefined && (abort || !to.trim())) {
    const cause = abort ? 'An aborted run goes back to no stage.' : '--to names no stage.';
    throw new WaypostError('usage', cause, 'Use --to <stage> with --comment, or --abort alone.');
  }
  return decide(
    context,
    reference,
    { choice: abort ? 'abort' : 'request_changes', comment, backTo: to },
    which,
  );
}

export function register(program: Command): void {
  const pauseCommand = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument('<run>', 'an id, a unique prefix, or "last"')
      .option('--stage <name>', 'only if this is the stage that waits')
      .option('--id <id>', 'only this pause, guarded call or question');
  pauseCommand('approve', 'let a paused run, or a guarded call, go on')
    .option('--comment <text>', 'a comment for the record and for later prompts')
    .option('--bypass', 'with a server, approve here instead of on the dashboard; the team sees it')
    .examples('waypost approve last', 'waypost approve 4bf7d4e0 --stage plan')
    .action(action(approve));
  pauseCommand(
    'reject',
    'send a paused stage back with feedback, refuse a guarded call, or abort the run',
  )
    .option('--comment <text>', 'what should change')
    .option('--to <stage>', "the earlier stage that should fix it (default: the stage's backTo)")
    .option('--abort', 'end the run instead')
    .examples(
      'waypost reject last --comment "Keep the old flag working"',
      'waypost reject last --to implement --comment "Handle an empty cart"',
    )
    .action(action(reject));
}
