// What an agent reports about a step. Each call opens the session and the step if need be, so a
// report is never refused for coming first.
import { randomUUID } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import type { Draft, Run } from '@/lib/domain/model';
import { stageId } from '@/lib/domain/model/ledger';
import { LIMITS } from '@/lib/domain/model/limits';
import { redact } from '@/lib/domain/redact';
import { cutAt, oneLine } from '@/lib/domain/text';
import { linksFrom, sightingIn } from '@/lib/domain/pull-requests';
import type { Workspace } from '../../store/workspace/workspace';
import { knownSecrets } from '../../system/secrets';
import { keptName, keptText } from '../words';
import { sessionForWriting } from './session';
import type { SessionDetails } from './start';
import { updateView } from './view';

export interface StepAddress {
  session: string;
  phase: string;
  step: string;
}

export interface StepResult {
  run: Run;
  /** `<phase>/<step>`. */
  stage: string;
  attemptId: string;
  folder: string;
}

export function stageName({ phase, step }: StepAddress): string {
  for (const label of [phase, step]) {
    if (/^[^/\\\p{Cc}]{1,200}$/u.test(label) && !/^[.\s]+$/.test(label)) continue;
    throw new WaypostError(
      'usage',
      `"${oneLine(label, 80)}" cannot name a phase or a step.`,
      'Use a short label with no slash, such as 7, 7.3 or review.',
    );
  }
  return `${phase}/${step}`;
}

interface Start {
  agent: string;
  summary?: string;
  taskId?: string;
}

/** Records a report on the step's last attempt, or on a new one if `start` is given. */
export async function reportOnStep(
  workspace: Workspace,
  address: StepAddress,
  report: (stream: string, attemptId: string) => Draft[],
  start?: Start,
): Promise<StepResult> {
  const { journal } = workspace;
  const { session, phase, step } = address;
  const stage = stageName(address);
  const { agent = workspace.actor.name, summary, taskId } = start ?? {};
  const details: SessionDetails = { agent, title: summary || undefined, taskId };
  const { run, attemptId } = journal.transaction(() => {
    const run = sessionForWriting(workspace, session, details);
    const last = journal.get('stage', stageId(run.id, stage))?.lastAttemptId;
    const attemptId = start || !last ? randomUUID() : last;
    const reason = last ? ('retry' as const) : ('first' as const);
    const data = { stage, phase, step, agent, summary, reason };
    const opening: Draft = { id: attemptId, type: 'attempt.started', stream: run.id, data };
    const reports = report(run.id, attemptId);
    const links = linksFrom(run, sightingIn(reports.map(outputIn).join('\n')), {
      isOutputKept: true,
    });
    workspace.record([...(attemptId === last ? [] : [opening]), ...reports, ...links]);
    return { run, attemptId };
  });
  return { run, stage, attemptId, folder: await updateView(workspace, run) };
}

function outputIn({ type, data }: Draft): string | undefined {
  if (type === 'attempt.logged') return data.text;
  if (type === 'attempt.updated') return data.output;
  return type === 'attempt.finished' ? data.summary : undefined;
}

/** Starting a step again is a retry: the earlier attempt is kept. */
export function startStep(
  workspace: Workspace,
  address: StepAddress,
  { agent, summary = '', taskId }: Start,
): Promise<StepResult> {
  const start = { agent: keptName(agent, 'agent'), summary: keptText(summary, 'summary'), taskId };
  return reportOnStep(workspace, address, () => [], start);
}

/** Sets the step's input or output, in place of any earlier one. */
export function setStepText(
  workspace: Workspace,
  address: StepAddress,
  part: 'input' | 'output',
  text: string,
): Promise<StepResult> {
  const kept = keptText(text, part);
  return reportOnStep(workspace, address, (stream, attemptId) => [
    { type: 'attempt.updated', stream, data: { attemptId, [part]: kept } },
  ]);
}

export function logStep(
  workspace: Workspace,
  address: StepAddress,
  text: string,
): Promise<StepResult> {
  const chunks: string[] = [];
  let rest = redact(text.endsWith('\n') ? text : `${text}\n`, knownSecrets());
  while (rest !== '') {
    const chunk = cutAt(rest, LIMITS.logChunkChars);
    chunks.push(chunk);
    rest = rest.slice(chunk.length);
  }
  return reportOnStep(workspace, address, (stream, attemptId) =>
    chunks.map((chunk) => ({ type: 'attempt.logged', stream, data: { attemptId, text: chunk } })),
  );
}
