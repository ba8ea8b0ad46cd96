import { loopsOf } from '../going-back';
import type { Attempt, AttemptOutcome, EventOf, EventType, Stage } from '../model';
import { getIn, stageId, type Ledger } from '../model/ledger';
import { mergeTokens, tokensOfUsage, usageOfTokens, usedModel } from '../tokens';
import { told } from '../turns';
import { pick, type Reducers, type Sequenced } from './reducer';
import { cancelAsks, putStage, stageNamed, updateRun } from './run-changes';
import { spending } from './spending';

const STAGE_AFTER: Record<AttemptOutcome, Stage['status']> = {
  completed: 'completed',
  skipped: 'skipped',
  failed: 'failed',
  timed_out: 'failed',
  interrupted: 'pending',
};

function countLineBreaks(text: string): number {
  let breaks = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) breaks += 1;
  return breaks;
}

function appendLog(
  ledger: Ledger,
  event: Sequenced<EventOf<'log.appended'> | EventOf<'attempt.logged'>>,
): void {
  const { id, stream, seq, at } = event;
  const { attemptId, text } = event.data;
  const attempt = getIn(ledger, stream, 'attempt', attemptId);
  if (!attempt) return;
  const { logChars: offset, logLines: line } = attempt;
  ledger.put('log', { id, stream, seq, attemptId, offset, line, text, at });
  ledger.put('attempt', {
    ...attempt,
    logChars: offset + text.length,
    logLines: line + countLineBreaks(text),
  });
}

export const attemptReducers: Reducers<Extract<EventType, `${'attempt' | 'log'}.${string}`>> = {
  'attempt.started'(ledger, event) {
    const { id, stream, seq, data } = event;
    const run = ledger.get('run', stream);
    if (!run) return;
    const stage: Stage = stageNamed(ledger, stream, data.stage) ?? {
      ...pick(data, 'phase', 'step'),
      id: stageId(stream, data.stage),
      stream,
      seq,
      name: data.stage,
      index: run.stageCount,
      status: 'pending',
      attempts: 0,
    };
    const previous = getIn(ledger, stream, 'attempt', stage.lastAttemptId);
    if (previous?.status === 'running') {
      ledger.put('attempt', { ...previous, status: 'interrupted', endedAt: event.at });
    }
    ledger.put('attempt', {
      ...pick(data, 'stage', 'phase', 'step', 'reason', 'agent', 'summary', 'input'),
      ...pick(data, 'turn', 'reflogStart'),
      id,
      stream,
      seq,
      status: 'running',
      number: stage.attempts + 1,
      logChars: 0,
      logLines: 0,
      startedAt: event.at,
    });
    putStage(ledger, event, {
      ...stage,
      status: 'running',
      attempts: stage.attempts + 1,
      lastAttemptId: id,
      checkpointId: undefined,
      approvalId: undefined,
    });
    updateRun(ledger, event, ({ unknownCosts }) => ({
      currentStage: data.stage,
      // No client reports the cost of a turn.
      ...(data.turn && { turnCount: data.turn, lastTurnId: id, unknownCosts: unknownCosts + 1 }),
    }));
  },

  'attempt.updated'(ledger, event) {
    const attempt = getIn(ledger, event.stream, 'attempt', event.data.attemptId);
    if (!attempt) return;
    ledger.put('attempt', { ...attempt, ...pick(event.data, 'input', 'output') });
    updateRun(ledger, event);
  },

  'attempt.told'(ledger, event) {
    const attempt = getIn(ledger, event.stream, 'attempt', event.data.attemptId);
    if (!attempt) return;
    ledger.put('attempt', told(attempt, event.data));
    const hasTested = event.data.calls?.some(({ isTest }) => isTest);
    updateRun(ledger, event, () => (hasTested ? { lastTestId: attempt.id } : {}));
  },

  'attempt.metered'(ledger, event) {
    const attempt = getIn(ledger, event.stream, 'attempt', event.data.attemptId);
    // A cost that was reported needs no estimate.
    if (!attempt || attempt.usage?.costUsd !== undefined) return;
    // Figures that are all zero say nothing, and must not read as a turn that was free.
    const tokens = mergeTokens([], event.data.tokens);
    const metered = { ...attempt, tokens, usage: usageOfTokens(tokens) ?? {} };
    ledger.put('attempt', metered);
    updateRun(ledger, event, (run) => spending(run, attempt, metered));
  },

  'attempt.logged'(ledger, event) {
    appendLog(ledger, event);
    updateRun(ledger, event);
  },

  // Leaves the run alone: journals that do not pull logs must end up with the same run.
  'log.appended': appendLog,

  'attempt.finished'(ledger, event) {
    const { data } = event;
    const attempt = getIn(ledger, event.stream, 'attempt', data.attemptId);
    if (!attempt) return;
    const elapsed = Math.max(0, Date.parse(event.at) - Date.parse(attempt.startedAt));
    const hasCost = data.usage?.costUsd !== undefined;
    // Only the first report counts, and a cost takes the place of what was metered.
    const counts = !usedModel(attempt) || (hasCost && attempt.status === 'running');
    const toPrice = hasCost ? [] : tokensOfUsage(data.usage);
    const finished: Attempt = {
      ...attempt,
      // A turn can go on after it seemed to have ended, and is then over its error.
      ...(attempt.turn && attempt.error && { error: undefined }),
      ...pick(data, 'status', 'summary', 'output', 'error', 'exitCode', 'provider'),
      ...pick(data, 'tree', 'reflogEnd', 'continued', 'extra'),
      ...(counts && pick(data, 'usage')),
      ...(counts && (toPrice.length > 0 || attempt.tokens) && { tokens: toPrice }),
      durationMs: data.durationMs ?? elapsed,
      endedAt: event.at,
    };
    ledger.put('attempt', finished);
    if (ledger.get('run', event.stream)?.kind === 'pipeline') cancelAsks(ledger, event);
    const stage = stageNamed(ledger, event.stream, attempt.stage);
    if (stage?.lastAttemptId === attempt.id && !stage.approvalId) {
      const status = STAGE_AFTER[data.status];
      const planned = ledger.get('run', event.stream)?.plan?.stages[stage.index];
      const isCounted = status === 'failed' && planned && loopsOf(planned) > 0;
      const failures = isCounted && { failures: (stage.failures ?? 0) + 1 };
      putStage(ledger, event, { ...stage, status, ...failures });
    }
    const spent = counts && usedModel(finished);
    updateRun(ledger, event, (run) => (spent ? spending(run, attempt, finished) : {}));
  },
};
