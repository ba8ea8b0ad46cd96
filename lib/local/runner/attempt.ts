// One try of one stage: its command or prompt, its gate, and its artifacts.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { formatDuration } from '@/lib/domain/format';
import type { Attempt, EventData, PlannedStage, Provider, Run, Stage } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import type { Action } from '@/lib/domain/next-action';
import { linksFrom, sightingIn } from '@/lib/domain/pull-requests';
import { redact } from '@/lib/domain/redact';
import { oneLine } from '@/lib/domain/text';
import { NO_WORDS } from '@/lib/domain/word-choice';
import { currentArtifacts } from '@/lib/domain/review';
import { reflogLength } from '../snapshots/own/reflog';
import { workingTree } from '../snapshots/save';
import { runProcess, type ProcessResult } from '../system/process';
import { knownSecrets } from '../system/secrets';
import { copyArtifact } from '../work/runs/folder';
import { notePrompted } from '../work/runs/messages';
import { wordChoice } from '../work/sessions/turn-words';
import { abridge, AbridgedText } from './abridge';
import { ArtifactCollector } from './artifacts';
import { AttemptCalls } from './attempt-calls';
import { AttemptLog } from './attempt-log';
import { recordFacts, type DrivenRun, type Fact } from './driven-run';
import { guardingOf } from './guarding';
import { rememberSession, sessionToContinue } from './memory';
import { buildFollowUp, buildPrompt, feedbackOf } from './prompt';
import { runPrompt, type PromptRequest } from './providers';
import { heardFacts, remarksForAttempt } from './remarks';
import { feedbackOfFailure, setbackOf } from './rework';
import { watchAsks, type StageAsks } from './stage-asks';
import { noteWhatWasLeft, updateTrail } from './trail';

type Ending = Omit<EventData<'attempt.finished'>, 'attemptId'>;

interface Work {
  run: DrivenRun;
  stage: string;
  attemptId: string;
  log: AttemptLog;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  asks: StageAsks;
}

/** Well under `LIMITS.textChars`, since redacting on the way to the server can lengthen a text. */
const KEPT_CHARS = 100_000;
/** Linux refuses to start a process with an environment value of 128 KiB. */
const VARIABLE_BYTES = 127 * 1024;

const forRecord = (text: string): string => abridge(redact(text, knownSecrets()), KEPT_CHARS);

function forEnvironment(text: string): string {
  const value = text.replaceAll('\0', '');
  return Buffer.byteLength(value) > VARIABLE_BYTES ? abridge(value, VARIABLE_BYTES / 4) : value;
}

function endingOf(result: ProcessResult, subject: string, timeoutMs: number): Ending {
  const { outcome, exitCode, error } = result;
  if (outcome === 'aborted') return { status: 'interrupted' };
  if (outcome === 'timed_out') {
    return {
      status: 'timed_out',
      error: `${subject} timed out after ${formatDuration(timeoutMs)}.`,
    };
  }
  if (exitCode === 0) return { status: 'completed', exitCode };
  return { status: 'failed', exitCode, error: error ?? `${subject} exited with code ${exitCode}.` };
}

async function runLine(work: Work, command: string, stdout?: AbridgedText): Promise<ProcessResult> {
  const { run, log, env, timeoutMs } = work;
  const result = await runProcess({
    command,
    cwd: run.workspace.root,
    env,
    timeoutMs,
    waitedMs: work.asks.waitedMs,
    signal: run.halted,
    onOutput(text, stream) {
      if (stream === 'stdout') stdout?.add(text);
      log.write(text, stream);
    },
  });
  log.drain();
  return result;
}

async function runCommand(work: Work, command: string): Promise<Ending> {
  const stdout = new AbridgedText(KEPT_CHARS);
  const result = await runLine(work, command, stdout);
  return { ...endingOf(result, 'The command', work.timeoutMs), output: stdout.toString() };
}

