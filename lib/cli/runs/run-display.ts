// What a person sees while a run goes on.
import { relative } from 'node:path';
import { decidersOf, shortcutWords } from '@/lib/domain/approval-rules';
import { askHeadline, askOutcome } from '@/lib/domain/ask-words';
import { formatDuration } from '@/lib/domain/format';
import { nameOf } from '@/lib/domain/identity';
import type { Approval, Checkpoint, Price } from '@/lib/domain/model';
import { costOf, describeCost } from '@/lib/domain/prices';
import { redact } from '@/lib/domain/redact';
import { shortId } from '@/lib/domain/references';
import { listRemarks } from '@/lib/domain/remarks';
import { oneLine, plural, terminalText } from '@/lib/domain/text';
import { readRun, type HeldRun, type Report } from '@/lib/local/runner/driven-run';
import { knownSecrets } from '@/lib/local/system/secrets';
import { runPageUrl } from '@/lib/local/work/runs/describe-run';
import { wayToAnswer } from '@/lib/local/work/runs/open-asks';
import { colours, type Colours, type Context } from '../terminal';
import { listChangedFiles } from './changed-files';
import type { PauseWords } from './pause-words';
import { StageProgress } from './progress';
import { askLines } from './show-asks';
import { changeWords, icon } from './status';

const FAILURE_LINES = 15;
const NAME_WIDTH = 24;

export function displayPath(path: string): string {
  const way = relative(process.cwd(), path);
  return way && !way.startsWith('..') ? way : path;
}

export class RunDisplay {
  readonly paint: Colours;
  private readonly out: NodeJS.WriteStream;
  private readonly nameWidth: number;
  private progress?: StageProgress;
  private ticker?: NodeJS.Timeout;
  private showsProgress = false;
  /** A finished stage's line, held for a moment so that its checkpoint's changes can join it. */
  private heldLine?: string;
  private endsLine = true;

  constructor(
    private readonly context: Context,
    private readonly run: HeldRun,
    private readonly words: PauseWords,
    private readonly verbose: boolean,
    readonly prices: readonly Price[],
  ) {
    this.out = context.json ? process.stderr : process.stdout;
    this.paint = colours(this.out);
    const widths = run.plan.stages.map(({ name }) => name.length);
    this.nameWidth = Math.min(NAME_WIDTH, Math.max(...widths));
  }

  say(line: string): void {
    this.settle();
    this.write(`${this.endsLine ? '' : '\n'}${line}\n`);
  }

  /** Clears the progress line, and prints what was held back. */
  settle(): void {
    if (this.showsProgress) this.context.progress('');
    this.showsProgress = false;
    const line = this.heldLine;
    this.heldLine = undefined;
    if (line) this.say(line.trimEnd());
  }

  close(): void {
    clearInterval(this.ticker);
    this.settle();
  }

  report(report: Report): void {
    const { dim } = this.paint;
    switch (report.type) {
      case 'stage started':
        return this.stageStarted(report);
      case 'output':
        this.progress?.hear(report.text);
        if (!this.run.mode.streaming) return;
        this.settle();
        return this.write(terminalText(report.text));
      case 'stage ended':
        return this.stageEnded(report);
      case 'checkpoint':
        return this.checkpointSaved(report.checkpoint);
      case 'retrying':
        return this.say(
          dim(`  Retry ${report.retry} of ${report.retries} in ${formatDuration(report.delayMs)}`),
        );
      case 'going back':
        return this.say(
          `  Back to ${oneLine(report.to)} ${dim(`(loop ${report.loop} of ${report.loops})`)}`,
        );
      case 'out of loops':
        return this.say(dim(`  ${oneLine(report.message)}`));
      case 'drifted':
        this.say('The files have changed since they were approved, so the run asks again:');
        return report.checkpoint.snapshot && this.say(listChangedFiles(report.checkpoint.snapshot));
      case 'waiting': {
        const url = runPageUrl(this.run.workspace, this.run.id);
        const { kind, stage = kind, question = '' } = report.approval;
        this.say(
          `${icon('paused', this.paint)} ${this.words.waiting} (${oneLine(stage)})${url ? `: ${url}` : ''}`,
        );
        if (kind === 'budget')
          this.say(`  ${oneLine(question)} A yes grants the same budget again.`);
        return;
      }
      case 'decided':
        return this.decided(report.approval);
      case 'asked':
        return this.asked(report.ask);
      case 'ask ended': {
        const said = [askOutcome(report.ask), report.ask.decision?.comment].filter(Boolean);
        return this.say(`  ${oneLine(said.join(': '), 300)}`);
      }
      case 'told':
        return this.say(`Message for the agent:\n${terminalText(listRemarks([report.message]))}`);
      case 'warning':
        this.settle();
        return this.context.warn(report.message);
    }
  }

