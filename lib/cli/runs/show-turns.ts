// A conversation's turns in the terminal, and a pipeline's prompt stages, which read the same way.
import { formatAgo } from '@/lib/domain/format';
import type { ToolCall } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { oneLine, plainText, plural } from '@/lib/domain/text';
import { callLine, changeCountWords, notableCalls, workOf } from '@/lib/domain/turn-story';
import { turnFigures, type TurnDetail } from '@/lib/local/work/runs/describe-conversation';
import type { AttemptDetail, RunDetail } from '@/lib/local/work/runs/describe-run';
import { colours } from '../terminal';
import { icon } from './status';

const TURNS_SHOWN = 20;
/** Of each turn, unless it was asked for by its number. */
const BRIEFLY = { calls: 12, lines: 20, lineChars: 1000, outputLines: 3, paths: 8 };
const WHOLE: typeof BRIEFLY = {
  calls: Infinity,
  lines: Infinity,
  lineChars: Infinity,
  outputLines: Infinity,
  paths: Infinity,
};
type Room = typeof BRIEFLY;

const linesOf = (text = ''): string[] => (text.trim() ? plainText(text).trim().split('\n') : []);

/** Every line has the mark, so that an agent's words cannot pass for Waypost's. */
function quote(text: string | undefined, mark: string, room: Room): string[] {
  const { dim } = colours();
  const lines = linesOf(text);
  const more = lines.length - room.lines;
  return [
    ...lines
      .slice(0, room.lines)
      .map((line) =>
        `${dim(mark)} ${line.length > room.lineChars ? oneLine(line, room.lineChars) : line}`.trimEnd(),
      ),
    ...(more > 0 ? [dim(`… ${plural(more, 'more line')}`)] : []),
  ];
}

function callLines(calls: ToolCall[], isLive: boolean, room: Room): string[] {
  const { dim, red } = colours();
  const shown = notableCalls(calls, room.calls);
  const lines = shown.flatMap((call) => [
    `${call.status === 'failed' ? red('✖') : dim('·')} ${callLine(call, isLive)}`,
    ...linesOf(call.status === 'failed' || room === WHOLE ? call.output : '')
      .slice(-room.outputLines)
      .map((line) => dim(`    ${oneLine(line, room.lineChars)}`)),
  ]);
  const more = calls.length - shown.length;
  return more > 0 ? [...lines, dim(`… ${plural(more, 'more tool call')}`)] : lines;
}

function fileLines({ changes, files, snapshots }: TurnDetail, room: Room): string[] {
  if (changes.filesChanged === 0) return [];
  const named = files.slice(0, room.paths);
  const more = changes.filesChanged - named.length;
  const diff =
    snapshots && `waypost checkpoint diff ${shortId(snapshots.from)} ${shortId(snapshots.to)}`;
  return [
    `${changeCountWords(changes)}: ${oneLine(named.join(', '))}${more > 0 ? ` and ${more} more` : ''}`,
    ...(diff ? [colours().dim(diff)] : []),
  ];
}

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function exchangeLines(
  {
    prompt,
    answer,
    error,
    calls,
    subagents,
  }: Pick<TurnDetail, 'prompt' | 'answer' | 'error' | 'calls' | 'subagents'>,
  isLive: boolean,
  room: Room,
): string[] {
  return [
    ...quote(prompt, '>', room),
    ...callLines(calls, isLive, room),
    ...subagents.flatMap((subagent) => [
      oneLine(`↳ Subagent ${subagent.type ?? ''}`),
      ...indented([
        ...quote(subagent.prompt, '>', room),
        ...callLines(subagent.calls, isLive, room),
        ...quote(subagent.answer, '│', room),
      ]),
    ]),
    ...quote(answer, '│', room),
    ...(error ? [colours().red(oneLine(error, room.lineChars))] : []),
  ];
}

function formatTurn(turn: TurnDetail, room: Room): string {
  const paint = colours();
  const { number, state, startedAt } = turn;
  const isLive = state === 'working' || state === 'needs_you';
  const figures = [formatAgo(startedAt), ...turnFigures(turn)].join(' · ');
  const body = [
    ...exchangeLines(turn, isLive, room),
    ...fileLines(turn, room),
    ...(turn.git ? [turn.git] : []),
  ];
  const heading = `${icon(state, paint)} ${paint.bold(`Turn ${number}`)}  ${paint.dim(figures)}`;
  return [heading, ...indented(body)].join('\n');
}

export const formatWholeTurn = (turn: TurnDetail): string => formatTurn(turn, WHOLE);

export function formatTurns(runId: string, turns: TurnDetail[]): string {
  const shown = turns.slice(-TURNS_SHOWN);
  const blocks = shown.map((turn) => formatTurn(turn, BRIEFLY));
  const earlier = turns.length - shown.length;
  const { dim } = colours();
  return [
    ...(earlier > 0 ? [dim(`… ${plural(earlier, 'earlier turn')}`)] : []),
    ...blocks,
    ...(earlier > 0 || blocks.some((block) => block.includes('… '))
      ? [dim(`All of one turn: waypost runs show ${shortId(runId)} --turn <number>`)]
      : []),
  ].join('\n\n');
}

function formatAttempt(attempt: AttemptDetail, room: Room): string {
  const paint = colours();
  const { stage, number, status, provider, usage, continued, input, output, error } = attempt;
  const figures = [
    `attempt ${number}`,
    usage?.model ?? provider,
    usage?.totalTokens !== undefined && plural(usage.totalTokens, 'token'),
    continued && 'continued its conversation',
  ];
  const said = { answer: output, ...(room === WHOLE && { prompt: input, error }) };
  return [
    `${icon(status, paint)} ${paint.bold(oneLine(stage))}  ${paint.dim(oneLine(figures.filter(Boolean).join(' · ')))}`,
    ...indented(exchangeLines({ ...said, ...workOf(attempt) }, status === 'running', room)),
  ].join('\n');
}

export function formatWholeStage({ name, attempts }: RunDetail['stages'][number]): string {
  const blocks = attempts.map((attempt) => formatAttempt(attempt, WHOLE));
  return blocks.join('\n\n') || `Stage "${oneLine(name)}" has not run yet.`;
}

/** What the agent did and said at its last attempt of each prompt stage. */
export function formatPromptStages({ id, stages }: RunDetail): string {
  const last = stages
    .flatMap(({ attempts }) => attempts.at(-1) ?? [])
    .filter(({ calls, provider, output }) => calls ?? (provider && output));
  if (last.length === 0) return '';
  return [
    ...last.slice(-TURNS_SHOWN).map((attempt) => formatAttempt(attempt, BRIEFLY)),
    colours().dim(`All of one stage: waypost runs show ${shortId(id)} --stage <name>`),
  ].join('\n\n');
}
