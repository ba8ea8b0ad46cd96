// A run's steps, gates and artifacts as they stand now, from its records.
import { lastOfEach } from '@/lib/domain/collections';
import type { Artifact, Attempt, Gate, Stage } from '@/lib/domain/model';
import { stageId } from '@/lib/domain/model/ledger';
import { currentArtifacts } from '@/lib/domain/review';
import { isTurnStage, turnStage } from '@/lib/domain/turns';
import type { Journal } from '../../store/journal/journal';

export interface Progress {
  steps: { stage: Stage; attempt?: Attempt }[];
  /** The last result of each gate, newest first. */
  gates: Gate[];
  /** The last version of each artifact, newest first. */
  artifacts: Artifact[];
}

const newestFirst = (a: { seq: number }, b: { seq: number }): number => b.seq - a.seq;

/** In order. A conversation's turns are stages too, but no steps. */
export function stepsOf(journal: Journal, stream: string): Stage[] {
  const { stageCount = 0, turnCount = 0 } = journal.get('run', stream) ?? {};
  const named = (from: string, below: string): Stage[] =>
    journal.list('stage', { idRange: [stageId(stream, from), stageId(stream, below)] });
  // There may be thousands of turns. By name they lie together, and seldom with a step among them.
  const apart = turnCount > 0 && [...named('', turnStage(0)), ...named('Turn :', '\u{10ffff}')];
  const stages =
    apart && apart.length === stageCount - turnCount ? apart : journal.list('stage', { stream });
  return stages.filter((stage) => !apart || !isTurnStage(stage)).sort((a, b) => a.index - b.index);
}

export function readProgress(journal: Journal, stream: string): Progress {
  const stages = stepsOf(journal, stream);
  const gates = journal.list('gate', { stream });
  return {
    steps: stages.map((stage) => ({
      stage,
      attempt: journal.get('attempt', stage.lastAttemptId ?? ''),
    })),
    gates: lastOfEach(gates, ({ name, task }) => `${name}\n${task}`).sort(newestFirst),
    artifacts: currentArtifacts(journal.list('artifact', { stream })).sort(newestFirst),
  };
}

export interface StepSummary {
  phase: string;
  step: string;
  status: Stage['status'];
  agent?: string;
  summary?: string;
  attempts: number;
  startedAt?: string;
  endedAt?: string;
  durationMs?: number;
}

export function summarizeStep({ stage, attempt }: Progress['steps'][number]): StepSummary {
  const { phase = '', step = stage.name, status, attempts } = stage;
  const { agent, summary, startedAt, endedAt, durationMs } = attempt ?? {};
  return { phase, step, status, agent, summary, attempts, startedAt, endedAt, durationMs };
}

/** The paths that were linked to a step, in any of its attempts. */
export function artifactsOfStep(journal: Journal, stage: Stage): string[] {
  const linked = journal.list('artifact', { stream: stage.stream, where: { stage: stage.name } });
  return [...new Set(linked.map(({ path }) => path))];
}

/** The log of every attempt at a step, in order. */
export function logOfStep(journal: Journal, { stream, name }: Stage): string {
  return journal
    .list('attempt', { stream, where: { stage: name } })
    .flatMap(({ id }) => journal.list('log', { stream, where: { attemptId: id } }))
    .sort((a, b) => a.seq - b.seq)
    .map(({ text }) => text)
    .join('');
}
