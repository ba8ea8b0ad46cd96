// A conversation as people read it. Its page, `runs show` and the Markdown export all tell this one
// story, in these words.
import { formatDuration } from './format';
import type { Ask, Attempt, ChangedPath, Checkpoint, Run, Subagent, ToolCall } from './model';
import { ownChangesOf, type ChangeSummary } from './own-changes';
import type { Activity } from './presence';
import { oneLine, plural } from './text';
import { isTurn } from './turns';

const PATHS_NAMED = 3;

/** The two checkpoints whose diff shows some work. */
export interface DiffRange {
  fromId: string;
  toId: string;
}

export type SubagentStory = Subagent & { calls: ToolCall[] };

export interface TurnStory {
  number: number;
  /** Has the prompt as `input` and the answer as `output`, and the status, times and tokens. */
  attempt: Attempt;
  /** The agent's own. Those of a subagent are under it. */
  calls: ToolCall[];
  subagents: SubagentStory[];
  /** Every test command, and every other call that failed, its subagents' included. */
  tests: ToolCall[];
  failures: ToolCall[];
  /** All that it saved, oldest first. */
  checkpoints: Checkpoint[];
  /** The files as it left them, or has them so far. */
  closing?: Checkpoint;
  changes: ChangeSummary;
  range?: DiffRange;
}

/** A save that holds the run's work, and neither a baseline nor what others did between turns. */
const isWork = ({ kind, snapshot, previousId }: Checkpoint): boolean =>
  kind !== 'start' && snapshot !== undefined && previousId !== undefined;

/** Less the saves that a later one counts again, by counting from the same checkpoint as they do. */
export function countedOnce(saves: readonly Checkpoint[]): Checkpoint[] {
  const steps: Checkpoint[] = [];
  for (const save of saves) {
    const again = steps.findIndex(({ previousId }) => previousId === save.previousId);
    if (again >= 0) steps.length = again;
    steps.push(save);
  }
  return steps;
}