  private write(text: string): void {
    if (!text) return;
    this.out.write(text);
    this.endsLine = text.endsWith('\n');
  }

  private stageStarted({ stage, reason }: Extract<Report, { type: 'stage started' }>): void {
    const { run, context } = this;
    this.close();
    if (run.mode.streaming || this.verbose) {
      const given = stage.reworkFor?.attemptId ? 'failure' : 'feedback';
      const why = reason === 'feedback' ? `, with the ${given}` : '';
      const place = `${stage.index + 1}/${run.plan.stages.length}`;
      const again = stage.attempts > 0 ? `, attempt ${stage.attempts + 1}${why}` : '';
      this.say(
        `${icon('running', this.paint)} ${oneLine(stage.name)} ${this.paint.dim(`(${place}${again})`)}`,
      );
    }
    const isLive = process.stderr.isTTY && process.env.TERM !== 'dumb';
    if (!isLive && !run.mode.streaming && !run.mode.interactive) return;
    const progress = (this.progress = new StageProgress(run, stage));
    const update = (): void => {
      if (isLive && this.endsLine) context.progress(progress.describe());
      else if (!isLive && progress.isQuiet) context.info(progress.describe());
      this.showsProgress = isLive && this.endsLine;
    };
    if (isLive) update();
    this.ticker = setInterval(
      update,
      run.settings.execution.stages.progress.updateInterval,
    ).unref();
  }

  private stageEnded({
    attempt,
    artifacts,
    logEnd,
    logPath,
  }: Extract<Report, { type: 'stage ended' }>): void {
    const { paint, run } = this;
    const { status, error, usage, output } = attempt;
    this.close();
    this.progress = undefined;
    const line = [
      `${icon(status, paint)} ${oneLine(attempt.stage).padEnd(this.nameWidth)}`,
      paint.dim(formatDuration(attempt.durationMs ?? 0).padEnd(6)),
      status === 'interrupted' && 'interrupted',
      status !== 'interrupted' && error && oneLine(error, 300),
      artifacts > 0 && plural(artifacts, 'artifact'),
      usage && `cost ${describeCost(costOf(attempt, this.prices))}`,
    ]
      .filter(Boolean)
      .join('  ');
    if (status === 'completed') {
      const last = run.plan.stages.at(-1);
      const isAnswer = attempt.provider !== undefined && attempt.stage === last?.name;
      if (isAnswer && output && !run.mode.streaming)
        this.say(terminalText(redact(output, knownSecrets())).trimEnd());
      this.heldLine = line;
      return;
    }
    this.say(line.trimEnd());
    if (status === 'interrupted') return;
    const lines = run.mode.streaming
      ? []
      : terminalText(logEnd).trimEnd().split('\n').filter(Boolean);
    for (const text of lines.slice(-FAILURE_LINES))
      this.say(`  ${paint.dim('│')} ${text.slice(0, 500)}`);
    if (logPath) this.say(paint.dim(`  Log: ${displayPath(logPath)}`));
  }

  private checkpointSaved({ id, snapshot, git }: Checkpoint): void {
    if (this.heldLine) this.heldLine += `  ${changeWords({ snapshot, git })}`;
    this.settle();
    if (!this.verbose) return;
    const files = snapshot ? `, snapshot ${shortId(snapshot.id)}` : '';
    this.say(this.paint.dim(`  Checkpoint saved: ${shortId(id)}${files}`));
  }

  private asked(ask: Approval): void {
    const record = readRun(this.run);
    if (!record) return;
    const headline = oneLine(askHeadline(ask, ask.stage ?? record.agent));
    this.say(`${icon('paused', this.paint)} ${headline}:\n${askLines(ask)}`);
    this.say(`  Next: ${wayToAnswer(this.run.workspace, record, ask)}`);
  }

  private decided(approval: Approval): void {
    const { decision } = approval;
    if (!decision || decision.choice === 'abort') return;
    const { choice, via, comment } = decision;
    const did =
      choice === 'approve' ? `${icon('completed', this.paint)} Approved` : '↻ Changes requested';
    const how =
      via === 'web' ? ' on the web' : this.run.workspace.link ? shortcutWords(approval) : '';
    this.say(
      `${did} by ${oneLine(decidersOf(approval))}${how}${comment ? `: ${oneLine(comment, 200)}` : ''}`,
    );
    for (const { by, path } of approval.edits ?? [])
      this.say(this.paint.dim(`  ${oneLine(nameOf(by))} edited ${oneLine(path)}`));
    if (decision.backTo) this.say(`  Back to ${oneLine(decision.backTo)}`);
  }
}
