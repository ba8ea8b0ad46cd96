import { isWaypostError } from '@/lib/domain/errors';
import type { Gate, Run } from '@/lib/domain/model';
import { workingTree } from '../../snapshots/save';
import type { Workspace } from '../../store/workspace/workspace';
import { readProgress } from './progress';
import { fetchSession, sessionLabel } from './session';
import { updateView } from './view';

export interface SessionMetrics {
  id: string;
  session: string;
  status: Run['status'];
  /** From the start to the end, or to the last activity. */
  durationMs: number;
  steps: { total: number; completed: number; running: number; failed: number };
  retries: number;
  /** Each step's time is the sum of its attempts that have ended. */
  byStep: { step: string; status: string; agent?: string; attempts: number; durationMs: number }[];
  /** Counts of every result, and the last result of each gate. */
  gates: {
    passed: number;
    failed: number;
    latest: (Pick<Gate, 'name' | 'result' | 'task'> & { ran: boolean; stale?: boolean })[];
  };
  artifacts: { count: number; bytes: number };
}

/** Undefined when the files cannot be read as a snapshot, so that staleness is not known. */
async function currentTree(workspace: Workspace): Promise<string | undefined> {
  return workingTree(workspace).catch((error: unknown) => {
    if (!isWaypostError(error)) throw error;
    return undefined;
  });
}

export async function sessionMetrics(
  workspace: Workspace,
  reference: string,
): Promise<SessionMetrics> {
  const { journal } = workspace;
  const run = await fetchSession(workspace, reference);
  const stream = run.id;
  await updateView(workspace, run, { verify: true });
  const { steps, gates, artifacts } = readProgress(journal, stream);
  const tree = gates.some((gate) => gate.tree) ? await currentTree(workspace) : undefined;
  const spent = new Map<string, number>();
  for (const { stage, durationMs, startedAt, endedAt } of journal.list('attempt', { stream })) {
    const ms = durationMs ?? Math.max(0, Date.parse(endedAt ?? startedAt) - Date.parse(startedAt));
    spent.set(stage, (spent.get(stage) ?? 0) + ms);
  }
  const withStatus = (status: string): number =>
    steps.filter(({ stage }) => stage.status === status).length;
  return {
    id: run.id,
    session: sessionLabel(run),
    status: run.status,
    durationMs: Math.max(0, Date.parse(run.endedAt ?? run.updatedAt) - Date.parse(run.startedAt)),
    steps: {
      total: steps.length,
      completed: withStatus('completed'),
      running: withStatus('running'),
      failed: withStatus('failed'),
    },
    retries: steps.reduce((sum, { stage }) => sum + Math.max(0, stage.attempts - 1), 0),
    byStep: steps.map(({ stage: { name, status, attempts }, attempt }) => ({
      step: name,
      status,
      agent: attempt?.agent,
      attempts,
      durationMs: spent.get(name) ?? 0,
    })),
    gates: {
      passed: journal.count('gate', { stream, where: { result: 'pass' } }),
      failed: journal.count('gate', { stream, where: { result: 'fail' } }),
      latest: gates.map((gate) => ({
        name: gate.name,
        result: gate.result,
        task: gate.task,
        ran: gate.evidence !== undefined,
        stale: gate.tree && tree ? gate.tree !== tree : undefined,
      })),
    },
    artifacts: { count: artifacts.length, bytes: artifacts.reduce((n, { bytes }) => n + bytes, 0) },
  };
}
