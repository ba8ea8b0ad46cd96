// `approve` and `reject`, where what waits is a guarded call or a question.
import { guardWords } from '@/lib/domain/ask-words';
import { terminalMayApprove } from '@/lib/domain/approval-rules';
import type { Approval, Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { pageUrl } from '@/lib/local/store/workspace/link';
import { answerApproval, type Answer } from '@/lib/local/work/runs/answer';
import { EXIT, refusalError, type Context } from '../terminal';
import { askLines } from './show-asks';

function didTo(ask: Approval, { choice }: Answer): string {
  const what = ask.kind === 'guard' ? `this call, at ${guardWords(ask)}` : 'this question';
  if (choice === 'abort') return `Aborted the run at ${what}`;
  if (choice === 'approve') return `Allowed ${what}`;
  return `${ask.kind === 'guard' ? 'Refused' : 'Declined'} ${what}`;
}

/** `isNamed`: the person gave its id. Otherwise the agent may be at another call than they last saw. */
export async function decideAsk(
  context: Context,
  { run, ask, isNamed }: { run: Run; ask: Approval; isNamed: boolean },
  answer: Answer,
): Promise<number> {
  const { workspace } = context;
  const { choice, bypass } = answer;
  const mayAllow = ask.kind === 'guard' && (bypass || terminalMayApprove(run, ask));
  const confirms = choice === 'approve' && mayAllow && !isNamed && context.canPrompt;
  if (confirms) {
    context.info(`This waits at ${oneLine(guardWords(ask))}:\n${askLines(ask)}`);
    if (!(await context.confirm('Allow it?', { flag: '--id' }))) {
      context.info('Nothing was decided.');
      return EXIT.failed;
    }
  }
  const outcome = await answerApproval(workspace, ask, answer);
  if (!outcome.ok) {
    const { link } = workspace;
    const page = outcome.code === 'forbidden' && link && pageUrl(link, `approvals/${ask.id}`);
    throw refusalError(page ? { ...outcome, hint: `${outcome.hint ?? ''}\n${page}` } : outcome);
  }
  if (outcome.why) context.warn(`The server has not confirmed this yet. ${outcome.why}`);
  const { id: approvalId, stage, kind, guards, call, question } = ask;
  const status = workspace.journal.get('run', run.id)?.status;
  const { confirmed } = outcome;
  const line = `${oneLine(didTo(ask, answer))} (run ${shortId(run.id)})`;
  context.result(
    { id: run.id, status, approvalId, stage, choice, confirmed, kind, guards, call, question },
    confirms ? `${line}.` : `${line}:\n${askLines(ask)}`,
  );
  return EXIT.done;
}
