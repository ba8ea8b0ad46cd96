// A prompt stage's tool calls, recorded as a conversation's turn has them.
import { resolve } from 'node:path';
import type { Subagent, ToolCall } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { stopReason } from '@/lib/domain/next-action';
import { testRunOf, type TestRun } from '@/lib/domain/test-commands';
import { callOutcome, kindOfTool } from '@/lib/domain/tool-calls';
import type { WordChoice } from '@/lib/domain/word-choice';
import { pathsIn } from '../system/paths';
import { recordWithWords } from '../work/sessions/turn-words';
import { readRun, type HeldRun } from './driven-run';
import type { CallNews } from './providers';

/** Each event has the whole attempt written again, so calls go in by the handful. */
const FLUSH = { ms: 250, calls: 20 };

interface OpenCall {
  call: Pick<ToolCall, 'id' | 'tool' | 'kind' | 'at' | 'subagent'>;
  test?: TestRun;
}

const text = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;
const name = (value: unknown): string | undefined => text(value)?.slice(0, LIMITS.nameChars);

export class AttemptCalls {
  private readonly open = new Map<string, OpenCall>();
  private calls: ToolCall[] = [];
  private subagents: Subagent[] = [];
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly run: HeldRun,
    private readonly attemptId: string,
    private readonly choice: WordChoice,
  ) {}

  add(news: CallNews): void {
    const known = this.open.get(news.id) ?? this.start(news);
    if (known && news.end) this.end(known, news.end);
    if (this.calls.length >= FLUSH.calls) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), FLUSH.ms);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { run, attemptId, calls, subagents } = this;
    const { workspace, id: stream, epoch } = run;
    if (calls.length === 0) return;
    [this.calls, this.subagents] = [[], []];
    const data = { attemptId, calls, subagents: subagents.length > 0 ? subagents : undefined };
    try {
      workspace.journal.quickTransaction(() => {
        if (stopReason(readRun(run), epoch)) return;
        recordWithWords(workspace, this.choice, [{ type: 'attempt.told', stream, epoch, data }]);
      });
    } catch {
      // The log names these calls too. A journal that goes on failing stops the run at the attempt's end.
    }
  }

  private start({ id, input = {}, files, parent, ...news }: CallNews): OpenCall | undefined {
    const tool = name(news.tool);
    if (!tool) return undefined;
    const { root } = this.run.workspace;
    const kind = kindOfTool(tool);
    const call = { id, tool, kind, at: new Date().toISOString(), subagent: parent };
    const detail = text(
      kind === 'shell' ? input.command : (input.pattern ?? input.url ?? input.query),
    );
    const test = kind === 'shell' ? testRunOf(detail ?? '') : undefined;
    const file = text(input.file_path ?? input.notebook_path ?? input.path ?? input.dir_path);
    const named = files ?? (file && (kind === 'read' || kind === 'edit') ? [file] : []);
    const paths = pathsIn(
      root,
      named.map((path) => resolve(root, path)),
    ).filter(({ length }) => length <= LIMITS.pathChars);
    this.calls.push({
      ...call,
      status: 'running',
      detail,
      paths: paths.length > 0 ? paths.slice(0, LIMITS.namedPaths) : undefined,
    });
    if (kind === 'agent') {
      const type = name(input.subagent_type ?? input.agent_name);
      this.subagents.push({ id, at: call.at, type, prompt: text(input.prompt) });
    }
    this.open.set(id, { call, test });
    return { call, test };
  }

  private end({ call, test }: OpenCall, end: NonNullable<CallNews['end']>): void {
    const { id, at, kind } = call;
    const now = new Date();
    this.open.delete(id);
    this.calls.push({
      ...call,
      status: 'ok',
      durationMs: Math.max(0, now.getTime() - Date.parse(at)),
      ...callOutcome(end, test && end.isOk === undefined ? 'masked' : test),
    });
    if (kind === 'agent')
      this.subagents.push({ id, at, endedAt: now.toISOString(), answer: end.output });
  }
}
