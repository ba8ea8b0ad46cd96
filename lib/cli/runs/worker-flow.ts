// Runs a worker in this terminal, or under a service manager, with one line for each thing it does.
import { formatDuration } from '@/lib/domain/format';
import { nameOf } from '@/lib/domain/identity';
import type { Run } from '@/lib/domain/model';
import { redact } from '@/lib/domain/redact';
import { shortId } from '@/lib/domain/references';
import { oneLine, plural } from '@/lib/domain/text';
import type { Report } from '@/lib/local/runner/driven-run';
import { knownSecrets } from '@/lib/local/system/secrets';
import type { Ending } from '@/lib/local/worker/carry';
import type { Due } from '@/lib/local/worker/due';
import { everyRepository, oneRepository } from '@/lib/local/worker/repositories';
import { Worker, type News } from '@/lib/local/worker/worker';
import type { Context } from '../terminal';
import { catchSignals } from './signals';

function takenUpWords({ run, home, why }: Due): string {
  const { backTo, by } = run.retry ?? {};
  const cause = {
    answered: 'Answered',
    retried: `${backTo ? `Sent back to ${backTo}` : 'Retried'} by ${by && nameOf(by)}`,
    cut_short: 'Cut short earlier',
  }[why];
  return `${cause}. Going on in ${home.root}: ${oneLine(run.title, 80)}`;
}

function progressWords(report: Report): string | undefined {
  switch (report.type) {
    case 'stage started':
      return `${report.stage.name} started`;
    case 'stage ended': {
      const { stage, status, durationMs = 0 } = report.attempt;
      return `${stage} ${status.replace('_', ' ')} after ${formatDuration(durationMs)}`;
    }
    case 'drifted':
      return 'The files are not those that were approved, so it asks again.';
    case 'warning':
      return `warning: ${report.message}`;
    default:
      return undefined;
  }
}

function endingWords(run: Run, ending: Ending): string {
  switch (ending.outcome) {
    case 'completed':
      return 'Completed.';
    case 'failed':
      return `Failed. ${run.error ?? ''}`;
    case 'left':
    case 'no_answer':
      return 'Waits for an answer.';
    case 'interrupted':
      return 'Interrupted. It goes on when the worker next starts.';
    case 'aborted':
    case 'deleted':
    case 'taken_over':
      return `Stopped, since it was ${ending.outcome.replace('_', ' ')}.`;
    case 'put_off':
      return `Waits for the server. ${ending.reason}`;
    case 'stalled':
      return `Cannot go on. ${ending.reason}`;
  }
}

function wordsOf(news: Exclude<News, { type: 'ready' }>): string | undefined {
  const of = ({ id }: Run, words?: string): string | undefined =>
    words && `${shortId(id)}  ${words}`;
  switch (news.type) {
    case 'taken up':
      return of(news.due.run, takenUpWords(news.due));
    case 'queued':
      return of(news.run, `Waits for ${news.behind}.`);
    case 'progress':
      return of(news.run, progressWords(news.report));
    case 'ended':
      return of(news.run, endingWords(news.run, news.ending));
    case 'contact':
      return news.problem
        ? `${news.root}: no answer from the web can arrive, and the worker keeps trying. ${news.problem}`
        : `${news.root}: the server answers again.`;
    case 'problem':
      return `warning: ${news.problem}`;
  }
}

export async function runWorker(context: Context, { maxRuns }: { maxRuns: number }): Promise<void> {
  const say = (words: string): void =>
    context.info(
      `${new Date().toTimeString().slice(0, 8)}  ${oneLine(redact(words, knownSecrets()), 1000)}`,
    );
  const { env } = process;
  // A link from the environment would otherwise send every repository's history to one project.
  const isForOne =
    context.options.workspace ??
    context.options.project ??
    (env.WAYPOST_URL || env.WAYPOST_PROJECT);
  const problems = new Set<string>();
  const repositories = isForOne
    ? oneRepository(context.workspace)
    : everyRepository(env, (problem) => {
        if (!problems.has(problem)) say(`warning: ${problem}`);
        problems.add(problem);
      });
  const where = isForOne ? `the runs of ${context.workspace.root}` : "this machine's runs";
  const runs = new Map<string, Ending['outcome']>();

  function tell(news: News): void {
    if (news.type === 'ready')
      return say(`Listening for ${where}, ${plural(maxRuns, 'run')} at a time. Ctrl-C stops it.`);
    if (news.type === 'ended') runs.set(news.run.id, news.ending.outcome);
    const words = wordsOf(news);
    if (words) say(words);
  }

  const signals = catchSignals();
  try {
    await new Worker(repositories, { maxRuns, signal: signals.signal, tell }).work();
  } finally {
    signals.release();
  }
  say('Stopped.');
  context.result({ runs: [...runs].map(([id, outcome]) => ({ id, outcome })) }, '');
}
