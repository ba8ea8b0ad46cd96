// The columns that each record's table has beside the record itself. prisma/models/events.prisma
// says what they mean.
import { awaitsAnswer, awaitsPickUp, isWatched } from '@/lib/domain/inbox';
import type { Kind, Records } from '@/lib/domain/model';
import { isOpen } from '@/lib/domain/run-state';
import { cutAt } from '@/lib/domain/text';
import { isTurn } from '@/lib/domain/turns';
import type { Cell } from '../store/db/event-store';
import { storableText } from '../store/db/prisma';
import type { Arrival } from './projection';

const INDEXED_PATH_CHARS = 600;

/** A sender's time, held between 1970 and its arrival so that a wrong clock cannot top a list. */
export function listTime(time: string, arrived: Date): Date {
  const ms = Date.parse(time);
  return ms < arrived.getTime() ? new Date(Math.max(0, ms)) : arrived;
}

export function indexedPath(path: string): string {
  return storableText(cutAt(path, INDEXED_PATH_CHARS));
}

const text = (value: string | undefined): Cell =>
  value === undefined ? null : storableText(value);

const figure = (value: number | undefined): Cell => (Number.isFinite(value) ? Number(value) : null);

const between = (start: string, end: string | undefined): Cell =>
  end === undefined ? null : figure(Math.max(0, Date.parse(end) - Date.parse(start)));

type Columns = { [K in Kind]: (record: Records[K], arrival: Arrival) => Record<string, Cell> };

export const COLUMNS: Columns = {
  run: (run, { first, last, seen }) => ({
    at: listTime(run.startedAt, first),
    updatedAt: listTime(run.updatedAt, last),
    lastSeenAt: seen,
    kind: run.kind,
    status: run.status,
    agent: text(run.agent),
    person: text(run.person),
    owner: text(run.owner),
    branch: text(run.branch),
    commit: text(run.commit?.toLowerCase()),
    taskId: text(run.taskId),
    imported: run.source !== undefined,
    watched: isWatched(run),
    signal: text(
      run.openAskIds?.length ? 'needs_you' : isOpen(run) ? run.signal?.activity : undefined,
    ),
    durationMs: between(run.startedAt, run.endedAt),
    costUsd: figure(run.usage?.costUsd),
    unknownCosts: run.unknownCosts,
  }),
  stage: () => ({}),
  attempt: (attempt, { first }) => ({
    at: listTime(attempt.startedAt, first),
    stage: text(attempt.stage),
    status: attempt.status,
    number: attempt.number,
    reason: isTurn(attempt) ? 'turn' : text(attempt.reason),
    provider: text(attempt.provider),
    durationMs: figure(attempt.durationMs),
    costUsd: figure(attempt.usage?.costUsd),
  }),
  log: ({ attemptId, offset, line }) => ({ attemptId, offset, line }),
  artifact: ({ at, blob, bytes }, { first }) => ({ at: listTime(at, first), blob, bytes }),
  gate: ({ at, name, result }, { first }) => ({
    at: listTime(at, first),
    name: text(name),
    result,
  }),
  checkpoint: ({ at, kind, snapshot, listing }, { first }) => ({
    at: listTime(at, first),
    kind,
    hasSnapshot: snapshot !== undefined,
    listing: text(listing),
  }),
  approval: ({ at, kind, status, stage, decision }, { first }) => ({
    at: listTime(at, first),
    kind,
    status,
    stage: text(stage),
    waitMs: between(at, decision?.at),
  }),
  task: ({ at, updatedAt, status, claim }, { first, last, seen }) => ({
    at: listTime(at, first),
    updatedAt: listTime(updatedAt, last),
    lastSeenAt: seen,
    status,
    holder: text(claim?.holder),
    holderOwner: text(claim?.owner),
  }),
  comment: ({ at, subject, approvalId }, { first }) => ({
    at: listTime(at, first),
    subject,
    approvalId: text(approvalId),
  }),
  handoff(handoff, { first }) {
    return {
      at: listTime(handoff.at, first),
      runId: text(handoff.runId),
      taskId: text(handoff.taskId),
      automatic: handoff.automatic === true,
      imported: handoff.source !== undefined,
      waiting: awaitsPickUp(handoff),
      needsAnswer: awaitsAnswer(handoff),
    };
  },
  lesson: ({ at, status, handoffId, source }, { first }) => ({
    at: listTime(at, first),
    status,
    handoffId: text(handoffId),
    imported: source !== undefined,
  }),
  tombstone: ({ at }, { first }) => ({ at: listTime(at, first) }),
};