async function runProvider(
  work: Work,
  { prompt, resume }: Pick<PromptRequest, 'prompt' | 'resume'>,
  provider?: Provider,
): Promise<Ending> {
  const { run, log, env, timeoutMs, attemptId, stage } = work;
  if (!provider) return { status: 'failed', error: "The run's profile names no provider." };
  const choice = await wordChoice(run.workspace).catch(() => NO_WORDS);
  const calls = new AttemptCalls(run, attemptId, choice);
  const { outcome, session, ...result } = await runPrompt({
    provider,
    fallbacks: run.plan.fallback,
    guarding: await guardingOf(run),
    prompt,
    resume,
    cwd: run.workspace.root,
    env,
    timeoutMs: timeoutMs || undefined,
    waitedMs: work.asks.waitedMs,
    signal: run.halted,
    onOutput: (text, source?: string) => log.write(text, source),
    onCall: (news) => calls.add(news),
    onFreshStart: () =>
      recordFacts(run, { type: 'attempt.updated', data: { attemptId, input: forRecord(prompt) } }),
  }).finally(() => calls.flush());
  log.drain();
  if (session) await rememberSession(run, stage, attemptId, session);
  const timedOut = `The provider timed out after ${formatDuration(timeoutMs)}.`;
  return { ...result, status: outcome, error: outcome === 'timed_out' ? timedOut : result.error };
}

async function runGate(work: Work, command: string): Promise<{ ending: Ending; facts: Fact[] }> {
  const { run, log, attemptId } = work;
  // If the files cannot be read, the checkpoint that follows says why.
  const tree = run.mode.snapshots
    ? await workingTree(run.workspace).catch(() => undefined)
    : undefined;
  const name = oneLine(forRecord(command), LIMITS.nameChars / 4);
  log.section(`Gate: ${name}`);
  const result = await runLine(work, command);
  const ending = endingOf(result, `The gate "${name}"`, work.timeoutMs);
  if (ending.status === 'interrupted') return { ending, facts: [] };
  const { exitCode, durationMs } = result;
  const evidence = { command: forRecord(command), exitCode, durationMs, log: log.end };
  const verdict = ending.status === 'completed' ? 'pass' : 'fail';
  const data = { name, result: verdict, attemptId, evidence, tree } as const;
  return { ending, facts: [{ type: 'gate.recorded', data }] };
}

function feedbackFor({ workspace: { journal } }: DrivenRun, { stream, reworkOf }: Stage): string {
  const approval = reworkOf && journal.get('approval', reworkOf);
  return approval ? feedbackOf(approval, journal.list('comment', { stream })) : '';
}

function lastFailure(
  { workspace: { journal } }: DrivenRun,
  { stream, status, lastAttemptId: attemptId }: Stage,
): { attempt: Attempt; gateLog?: string } | undefined {
  const attempt = status === 'failed' && journal.get('attempt', attemptId ?? '');
  if (!attempt) return undefined;
  return {
    attempt,
    gateLog: journal.latest('gate', { stream, where: { attemptId } })?.evidence?.log,
  };
}

const isPrompt = (planned: PlannedStage): boolean => planned.run === undefined;

