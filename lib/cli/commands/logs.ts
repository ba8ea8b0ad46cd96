import type { Command } from 'commander';
import type { Run } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { isOpen } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import { findRun } from '@/lib/local/work/runs/find-run';
import type { LogEntry } from '@/lib/local/work/runs/log-reader';
import { followLog, readLog, type LogListener } from '@/lib/local/work/runs/logs';
import { nextCommand } from '@/lib/local/work/runs/next-command';
import { LogDisplay } from '../runs/log-display';
import { icon, runStatusWords } from '../runs/status';
import { action, colours, type Context } from '../terminal';

/** Where the run stands, and what moves it on. Nothing while it is followed at work. */
function standing({ workspace }: Context, run: Run, follows: boolean): string {
  const id = shortId(run.id);
  const isAsking = run.openAskIds?.length || (isOpen(run) && run.signal?.activity === 'needs_you');
  const isAtWork = run.status === 'running' && !isAsking;
  if (isAtWork && follows) return '';
  const next = isAtWork ? `waypost logs ${id} -f` : nextCommand(workspace, run);
  const sign = icon(isAsking ? 'waiting' : run.status, colours(process.stderr));
  const words = isAsking ? 'waiting for an answer' : runStatusWords(run);
  return `${sign} Run ${id}: ${words}${next ? `. Next: ${oneLine(next)}` : ''}`;
}

async function logs(
  context: Context,
  reference: string,
  stage: string | undefined,
  { follow = false }: { follow?: boolean },
): Promise<void> {
  const { workspace } = context;
  let run = await findRun(workspace, reference, 'read');
  const display = new LogDisplay();
  const entries: LogEntry[] = [];
  let said = '';
  const listener: LogListener = {
    entry(entry) {
      if (context.json) entries.push(entry);
      else process.stdout.write(display.format(entry));
    },
    reached(now) {
      const line = standing(context, (run = now), follow);
      if (line && line !== said) context.info(line);
      said = line;
    },
    outage(problem) {
      if (problem) context.warn(`${problem} The log goes on when the server is back.`);
      else context.info('The server is back.');
    },
  };
  // A reader such as `head` may close the pipe.
  const closed = new AbortController();
  for (const out of [process.stdout, process.stderr]) out.on('error', () => closed.abort());
  if (follow) await followLog(workspace, run, stage, listener, closed.signal);
  else await readLog(workspace, run, stage, listener);
  context.result({ runId: run.id, status: run.status, entries }, '');
}

export function register(program: Command): void {
  program
    .command('logs')
    .description("print a run's log, or follow it; a teammate's too")
    .argument('<run>', 'an id, a unique prefix, or "last"')
    .argument('[stage]', "only this stage or step, or this turn's number")
    .option('-f, --follow', 'go on printing until the run ends')
    .examples('waypost logs last -f', 'waypost logs 4bf7d4e0 test')
    .action(action(logs));
}
