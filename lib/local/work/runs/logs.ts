// A run's log, as it stands or as it comes.
import { setTimeout as delay } from 'node:timers/promises';
import { WaypostError } from '@/lib/domain/errors';
import type { Attempt, Run } from '@/lib/domain/model';
import { shortId, stageTyped } from '@/lib/domain/references';
import { retryToHonour } from '@/lib/domain/retry';
import { isOpen } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import { turnStage } from '@/lib/domain/turns';
import type { Workspace } from '../../store/workspace/workspace';
import { isTemporary, ServerError } from '../../sync/client';
import { noticeDeadRunners } from './dead-runners';
import { LogReader, type LogEntry } from './log-reader';
import { listenForNews } from './run-news';

const LOOK_MS = 100;
/** No event tells of a killed runner, of words kept beside the journal, or of a server's return. */
const LOOKS_PER_BEAT = 20;

export interface LogListener {
  entry(entry: LogEntry): void;
  /** The run, each time that its log has been given up to there. */
  reached(run: Run): void;
  /** What keeps the server away, and nothing once it is back. */
  outage(problem: string | undefined): void;
}

/** A stage by its name or number, a step by its own name, or a turn by its number. */
function stageFilter(
  { journal }: Workspace,
  run: Run,
  typed: string | undefined,
  mayCome: boolean,
): (attempt: Attempt) => boolean {
  if (typed === undefined) return () => true;
  const wanted = (stageTyped(run, typed) ?? typed).toLowerCase();
  const isNamed = (stage: string, step?: string): boolean =>
    [wanted, turnStage(Number(typed)).toLowerCase()].includes(stage.toLowerCase()) ||
    step === typed;
  const stages = journal.list('stage', { stream: run.id });
  if ((mayCome && !run.plan) || stages.some(({ name, step }) => isNamed(name, step)))
    return ({ stage, step }) => isNamed(stage, step);
  const names = stages.map(({ name }) => name).join(', ');
  const part = run.turnCount === stages.length ? 'turn' : 'stage';
  throw new WaypostError(
    'not_found',
    `Run ${shortId(run.id)} has no ${part} "${oneLine(typed, 100)}".`,
    names ? `Its ${part}s are: ${oneLine(names, 500)}.` : 'It has not begun one yet.',
  );
}

export async function readLog(
  workspace: Workspace,
  run: Run,
  stage: string | undefined,
  listener: LogListener,
): Promise<void> {
  const reader = new LogReader(workspace, stageFilter(workspace, run, stage, false));
  try {
    for await (const entry of reader.read(run, true)) listener.entry(entry);
  } catch (error) {
    if (!isTemporary(error)) throw error;
    const hint = 'This log is only on the server. Try again, or add --follow to wait for it.';
    throw new WaypostError(error.code, error.message, hint, { cause: error });
  }
  listener.reached(run);
}

/** Ends with the run, or at `signal`. A pause, a retry and an outage are waited through. */
export async function followLog(
  workspace: Workspace,
  start: Run,
  stage: string | undefined,
  listener: LogListener,
  signal: AbortSignal,
): Promise<void> {
  const { journal } = workspace;
  const stream = start.id;
  const reader = new LogReader(workspace, stageFilter(workspace, start, stage, isOpen(start)));
  const ended = new AbortController();
  const news = listenForNews(workspace, stream, AbortSignal.any([signal, ended.signal]));
  let outage: string | undefined;

  async function follow(): Promise<void> {
    let seen: string | undefined;
    let failure: WaypostError | undefined;
    for (let looks = 0; !signal.aborted && !ended.signal.aborted; looks++) {
      const isBeat = looks % LOOKS_PER_BEAT === 0;
      if (isBeat) noticeDeadRunners(workspace);
      const run = journal.get('run', stream);
      if (!run) throw new WaypostError('gone', `Run ${shortId(stream)} was deleted.`);
      const state = JSON.stringify([run, journal.count('log', { stream }), news.count]);
      const isOver = !isOpen(run) && !retryToHonour(run);
      if (state !== seen || isBeat) {
        seen = state;
        try {
          for await (const entry of reader.read(run, isOver)) listener.entry(entry);
          failure = undefined;
        } catch (error) {
          // A server that was restored from a backup lacks an attempt until it is sent again.
          const isMissing = error instanceof ServerError && error.code === 'not_found' && !isOver;
          if (!isTemporary(error) && !isMissing) throw error;
          failure = error as ServerError;
        }
        if (!failure) listener.reached(run);
        if (!failure && isOver) return;
      }
      // This machine's own run needs no server to be followed.
      const unheard = run.owner === workspace.id ? undefined : news.problem;
      if (unheard && !isTemporary(unheard as unknown)) throw unheard;
      const problem = (failure ?? unheard)?.message;
      if (!problem !== !outage) listener.outage((outage = problem));
      await delay(LOOK_MS);
    }
  }

  const end = (): void => ended.abort();
  await Promise.all([follow().finally(end), news.done]).finally(end);
}
