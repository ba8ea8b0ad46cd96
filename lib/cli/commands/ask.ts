import { InvalidArgumentError, type Command } from 'commander';
import { decidersOf } from '@/lib/domain/approval-rules';
import { askOutcome } from '@/lib/domain/ask-words';
import { WaypostError } from '@/lib/domain/errors';
import type { Approval, Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { isConversation } from '@/lib/domain/turns';
import { oneLine, plainText } from '@/lib/domain/text';
import { answerApproval, openQuestionOf, refuseInsideStage } from '@/lib/local/work/runs/answer';
import { catchUp, findRun } from '@/lib/local/work/runs/find-run';
import { wayToAnswer } from '@/lib/local/work/runs/open-asks';
import { awaitApproval, noteNoAnswer } from '@/lib/local/work/sessions/approvals';
import { closeQuestion, putQuestion } from '@/lib/local/work/sessions/questions';
import { action, EXIT, refusalError, type Context } from '../terminal';

interface Options {
  choice?: string[];
  timeout?: number;
  session?: string;
}

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** Claude Code gives a command two minutes, and its agent must get to read how to go on waiting. */
const AGENT_WAIT_MS = 100_000;

function duration(value: string): number {
  const [, amount, unit = 's'] = /^(\d{1,9}(?:\.\d+)?)([smhd])?$/.exec(value) ?? [];
  if (amount) return Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
  throw new InvalidArgumentError('Give seconds, or a time such as 30m or 8h.');
}

async function usualWait(context: Context, run: Run, { stage }: Approval): Promise<number> {
  const waitMs = (await context.settings()).execution.stages.prompts.timeout || Infinity;
  const planned = run.plan?.stages.find(({ name }) => name === stage);
  const isAgents = isConversation(run) || (planned && planned.run === undefined);
  return isAgents ? Math.min(waitMs, AGENT_WAIT_MS) : waitMs;
}

async function ask(context: Context, question: string, options: Options): Promise<number> {
  const { workspace } = context;
  const { choice: choices, session } = options;
  // Bad settings must stop the command before anyone is asked.
  if (options.timeout === undefined) await context.settings();
  const stopped = new AbortController();
  const asked = await putQuestion(workspace, { question, choices, session });
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => stopped.abort());
  const run = workspace.journal.get('run', asked.stream) as Run;
  if (asked.status === 'open')
    context.info(`Waiting for a person: ${wayToAnswer(workspace, run, asked)}`);
  const timeoutMs = options.timeout ?? (await usualWait(context, run, asked));
  // A wait that ends at once would miss an answer that is on the server already.
  if (timeoutMs < UNIT_MS.m) await catchUp(workspace);
  const { approval, problem } = await awaitApproval(workspace, asked, {
    timeoutMs,
    signal: stopped.signal,
  });

  const { id, status, decision } = approval;
  const answer = status === 'approved' ? (decision?.comment ?? '').trim() : null;
  const by = decision ? decidersOf(approval) : null;
  context.result({ id, runId: run.id, status, answer, by }, plainText(answer ?? ''));
  if (status === 'open') {
    noteNoAnswer(workspace, id);
    if (problem) context.warn(problem);
    context.info('No answer has come yet. Ask the same again to go on waiting.');
    return EXIT.paused;
  }
  closeQuestion(workspace, approval);
  if (!decision) {
    context.info('No answer came: the question ended with its run or its stage.');
    return EXIT.paused;
  }
  const reason = answer === null && decision.comment ? `: ${decision.comment}` : '.';
  context.info(plainText(`${askOutcome(approval)}${reason}`));
  return answer === null ? EXIT.failed : EXIT.done;
}

async function answer(
  context: Context,
  reference: string,
  text: string,
  options: { id?: string },
): Promise<void> {
  const { workspace } = context;
  if (!text.trim()) throw new WaypostError('usage', 'The answer is empty.', 'Give it in quotes.');
  refuseInsideStage(workspace);
  const run = await findRun(workspace, reference, 'act');
  const question = openQuestionOf(workspace, run, options.id);
  const outcome = await answerApproval(workspace, question, { choice: 'approve', comment: text });
  if (!outcome.ok) {
    const hint = `Instead, ${wayToAnswer(workspace, run, question)}`;
    throw refusalError(outcome.code === 'forbidden' ? { ...outcome, hint } : outcome);
  }
  context.result(
    { id: run.id, approvalId: question.id, question: question.question, answer: text },
    `Answered "${oneLine(question.question ?? '', 200)}" (run ${shortId(run.id)}).`,
  );
}

export function register(program: Command): void {
  program
    .command('ask')
    .description('ask a person, wait, and print the answer; exit with 3 if none came')
    .argument('<question>', 'what to ask, in quotes')
    .option(
      '--choice <text>',
      'an answer to offer (repeatable)',
      (choice: string, earlier: string[] = []) => [...earlier, choice],
    )
    .option('--timeout <time>', 'how long to wait, such as 90 (seconds), 30m or 8h', duration)
    .option('--session <name>', 'ask on this session, and not on the run that is going on')
    .examples(
      'waypost ask "Which database?" --choice SQLite --choice PostgreSQL',
      'version=$(waypost ask "Which version is this?" --timeout 8h)',
    )
    .action(action(ask));
  program
    .command('answer')
    .description("answer a run's question, where there is no server")
    .argument('<run>', 'an id, a unique prefix, or "last"')
    .argument('<text>', 'one of its choices, or your own words')
    .option('--id <id>', 'which question, if several wait')
    .examples('waypost answer last "PostgreSQL"')
    .action(action(answer));
}
