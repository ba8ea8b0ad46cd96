// Drives a run in this terminal, and says what to do next when it stops.
import { terminalMayApprove } from '@/lib/domain/approval-rules';
import { nameOf, personOf } from '@/lib/domain/identity';
import type { Approval, Run } from '@/lib/domain/model';
import { costOf, describeCost } from '@/lib/domain/prices';
import { redact } from '@/lib/domain/redact';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { driveRun, type Outcome } from '@/lib/local/runner/drive';
import { readRun, type HeldRun, type Operator } from '@/lib/local/runner/driven-run';
import { loadSettings } from '@/lib/local/store/settings';
import { pricesOf } from '@/lib/local/store/settings/prices';
import { knownSecrets } from '@/lib/local/system/secrets';
import { describeRun, runPageUrl } from '@/lib/local/work/runs/describe-run';
import { catchUp } from '@/lib/local/work/runs/find-run';
import { hasWorkerHere, homeOf } from '@/lib/local/work/runs/home';
import { EXIT, type Context } from '../terminal';
import type { RunOptions } from './mode-options';
import { askAtPause } from './pause-prompt';
import { LOCALES, pauseWords, type PauseWords } from './pause-words';
import { displayPath, RunDisplay } from './run-display';
import { catchSignals } from './signals';
import { icon } from './status';

const EXIT_CODES: Record<Outcome, number> = {
  completed: EXIT.done,
  failed: EXIT.failed,
  aborted: EXIT.failed,
  deleted: EXIT.failed,
  taken_over: EXIT.failed,
  left: EXIT.paused,
  no_answer: EXIT.paused,
  interrupted: EXIT.paused,
};

async function explainSetUp(context: Context, run: HeldRun): Promise<void> {
  const { workspace, plan, mode, folder } = run;
  const { link } = workspace;
  const named = (provider: unknown): string =>
    typeof provider === 'string' ? provider : JSON.stringify(provider);
  const facts = {
    Profile: readRun(run)?.agent,
    Stages: plan.stages.map(({ name }) => name).join(', '),
    Provider: [plan.provider, ...(plan.fallback ?? [])].filter(Boolean).map(named).join(', then '),
    Mode: Object.entries(mode)
      .flatMap(([name, on]) => (on ? name : []))
      .join(', '),
    Workspace: workspace.root,
    Settings: (await loadSettings(context.workspace)).file ?? 'the defaults',
    Journal: workspace.journal.path,
    Folder: folder?.path,
    Server: link && `${link.url}, project ${link.project}`,
  };
  for (const [name, value] of Object.entries(facts)) {
    context.info(`${`${name}:`.padEnd(11)}${oneLine(redact(value || 'none', knownSecrets()))}`);
  }
}

function howToAnswer(run: HeldRun, record: Run): string[] {
  const id = shortId(run.id);
  const approval = run.workspace.journal.get('approval', record.openApprovalIds[0] ?? '');
  if (!approval) return [];
  const page = runPageUrl(run.workspace, run.id) ?? "the project's dashboard";
  return [
    `  Approve:     ${terminalMayApprove(record, approval) ? `waypost approve ${id}` : page}`,
    approval.kind === 'budget'
      ? `  Stop it:     waypost reject ${id}`
      : `  Send back:   waypost reject ${id} --comment "what should change"`,
  ];
}

