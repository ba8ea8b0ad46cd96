// The server's one write path. Requests for a project that arrive while it is busy share the next
// transaction, and with it one wait for the disk.
import { performance } from 'node:perf_hooks';
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import type { ApprovalRule, WaypostEvent } from '@/lib/domain/model';
import { perProcess } from '../config';
import { database, isUnavailable, lockProject, transaction, type Tx } from '../store/db';
import { breathe } from '../threads/breathe';
import { Batch } from './batch';
import { RecordCache } from './record-cache';
import { announceChange } from './watch';
import { writeBatch, type Committed } from './write-batch';

/** Long texts are indexed in one go, so there is little room for more than ordinary events. */
export const isTooHeavy = (events: number, chars: number): boolean => chars > (events + 256) * 1024;

/** Fewer events than this never wait for company. */
const GATHER_FROM_EVENTS = 50;
const GATHER_MS = 250;
const GATHER_STEP_MS = 3;

export interface Work<T> {
  /** The events that it brings, if it knows them. What they need is then loaded beforehand. */
  events?: readonly WaypostEvent[];
  chars?: number;
  /** Runs several times, so it may change nothing but the batch. If it throws, it adds nothing. */
  run(batch: Batch): T;
}

/**
 * Writes what follows from a group's events, in their own transaction. What it returns is called
 * once that has committed. Every writer gives the same.
 */
export type OnCommitted = (tx: Tx, committed: Committed) => Promise<(() => void) | undefined>;

interface Job extends Work<unknown> {
  onCommitted: OnCommitted;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

const queues = perProcess('commit-queues', () => new Map<string, Job[]>());

/** Returns what settles each job, to be called once the transaction has committed. */
async function runJobs(tx: Tx, projectId: string, jobs: readonly Job[]): Promise<() => void> {
  const project = await lockProject(tx, projectId, true);
  const rules = JSON.parse(project.approvalRules) as ApprovalRule[];
  const choice = { words: Boolean(project.sharePrompts), commands: Boolean(project.shareCommands) };
  const now = new Date();
  const cache = new RecordCache(tx, projectId);
  for (const { events = [] } of jobs) {
    cache.expect(events);
    for (const { id } of events) cache.event(id);
  }
  await cache.loadMissed();

  const failed = new Map<Job, unknown>();
  for (;;) {
    const batch = new Batch(cache, project.seq, rules, choice, now);
    const results = new Map<Job, unknown>();
    let failure: [Job, unknown] | undefined;
    for (const job of jobs) {
      if (failed.has(job)) continue;
      await breathe();
      try {
        results.set(job, job.run(batch));
      } catch (error) {
        failure ??= [job, error];
      }
    }
    // A result, and a failure too, only counts if it rests on no wrong guess.
    if (await cache.loadMissed()) continue;
    if (failure) {
      failed.set(...failure);
      continue;
    }
    const committed = await writeBatch(tx, projectId, batch);
    const afterwards =
      committed.events.length > 0 ? await jobs[0]?.onCommitted(tx, committed) : undefined;
    return () => {
      if (batch.appended.size > 0) announceChange(projectId);
      afterwards?.();
      results.forEach((result, job) => job.resolve(result));
      failed.forEach((error, job) => job.reject(error));
    };
  }
}

async function commitGroup(projectId: string, jobs: readonly Job[]): Promise<void> {
  try {
    const settle = await transaction((tx) => runJobs(tx, projectId, jobs));
    settle();
  } catch (error) {
    // Trying each alone keeps one request's rows from failing the others'.
    const tryEach = jobs.length > 1 && !isUnavailable(error);
    for (const job of jobs) {
      if (tryEach) await commitGroup(projectId, [job]);
      else job.reject(error);
    }
  }
}

function takeGroup(queue: Job[]): Job[] {
  const most = database().events.groupEvents;
  let [count, events, chars] = [0, 0, 0];
  for (const job of queue) {
    events += job.events?.length ?? 1;
    chars += job.chars ?? 0;
    const isFull = events > most || isTooHeavy(events, chars);
    if (count > 0 && isFull) break;
    count += 1;
  }
  return queue.splice(0, count);
}

/**
 * Nothing arrives while SQLite writes, so its groups would stay small. A batch therefore waits for
 * as long as the process is busy taking in others. A decision, which brings no events, ends that.
 */
async function gather(queue: readonly Job[]): Promise<void> {
  const deadline = performance.now() + GATHER_MS;
  while (performance.now() < deadline && queue.every(({ events }) => events)) {
    const count = queue.reduce((sum, { events = [] }) => sum + events.length, 0);
    if (count < GATHER_FROM_EVENTS || count >= database().events.groupEvents) return;
    const before = performance.eventLoopUtilization();
    await sleep(GATHER_STEP_MS);
    if (performance.eventLoopUtilization(before).utilization < 0.2) return;
  }
}

async function drain(projectId: string, queue: Job[]): Promise<void> {
  while (queue.length > 0) {
    // SQLite never yields by itself: this lets answers go out and other requests come in.
    await nextTick();
    if (database().events.writesBlock) await gather(queue);
    await commitGroup(projectId, takeGroup(queue));
  }
  queues.delete(projectId);
}

/** Resolves once the work's events, and the records that follow from them, are on the disk. */
export function commit<T>(projectId: string, work: Work<T>, onCommitted: OnCommitted): Promise<T> {
  return new Promise((resolve, reject) => {
    const job: Job = { ...work, onCommitted, resolve, reject };
    const waiting = queues.get(projectId);
    if (waiting) return void waiting.push(job);
    const queue = [job];
    queues.set(projectId, queue);
    void drain(projectId, queue);
  });
}

/** In a transaction of its own, so that nothing comes between the condition and the work. */
export async function commitIf<T>(
  projectId: string,
  condition: (tx: Tx) => Promise<boolean>,
  work: Work<T>,
  onCommitted: OnCommitted,
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const job: Job = { ...work, onCommitted, resolve, reject };
    transaction(async (tx) => {
      await lockProject(tx, projectId);
      return (await condition(tx)) ? runJobs(tx, projectId, [job]) : () => resolve(undefined);
    }).then((settle) => settle(), reject);
  });
}