/** What is left of changes that follow each other: a file that came and went is none. */
function netChanges(changes: readonly ChangedPath[]): ChangedPath[] {
  // For each path, the one that its file had at the start, or null if the file is new.
  const origins = new Map<string, string | null>();
  const deleted = new Set<string>();
  for (const { path, status, oldPath = path } of changes) {
    const earlier = origins.get(oldPath);
    const fresh = status === 'added' ? null : oldPath;
    const origin = earlier === undefined ? fresh : earlier;
    origins.delete(oldPath);
    if (status !== 'deleted') origins.set(path, origin ?? (deleted.delete(path) ? path : null));
    else if (origin !== null) deleted.add(origin);
  }
  const kept = [...origins].map(([path, origin]): ChangedPath => {
    if (origin === null) return { path, status: 'added' };
    if (origin === path) return { path, status: 'modified' };
    return { path, status: 'renamed', oldPath: origin };
  });
  const gone = [...deleted].map((path): ChangedPath => ({ path, status: 'deleted' }));
  return [...kept, ...gone].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/**
 * The run's own changes over these checkpoints, oldest first. Lines are summed, so one that two
 * saves changed counts twice, and are absent if any save has no count.
 */
export function changesOver(checkpoints: readonly Checkpoint[]): ChangeSummary {
  const steps = countedOnce(checkpoints.filter(isWork))
    .flatMap((save) => ownChangesOf(save) ?? [])
    .filter(({ filesChanged }) => filesChanged > 0);
  const sum = (figure: (step: ChangeSummary) => number | undefined): number =>
    steps.reduce((total, step) => total + (figure(step) ?? 0), 0);
  const changes = netChanges(steps.flatMap((step) => step.changes));
  const filesChanged = changes.length + sum((step) => step.filesChanged - step.changes.length);
  if (filesChanged === 0 || steps.some(({ linesAdded }) => linesAdded === undefined))
    return { filesChanged, changes };
  const [linesAdded, linesRemoved] = [sum((s) => s.linesAdded), sum((s) => s.linesRemoved)];
  return { filesChanged, linesAdded, linesRemoved, changes };
}

export function rangeOver(checkpoints: readonly Checkpoint[]): DiffRange | undefined {
  const saves = checkpoints.filter(isWork);
  const [fromId, toId] = [saves[0]?.previousId, saves.at(-1)?.id];
  return fromId && toId ? { fromId, toId } : undefined;
}

/** A call may name a subagent whose start no hook reported. */
function subagentsOf({
  calls = [],
  subagents = [],
}: Pick<Attempt, 'calls' | 'subagents'>): SubagentStory[] {
  const byId = new Map<string, SubagentStory>(
    subagents.map((subagent) => [subagent.id, { ...subagent, calls: [] }]),
  );
  for (const call of calls) {
    const { subagent: id, at } = call;
    if (!id) continue;
    const subagent = byId.get(id) ?? { id, at, calls: [] };
    subagent.calls.push(call);
    byId.set(id, subagent);
  }
  return [...byId.values()];
}

/** What an agent did in a turn or in a prompt stage: its own calls, and its subagents with theirs. */
export function workOf(
  attempt: Pick<Attempt, 'calls' | 'subagents'>,
): Pick<TurnStory, 'calls' | 'subagents'> {
  const calls = attempt.calls?.filter(({ subagent }) => !subagent) ?? [];
  return { calls, subagents: subagentsOf(attempt) };
}

/** A checkpoint that the agent saves itself, such as a step's, is of the turn that was going on. */
function turnOf(checkpoint: Checkpoint, turns: readonly Attempt[]): Attempt | undefined {
  const turn = turns.findLast(({ seq }) => seq < checkpoint.seq);
  const isOver = turn?.endedAt && Date.parse(turn.endedAt) < Date.parse(checkpoint.at);
  return isOver || checkpoint.kind === 'start' ? undefined : turn;
}

/** The turns among a run's attempts, oldest first. Any unbroken stretch of them will do. */
export function turnStories(
  attempts: readonly Attempt[],
  checkpoints: readonly Checkpoint[],
): TurnStory[] {
  const turns = attempts.filter(isTurn).sort((a, b) => a.seq - b.seq);
  const saved = new Map(turns.map(({ id }) => [id, [] as Checkpoint[]]));
  for (const checkpoint of checkpoints.toSorted((a, b) => a.seq - b.seq)) {
    const named = saved.get(checkpoint.attemptId ?? '');
    const isOfAnother = checkpoint.kind === 'turn' && checkpoint.attemptId !== undefined;
    const turn = named || isOfAnother ? undefined : turnOf(checkpoint, turns);
    (named ?? saved.get(turn?.id ?? ''))?.push(checkpoint);
  }
  return turns.map((attempt) => {
    const { id, turn: number = 0, calls = [] } = attempt;
    const own = saved.get(id) ?? [];
    return {
      number,
      attempt,
      ...workOf(attempt),
      tests: calls.filter(({ isTest }) => isTest),
      failures: calls.filter(({ isTest, status }) => !isTest && status === 'failed'),
      checkpoints: own,
      closing: own.findLast(isWork),
      changes: changesOver(own),
      range: rangeOver(own),
    };
  });
}

/** A greeting, or a command to the client such as `/init`. */
const NO_GOAL = /^\s*(?:\/[\w:-]+|(?:hi|hello|hey|ok|okay|thanks|continue)(?: \w+)?)\W*$/i;

/** A later prompt is no goal, also where it is the first whose words were kept. */
export const GOAL_TURNS = 5;

/** What a conversation set out to do: the first of its opening prompts that asks for something. */
export function goalOf(turns: readonly Pick<Attempt, 'input'>[]): string | undefined {
  const prompts = turns.slice(0, GOAL_TURNS).flatMap(({ input }) => input || []);
  return prompts.find((prompt) => !NO_GOAL.test(prompt)) ?? prompts[0];
}

/** Such as `7 files +212 −40`. Empty when nothing changed. */
export function changeCountWords(changes: ChangeSummary | undefined): string {
  if (!changes?.filesChanged) return '';
  const { filesChanged, linesAdded, linesRemoved = 0 } = changes;
  const lines = linesAdded === undefined ? '' : ` +${linesAdded} −${linesRemoved}`;
  return plural(filesChanged, 'file') + lines;
}

/** What a call was about: its command line or pattern where those are kept, or else its files. */
export function callSubject({ detail, paths = [] }: ToolCall, max = 200): string {
  const more = paths.length - PATHS_NAMED;
  const files = paths.slice(0, PATHS_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
  return oneLine(detail || files, max);
}

/**
 * How a call ended, and nothing for the many that simply worked. Not every client reports every
 * end, so a test is never said to have passed on silence. `isLive` is whether its turn goes on.
 */
export function callResult({ status, isTest, exitCode }: ToolCall, isLive = false): string {
  const result = {
    ok: isTest ? 'passed' : '',
    failed: exitCode ? `failed (exit ${exitCode})` : 'failed',
    running: isLive ? 'running' : isTest ? 'result unknown' : '',
  }[status];
  return isTest ? `tests${status === 'running' && !isLive ? ':' : ''} ${result}` : result;
}

/** A call folded to a line, such as `Bash npm test · tests failed (exit 1) · 3.2s`. */
export function callLine(call: ToolCall, isLive = false): string {
  const { tool, durationMs = 0 } = call;
  return [
    `${oneLine(tool)} ${callSubject(call)}`.trimEnd(),
    callResult(call, isLive),
    durationMs >= 1000 && formatDuration(durationMs),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** Such as `12 tool calls, 1 failed`. Empty for a turn that made none. */
export function callCountWords({ calls = [], callsLeftOut = 0 }: Attempt): string {
  const failed = calls.filter(({ status }) => status === 'failed').length;
  const count = calls.length + callsLeftOut;
  return count > 0 ? plural(count, 'tool call') + (failed > 0 ? `, ${failed} failed` : '') : '';
}

/** At most `max` of them, in their order. Failures and tests are the last to go, and so are the latest. */
export function notableCalls(calls: readonly ToolCall[], max: number): ToolCall[] {
  const weight = ({ status, isTest }: ToolCall): number => Number(status === 'failed' || !!isTest);
  const kept = new Set(calls.toSorted((a, b) => weight(a) - weight(b)).slice(-max));
  return calls.filter((call) => kept.has(call));
}

export type TurnState = Exclude<Attempt['status'], 'running'> | Exclude<Activity, 'idle' | 'ended'>;

/** A turn that never reported its end goes on only for as long as its agent does. */
export function turnState(
  { id, status }: Attempt,
  { lastTurnId }: Pick<Run, 'lastTurnId'>,
  activity: Activity,
): TurnState {
  if (status !== 'running') return status;
  return id !== lastTurnId || activity === 'idle' || activity === 'ended'
    ? 'interrupted'
    : activity;
}

export const ACTIVITY_WORDS: Record<Activity, string> = {
  working: 'working',
  needs_you: 'needs you',
  idle: 'idle',
  lost: 'lost',
  ended: 'ended',
};

/** Such as `Asks to use Bash: npm publish`. */
export function askWords({ kind, tool, text }: Ask, max = 300): string {
  const what = kind === 'question' ? 'a question' : tool ? `to use ${tool}` : 'for permission';
  return oneLine(`Asks ${what}${text ? `: ${text}` : ''}`, max);
}