function closingLines(
  run: HeldRun,
  outcome: Outcome,
  { paint, prices }: RunDisplay,
  words: PauseWords,
): string[] {
  const record = readRun(run);
  const id = shortId(run.id);
  if (!record)
    return [`${icon('aborted', paint)} Run ${id} was deleted, so its runner has stopped.`];
  const resume = `  Resume with: waypost resume ${id}`;
  const onAnswer = hasWorkerHere(run.workspace)
    ? '  The worker carries it on once it is answered.'
    : resume;
  const worktree = homeOf(run.workspace, run.id)?.worktree;
  const undo =
    run.mode.snapshots && !worktree ? [`  Undo it:     waypost run --restore ${id}`] : [];
  switch (outcome) {
    case 'completed': {
      const { branch } = record;
      const spent = costOf(record, prices);
      const cost = spent.usd === undefined ? '' : `, cost ${describeCost(spent)}`;
      return [
        `${icon('completed', paint)} Run ${id} completed${cost}`,
        ...(worktree
          ? [
              `  Its changes are in ${displayPath(worktree.path)}. Commit them there, then: git merge ${branch}`,
            ]
          : []),
        `  Details:     waypost runs show ${id}`,
      ];
    }
    case 'failed':
      return [
        `${icon('failed', paint)} Run ${id} failed at ${oneLine(record.currentStage ?? '')}`,
        run.mode.resumable
          ? resume
          : '  It was not saved for resuming. Next time, add --resumable.',
        ...undo,
      ];
    case 'taken_over':
      return [
        `${icon('aborted', paint)} Run ${id} was taken over by ${oneLine(`${personOf(record)} on ${record.machine}`)}, so this runner has stopped.`,
      ];
    case 'deleted':
    case 'aborted': {
      const by = `${record.abortedBy && nameOf(record.abortedBy)}${record.error ? `: ${record.error}` : ''}`;
      return [`${icon('aborted', paint)} Run ${id} was aborted by ${oneLine(by, 300)}`, ...undo];
    }
    case 'interrupted':
      return [`${icon('paused', paint)} Run ${id} was interrupted, and is paused`, resume];
    case 'no_answer':
      return [`  ${words.noAnswer}.`, ...howToAnswer(run, record), onAnswer];
    case 'left':
      return [`  Run ${id} is paused.`, ...howToAnswer(run, record), onAnswer];
  }
}

export async function operate(
  context: Context,
  run: HeldRun,
  options: RunOptions,
  verb: 'Run' | 'Resuming run',
): Promise<number> {
  const signals = catchSignals();
  const { workspace, settings } = run;
  const { locale } = settings.execution.stages.prompts;
  const { words, known } = pauseWords(locale);
  if (!known)
    context.warn(
      `There are no prompts in "${locale}", so they are in English. Known: ${LOCALES.join(', ')}.`,
    );
  if (options.verbose) await explainSetUp(context, run);

  const prices = await pricesOf(run.workspace);
  const display = new RunDisplay(context, run, words, options.verbose ?? false, prices);
  const { agent, title, branch } = readRun(run) ?? {};
  display.say(
    `${display.paint.bold(`${verb} ${shortId(run.id)}`)}  ${oneLine(redact(`${agent}: ${title}`, knownSecrets()), 100)}`,
  );
  const worktree = homeOf(workspace, run.id)?.worktree;
  const where = [
    run.folder && `Saved in ${displayPath(run.folder.path)}`,
    runPageUrl(workspace, run.id),
    worktree && `Branch ${branch}, from the last commit, in ${worktree.path}`,
  ];
  for (const line of where) if (line) display.say(display.paint.dim(line));

  const operator: Operator = {
    report: (report) => display.report(report),
    leavesAtPause: options.wait === false,
    interrupted: signals.signal,
  };
  let flagged: string | undefined;
  const flag = async (approval: Approval | undefined): Promise<void> => {
    if (!approval || approval.id === flagged || approval.kind === 'budget') return;
    flagged = approval.id;
    const { reviewLines } = await import('./review-lines');
    for (const line of await reviewLines(workspace, approval, display.paint)) display.say(line);
  };
  if (context.canPrompt) {
    operator.ask = async (approval, signal) => {
      await flag(approval);
      return askAtPause(context, run, approval, { words, signal });
    };
  }
  let outcome: Outcome;
  try {
    outcome = await driveRun(run, operator);
  } catch (error) {
    display.say(
      `Run ${shortId(run.id)} had to stop. Resume with: waypost resume ${shortId(run.id)}`,
    );
    throw error;
  } finally {
    display.close();
    signals.release();
  }
  // `waypost approve` asks nothing, so this is the last that its user sees of the pause.
  if (outcome === 'left' || outcome === 'no_answer')
    await flag(workspace.journal.get('approval', readRun(run)?.openApprovalIds[0] ?? ''));
  for (const line of closingLines(run, outcome, display, words)) display.say(line);
  // In CI the machine may be gone before the detached sender has done its work.
  const away = await catchUp(workspace);
  if (away && workspace.journal.outbox.unsent(run.id).events > 0)
    context.info(
      'The server has not got all of this yet. It is kept, and `waypost sync` sends it.',
    );
  const record = readRun(run);
  if (context.json)
    context.result(
      record
        ? describeRun(workspace, record)
        : { id: run.id, agent, status: 'aborted', stages: [] },
      '',
    );
  return EXIT_CODES[outcome];
}
