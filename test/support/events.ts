// Builders of well-formed events. They import no test runner, so benchmarks can use them too.
import { randomUUID } from 'node:crypto';
import type { EventData, EventOf, EventType, WaypostEvent } from '@/lib/domain/model/events';

export function event<T extends EventType>(
  type: T,
  stream: string,
  data: EventData<T>,
  envelope: Partial<Omit<EventOf<T>, 'type' | 'data'>> = {},
): EventOf<T> {
  const actor = { kind: 'agent', name: 'builder' } as const;
  return { id: randomUUID(), type, stream, at: new Date().toISOString(), actor, data, ...envelope };
}

export function runStarted(
  data: Partial<EventData<'run.started'>> = {},
  envelope: { at?: string; stream?: string } = {},
): EventOf<'run.started'> {
  const defaults = {
    kind: 'pipeline',
    agent: 'builder',
    title: 'Add a rate limit',
    authority: 'server',
    owner: 'workspace-1',
    person: 'Demo Developer',
    machine: 'laptop',
  } as const;
  return event('run.started', randomUUID(), { ...defaults, ...data }, envelope);
}

export function taskCreated(title = 'Fix the login page'): EventOf<'task.created'> {
  return event('task.created', randomUUID(), { title });
}

export function handoffWritten(
  data: Partial<EventData<'handoff.written'>> = {},
): EventOf<'handoff.written'> {
  const lists = { pointers: [], questions: [], nextActions: [] };
  const defaults = { title: 'Where the work stands', status: 'paused', markdown: '', ...lists };
  return event('handoff.written', randomUUID(), { ...defaults, ...data });
}

/** A checkpoint whose snapshot modified these files. */
export function changed(runId: string, paths: string[]): EventOf<'checkpoint.saved'> {
  const changes = paths.map((path) => ({ path, status: 'modified' as const }));
  const snapshot = {
    id: 'a'.repeat(40),
    tree: 'b'.repeat(40),
    filesChanged: paths.length,
    changes,
  };
  return event('checkpoint.saved', runId, { kind: 'stage', message: 'After a stage', snapshot });
}

/** A pipeline that has done its first stage and waits for a person. */
export function pausedRun(data: Partial<EventData<'run.started'>> = {}) {
  const stages = [{ name: 'plan', approval: true }, { name: 'build' }];
  const started = runStarted({ plan: { hash: 'plan', stages }, ...data });
  const runId = started.stream;
  const attempt = event('attempt.started', runId, { stage: 'plan' });
  const attemptId = attempt.id;
  const checkpoint = changed(runId, ['src/limit.ts']);
  checkpoint.data.attemptId = attemptId;
  const request = { kind: 'stage', checkpointId: checkpoint.id, stage: 'plan' } as const;
  const approval = event('approval.requested', runId, request);
  const events: WaypostEvent[] = [
    started,
    attempt,
    event('log.appended', runId, { attemptId, text: 'planning\n' }),
    event('artifact.saved', runId, { path: 'plan.md', blob: 'c'.repeat(64), bytes: 9, attemptId }),
    event('gate.recorded', runId, { name: 'lint', result: 'pass', attemptId }),
    event('attempt.finished', runId, { attemptId, status: 'completed' }),
    checkpoint,
    approval,
  ];
  return { events, runId, attemptId, checkpointId: checkpoint.id, approvalId: approval.id };
}

/** A conversation that has just begun. */
export function conversationStarted(
  data: Partial<EventData<'run.started'>> = {},
): EventOf<'run.started'> {
  return runStarted({ kind: 'session', client: 'claude', conversation: randomUUID(), ...data });
}

const ASKS = {
  guard: { guards: ['force-push'], call: { tool: 'Bash', command: 'git push -f', folder: '.' } },
  question: { question: 'Which database?', choices: ['SQLite', 'PostgreSQL'] },
  prompt: { call: { tool: 'Bash', command: 'cat diary.txt', folder: '.' } },
};

/** What an agent asks in the middle of its work, with the checkpoint that goes with it. */
export function asked(
  runId: string,
  kind: keyof typeof ASKS,
  data: Partial<EventData<'approval.requested'>> = {},
) {
  const checkpoint = changed(runId, ['src/limit.ts']);
  Object.assign(checkpoint.data, { kind: 'manual', message: 'The work so far' });
  const checkpointId = checkpoint.id;
  const ask = event('approval.requested', runId, { kind, checkpointId, ...ASKS[kind], ...data });
  return { events: [checkpoint, ask] as WaypostEvent[], approvalId: ask.id, checkpointId };
}