/** Returns how it ended, or undefined if the run stopped being this runner's meanwhile. */
export async function attemptStage(
  run: DrivenRun,
  record: Run,
  { stage, reason, ...action }: Extract<Action, { type: 'attempt' }>,
  baseEnv: NodeJS.ProcessEnv,
): Promise<Attempt | undefined> {
  const { workspace, plan, folder, operator } = run;
  const planned = plan.stages[stage.index] ?? action.planned;
  const provider = isPrompt(planned) ? (planned.provider ?? plan.provider) : undefined;
  const [attemptId, number] = [randomUUID(), stage.attempts + 1];

  const artifacts = new ArtifactCollector(run, planned);
  const setback = setbackOf(workspace, stage);
  const feedback = feedbackFor(run, stage) || feedbackOfFailure(workspace, stage, setback);
  const remarks = remarksForAttempt(run, record, { planned, stage });
  notePrompted(workspace, run.id, remarks);
  const parts = isPrompt(planned) && {
    run: { ...record, plan },
    planned,
    stage,
    artifactsFolder: artifacts.folder,
    artifacts: artifacts.earlier,
    edited: currentArtifacts(workspace.journal.list('artifact', { stream: run.id })).filter(
      ({ edit }) => edit,
    ),
    remarks,
    failed: lastFailure(run, stage),
    setback,
  };
  const input = parts ? buildPrompt(workspace.journal, parts) : (planned.run ?? '');
  const session = provider && (await sessionToContinue(run, record, stage));
  const resume =
    parts && session ? { session, prompt: buildFollowUp(workspace.journal, parts) } : undefined;
  const started = {
    stage: stage.name,
    reason,
    input: forRecord(resume?.prompt ?? input),
    reflogStart: reflogLength(workspace.root),
    budgeted: record.plan?.budget && (true as const),
  };
  updateTrail(run, (trail) => ({ ...trail, begun: attemptId }));
  if (!recordFacts(run, { id: attemptId, type: 'attempt.started', data: started }))
    return undefined;
  operator.report({ type: 'stage started', stage, reason });

  const startedAt = performance.now();
  const log = new AttemptLog(
    run,
    attemptId,
    folder?.logPath({ stage: stage.name, number }, stage.index),
  );
  const work: Work = {
    run,
    stage: stage.name,
    attemptId,
    log,
    asks: watchAsks(run),
    timeoutMs: planned.timeout ?? run.settings.execution.stages.defaultTimeout,
    env: {
      ...baseEnv,
      PWD: workspace.root,
      WAYPOST_TASK: forEnvironment(record.title),
      WAYPOST_RUN_ID: run.id,
      WAYPOST_STAGE: stage.name,
      WAYPOST_ATTEMPT: String(number),
      WAYPOST_ARTIFACTS: artifacts.folder,
      WAYPOST_FEEDBACK: forEnvironment(feedback),
    },
  };

  const facts: Fact[] = [];
  let ending: Ending;
  try {
    ending = await (isPrompt(planned)
      ? runProvider(work, { prompt: input, resume }, provider)
      : runCommand(work, input));
    const sighting = sightingIn(ending.output, planned.run) ?? sightingIn(log.end, planned.run);
    facts.push(...linksFrom(record, sighting, { isOutputKept: true }));
    // Only a turn that ran to its end shows that the agent read its prompt.
    const wasRead = ending.status === 'completed';
    if (wasRead && planned.gate) {
      const gate = await runGate(work, planned.gate);
      facts.push(...gate.facts);
      ending = { ...ending, status: gate.ending.status, error: gate.ending.error };
    }
    if (wasRead && ending.status !== 'interrupted') facts.push(...heardFacts(remarks));
    const warn = (message: string): void => {
      if (ending.status === 'completed') operator.report({ type: 'warning', message });
    };
    for (const artifact of await artifacts.collect(warn)) {
      facts.push({ id: randomUUID(), type: 'artifact.saved', data: { ...artifact, attemptId } });
    }
  } finally {
    work.asks.stop();
    facts.unshift(...log.close());
  }

  const tree = await noteWhatWasLeft(run, stage.index, ending.status);

  // Prompts quote earlier outputs, so only in a run that has one must they stay exact.
  const keep = plan.stages.some(isPrompt) ? (text: string) => abridge(text, KEPT_CHARS) : forRecord;
  const finished = {
    ...ending,
    attemptId,
    tree,
    output: ending.output ? keep(ending.output) : undefined,
    error: ending.error && forRecord(ending.error),
    durationMs: Math.round(performance.now() - startedAt),
    reflogEnd: reflogLength(workspace.root),
  };
  if (!recordFacts(run, ...facts, { type: 'attempt.finished', data: finished })) return undefined;

  folder?.ensure();
  const saved = facts.flatMap(({ id }) => (id && workspace.journal.get('artifact', id)) || []);
  for (const artifact of saved) {
    for (const copies of [artifacts.folder, folder?.artifacts]) {
      if (copies && existsSync(copies)) copyArtifact(workspace, artifact, copies);
    }
  }
  const attempt = workspace.journal.get('attempt', attemptId);
  if (!attempt) return undefined;
  const logPath = attempt.logChars > 0 ? log.path : undefined;
  operator.report({
    type: 'stage ended',
    attempt,
    artifacts: saved.length,
    logEnd: log.end,
    logPath,
  });
  return attempt;
}
