// The question in the terminal at a pause.
import { createInterface } from 'node:readline';
import { terminalMayApprove } from '@/lib/domain/approval-rules';
import { subjectOf } from '@/lib/domain/concerns/concerns';
import { messageOf } from '@/lib/domain/errors';
import type { Approval } from '@/lib/domain/model';
import { readRun, type HeldRun } from '@/lib/local/runner/driven-run';
import { historyOf } from '@/lib/local/store/journal/refusals';
import { openInBrowser } from '@/lib/local/system/browser';
import { answerApproval, type Answer } from '@/lib/local/work/runs/answer';
import { runPageUrl } from '@/lib/local/work/runs/describe-run';
import { printDiff } from '../snapshots/print-diff';
import type { Context } from '../terminal';
import { noAgentWarning } from './back-words';
import type { PauseWords } from './pause-words';

type Offer = 'approve' | 'changes' | 'abort' | 'open' | 'diff' | 'quit';
type ReadLine = (prompt: string) => Promise<string | undefined>;

/** The first of each is the key that is shown. An empty line means nothing, so Enter never approves. */
const REPLIES: Record<Offer, string[]> = {
  approve: ['a', 'approve', 'y', 'yes'],
  changes: ['r', 'reject', 'request changes'],
  abort: ['x', 'abort'],
  open: ['o', 'open'],
  diff: ['d', 'diff'],
  quit: ['q', 'quit'],
};

function label(offer: Offer, words: PauseWords): string {
  const [key = ''] = REPLIES[offer];
  const word = words[offer];
  return word.startsWith(key) ? `[${key}]${word.slice(1)}` : `[${key}] ${word}`;
}

/** The snapshots to compare: the uncommitted work that the run began on, then what nobody has approved. */
function reviewedRanges(
  { workspace, id }: HeldRun,
  approval: Approval,
): { from: string; to: string }[] {
  const { inherited, own } = subjectOf(historyOf(workspace.journal, id), approval);
  return [inherited, own].flatMap((span) => {
    const [from, to] = [span?.from?.snapshot?.id, span?.to.snapshot?.id];
    return from && to ? [{ from, to }] : [];
  });
}

async function readAnswer(
  offer: Offer,
  words: PauseWords,
  readLine: ReadLine,
): Promise<Answer | undefined> {
  if (offer === 'approve') return { choice: 'approve' };
  if (offer === 'changes') {
    const comment = await readLine(`  ${words.whatToChange} `);
    return comment ? { choice: 'request_changes', comment } : undefined;
  }
  const sure = /^y(es)?$/i.test((await readLine(`  ${words.confirmAbort} [y/N] `)) ?? '');
  return sure ? { choice: 'abort' } : undefined;
}

async function converse(
  context: Context,
  run: HeldRun,
  approval: Approval,
  { words, readLine }: { words: PauseWords; readLine: ReadLine },
): Promise<'answered' | 'quit' | 'no_answer'> {
  const { workspace } = run;
  const record = readRun(run);
  const url = runPageUrl(workspace, run.id);
  const isBudget = approval.kind === 'budget';
  const ranges = isBudget ? [] : reviewedRanges(run, approval);
  const mayApprove = record !== undefined && terminalMayApprove(record, approval);
  const offers = [
    mayApprove && 'approve',
    url && 'open',
    ranges.length > 0 && 'diff',
    !isBudget && 'changes',
    'abort',
    'quit',
  ].filter(Boolean) as Offer[];

  for (;;) {
    const typed = await readLine(`  ${offers.map((offer) => label(offer, words)).join('  ')} > `);
    if (typed === undefined) return 'no_answer';
    const offer = (Object.keys(REPLIES) as Offer[]).find((each) =>
      REPLIES[each].includes(typed.toLowerCase()),
    );
    if (offer === 'quit') return 'quit';
    try {
      if (offer === 'open' && url && !(await openInBrowser(url)))
        context.info(`No browser could be started. Open ${url}`);
      for (const range of offer === 'diff' ? ranges : []) await printDiff(workspace, range);
      if (!offer || offer === 'open' || offer === 'diff') continue;
      if (isBudget && offer === 'changes') continue;
      const warning = offer === 'changes' && record && noAgentWarning(record, approval);
      if (warning) context.warn(warning);
      const answer = await readAnswer(offer, words, readLine);
      const outcome = answer && (await answerApproval(workspace, approval, answer));
      if (outcome?.ok) return 'answered';
      if (outcome) context.info(`  ${outcome.message}`);
    } catch (error) {
      context.warn(messageOf(error));
    }
  }
}

export async function askAtPause(
  context: Context,
  run: HeldRun,
  approval: Approval,
  { words, signal }: { words: PauseWords; signal: AbortSignal },
): Promise<'answered' | 'quit' | 'no_answer'> {
  if (process.stdin.readableEnded) return 'no_answer';
  const lines = createInterface({ input: process.stdin, output: process.stderr, signal });
  const typed = lines[Symbol.asyncIterator]();
  let state: 'open' | 'closed' | 'interrupted' = 'open';
  lines.once('close', () => (state = state === 'open' ? 'closed' : state));
  lines.on('SIGINT', () => {
    state = 'interrupted';
    lines.close();
  });
  const readLine: ReadLine = async (prompt) => {
    if (state !== 'open') return undefined;
    lines.setPrompt(prompt);
    lines.prompt();
    // A terminal that was closed gives an error, which is no answer either.
    const line = await typed.next().catch(() => undefined);
    if (line && !line.done) return line.value.trim();
    context.progress('');
    return undefined;
  };
  try {
    const reply = await converse(context, run, approval, { words, readLine });
    return (state as string) === 'interrupted' && reply === 'no_answer' ? 'quit' : reply;
  } finally {
    lines.close();
  }
}
