// What a run has put out, read a stretch at a time. Nothing is given twice.
import type { Attempt, Run, ToolCall } from '@/lib/domain/model';
import { redactDeep } from '@/lib/domain/redact';
import { isOpen } from '@/lib/domain/run-state';
import type { Workspace } from '../../store/workspace/workspace';
import { clientOf } from '../../sync/refresh';
import { knownSecrets } from '../../system/secrets';
import { withLocalWords } from '../sessions/turn-words';
import { homeOf } from './home';

type Said =
  | { type: 'started'; summary?: string }
  | { type: 'prompt' | 'log' | 'answer'; text: string }
  | { type: 'call'; call: ToolCall }
  | ({ type: 'ended' } & Pick<Attempt, 'status' | 'durationMs' | 'error' | 'summary'>);

/** What `logs --json` promises of each entry. A `log` ends with a line, or with its attempt. */
export type LogEntry = Said & { stage: string; attempt: number };

interface Progress {
  given: Set<string>;
  /** Fixed by the first text: what is sent is redacted once more, so the offsets may differ. */
  source?: 'journal' | 'server';
  offset: number;
  unfinishedLine: string;
  /** The record as it was when it was last read to its end. */
  readAs?: string;
}

export class LogReader {
  private readonly progress = new Map<string, Progress>();

  constructor(
    private readonly workspace: Workspace,
    private readonly isWanted: (attempt: Attempt) => boolean,
  ) {}

  /**
   * What is new, up to the state that `run` was read in at least. If the server fails, it throws
   * and the next call goes on from there. `isLast` also gives the lines that are not finished.
   */
  async *read(run: Run, isLast: boolean): AsyncGenerator<LogEntry> {
    const attempts = this.workspace.journal.list('attempt', { stream: run.id });
    for (const attempt of attempts.filter(this.isWanted)) {
      const progress = this.progress.get(attempt.id) ?? {
        given: new Set(),
        offset: 0,
        unfinishedLine: '',
      };
      this.progress.set(attempt.id, progress);
      const record = JSON.stringify(attempt);
      // Words that stay on this machine are written just after their events.
      const mayGrow = attempt.status === 'running' || attempt.id === run.lastTurnId;
      if (!mayGrow && progress.readAs === record) continue;
      const isOver = isLast || attempt.status !== 'running' || !isOpen(run);
      for await (const said of this.newIn(run, attempt, progress, isOver))
        yield { ...said, stage: attempt.stage, attempt: attempt.number };
      progress.readAs = record;
    }
  }

  private async *newIn(
    run: Run,
    attempt: Attempt,
    progress: Progress,
    isOver: boolean,
  ): AsyncGenerator<Said> {
    function* once(key: string, said: Said): Generator<Said> {
      if (progress.given.has(key)) return;
      progress.given.add(key);
      yield redactDeep(said, knownSecrets());
    }
    const { status, durationMs, error, summary } = attempt;
    const isEnded = status !== 'running';
    // A pipeline's log has its agent's calls and answer already.
    const told = run.kind === 'session' ? withLocalWords(this.workspace, attempt) : undefined;
    const { input, output, calls = [] } = told ?? {};

    yield* once('started', { type: 'started', summary: isEnded ? undefined : summary });
    if (input) yield* once(`prompt ${input}`, { type: 'prompt', text: input });
    for await (const page of this.pages(run, attempt, progress)) {
      const text = progress.unfinishedLine + page;
      const end = text.lastIndexOf('\n') + 1;
      progress.unfinishedLine = text.slice(end);
      if (end > 0) yield { type: 'log', text: text.slice(0, end) };
    }
    if (isOver && progress.unfinishedLine) {
      yield { type: 'log', text: progress.unfinishedLine };
      progress.unfinishedLine = '';
    }
    for (const call of calls.filter((one) => isOver || one.status !== 'running'))
      yield* once(`call ${call.id}`, { type: 'call', call });
    if (output) yield* once(`answer ${output}`, { type: 'answer', text: output });
    if (isEnded)
      yield* once(`ended ${status}`, { type: 'ended', status, durationMs, error, summary });
  }

  /** A journal does not pull the logs of pipelines that ran elsewhere. */
  private isHere(run: Run, { logChars, status }: Attempt): boolean {
    const { link, id } = this.workspace;
    if (!link || run.kind === 'session') return true;
    if (run.owner !== id) return false;
    if (logChars > 0 || status === 'running' || run.source) return true;
    // It was silent, unless it is from before a take-over, or the run was removed here and fetched again.
    return run.epoch === 1 && homeOf(this.workspace, run.id) !== undefined;
  }

  private async *pages(run: Run, attempt: Attempt, progress: Progress): AsyncGenerator<string> {
    const source = progress.source ?? (this.isHere(run, attempt) ? 'journal' : 'server');
    const advance = (text: string): string => {
      progress.offset += text.length;
      if (text) progress.source = source;
      return text;
    };
    if (source === 'journal') {
      if (attempt.logChars <= progress.offset) return;
      const where = { attemptId: attempt.id };
      for (const { offset, text } of this.workspace.journal.list('log', { stream: run.id, where }))
        if (offset + text.length > progress.offset)
          yield advance(text.slice(progress.offset - offset));
      return;
    }
    for (let more = true; more;) {
      const path = `/runs/${run.id}/attempts/${attempt.id}/log?offset=${progress.offset}`;
      const page = await clientOf(this.workspace).json<{ text: string; more: boolean }>(path);
      more = page.more;
      yield advance(page.text);
    }
  }
}
