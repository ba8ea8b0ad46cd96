// A turn's tool calls, from the reports of their starts and ends.
import { randomUUID } from 'node:crypto';
import type { ToolCall } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { linksFrom } from '@/lib/domain/pull-requests';
import { testRunOf, type TestRun } from '@/lib/domain/test-commands';
import { callOutcome } from '@/lib/domain/tool-calls';
import { pathsIn } from '../../system/paths';
import type { KnownSubagent, OpenCall } from '../../work/sessions/conversations';
import { closeAsk, openAsk } from './asks';
import { kept, type Sitting } from './sitting';
import { endSubagent, meetSubagent, runningSubagents, tellOf, wakeSubagent } from './subagents';
import { RAW_CHARS, type ToolResult, type ToolUse } from './tool-payload';
import { codexResults } from './transcript-tail';
import type { CallNote } from './tray';

const OPEN_CALLS = 200;
const RESULT_WAIT_MS = 60_000;

function tellCall(sitting: Sitting, open: OpenCall, news: Partial<ToolCall>): void {
  const { id, tool, kind, at, subagent, attemptId } = open;
  const call: ToolCall = { id, tool, kind, at, subagent, status: 'running', ...news };
  const last = sitting.drafts.at(-1);
  // Notes come in by the dozen, and each event has the whole turn written again.
  const calls =
    last?.type === 'attempt.told' && last.data.attemptId === attemptId && last.data.calls;
  if (calls && calls.length < LIMITS.calls) calls.push(call);
  else sitting.tell({ attemptId, calls: [call] });
}

function outcomeOf(result: ToolResult, test?: TestRun): Partial<ToolCall> {
  const outcome = callOutcome(result, test);
  const end = kept(outcome.output, RAW_CHARS)?.slice(-LIMITS.callChars);
  return { ...outcome, output: end?.replace(/^[\udc00-\udfff]/, '') || undefined };
}

/** Gemini CLI gives no ids, and a person may change a call's input while allowing it. */
function startOf(calls: OpenCall[], use: ToolUse): OpenCall | undefined {
  if (use.id) return calls.find(({ id }) => id === use.id);
  if (!use.result) return undefined;
  const alike = calls.filter(({ tool }) => tool === use.tool);
  return alike.findLast(({ key }) => key === use.key) ?? alike.at(-1);
}

/** Gemini CLI does not say whose a call is. Its agent waits while a subagent works. */
function impliedMaker(sitting: Sitting, { kind }: ToolUse): KnownSubagent | undefined {
  if (sitting.conversation.client !== 'gemini' || kind === 'agent') return undefined;
  const [only, another] = runningSubagents(sitting);
  return another ? undefined : only;
}

/** Records a call's start or end. */
export function recordCall(sitting: Sitting, note: CallNote & { transcript?: string }): void {
  const { workspace, conversation, turn } = sitting;
  const { use, at, transcript } = note;
  if (!use || !turn) return;
  const { tool, kind, key, result } = use;
  const maker = meetSubagent(sitting, note.subagent, at) ?? impliedMaker(sitting, use);
  if (maker && (!result || maker.seenAt)) maker.seenAt = at;
  const { calls = [] } = conversation;
  const known = startOf(calls, use);
  const call: OpenCall = known ?? {
    id: use.id ?? randomUUID(),
    attemptId: (maker ?? turn).attemptId,
    subagent: maker?.id,
    tool,
    kind,
    key,
    at,
  };
  const test = kind === 'shell' ? testRunOf(use.detail ?? '') : undefined;
  const paths = pathsIn(workspace.root, use.files).filter(
    ({ length }) => length <= LIMITS.pathChars,
  );
  const hasEnded = result?.isOk !== undefined;
  tellCall(sitting, call, {
    paths: paths.length > 0 ? paths.slice(0, LIMITS.namedPaths) : undefined,
    detail: sitting.choice.commands ? kept(use.detail, LIMITS.callChars) : undefined,
    isTest: test === 'plain' || undefined,
    durationMs:
      result?.durationMs ?? (result && known && Math.max(0, Date.parse(at) - Date.parse(known.at))),
    ...(hasEnded && outcomeOf(result, test)),
  });
  const run = result?.pullRequests && sitting.run;
  const isOutputKept = sitting.choice.commands;
  if (run) sitting.drafts.push(...linksFrom(run, result.pullRequests, { isOutputKept }));
  if (result && !hasEnded && transcript) call.endsIn = { transcript, test, since: at };
  const others = calls.filter((other) => other !== call);
  conversation.calls = (result && !call.endsIn ? others : [...others, call]).slice(-OPEN_CALLS);

  closeAsk(sitting, note.subagent?.id, result && tool);
  if (use.ask && !result) openAsk(sitting, use.ask, note.subagent?.id);
  const started = use.runs
    ? wakeSubagent(sitting, { id: call.id, type: use.runs }, call.at)
    : meetSubagent(sitting, { id: result?.started }, call.at);
  if (started) tellOf(sitting, started, { prompt: use.task });
  if (started && use.runs && result) endSubagent(sitting, started, at, result.answer);
}

/** Records the notes in the tray, and the results that a transcript has by now. */
export function catchUpOnCalls(sitting: Sitting): void {
  const { conversation, tray } = sitting;
  for (const note of tray.takeNotes()) recordCall(sitting, note);
  const { calls = [] } = conversation;
  for (const transcript of new Set(calls.flatMap(({ endsIn }) => endsIn?.transcript ?? []))) {
    const results = codexResults(
      transcript,
      calls.map(({ id }) => id),
    );
    conversation.calls = conversation.calls?.filter((call) => {
      const result = results.get(call.id);
      if (!call.endsIn) return true;
      if (result) tellCall(sitting, call, outcomeOf(result, call.endsIn.test));
      return !result && Date.now() - Date.parse(call.endsIn.since) < RESULT_WAIT_MS;
    });
  }
}
