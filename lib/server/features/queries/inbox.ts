// What waits for a person. Every query reads a bounded stretch of one index.
import {
  hasRole,
  qualifyingVotes,
  ruleFor,
  type Shortcut,
  type Vote,
} from '@/lib/domain/approval-rules';
import { whoCanAnswer } from '@/lib/domain/ask-words';
import { ASK_KINDS } from '@/lib/domain/asks';
import { presentDriver } from '@/lib/domain/identity';
import { oldestFirst, summarizeItem, usualAudience, type Audience } from '@/lib/domain/inbox';
import type { Approval, ApprovalRule, Handoff, Lesson, Role } from '@/lib/domain/model';
import { SILENT_AFTER_MS, type SeenRun } from '@/lib/domain/presence';
import { shownState } from '@/lib/domain/shown-state';
import type { InboxResponse } from '@/lib/protocol/inbox';
import { db, type Prisma } from '../../store/db';
import { recordOf, recordsOf } from '../../store/records/read';
import { votersRoles } from '../../store/records/roles';
import type { Access } from '../accounts/access';
import { loadShortcuts, seenRun } from './runs';

/** Of each kind, so that a pile of failed runs can never hide an approval. */
export const INBOX_LIMIT = 100;

/** Whose inbox it is, and in which project. */
export interface InboxReader {
  projectId: string;
  rules: readonly ApprovalRule[];
  userId: string;
  role: Role;
}

export function readerOf(
  { id, rules, role }: { id: string; rules: readonly ApprovalRule[]; role: Role },
  userId: string,
): InboxReader {
  return { projectId: id, rules, role, userId };
}

interface Listed {
  id: string;
  since: string;
  /** The reader can act on it. An approval is theirs while their yes would count. */
  isYours: boolean;
  shortcuts?: Shortcut[];
}

export type InboxItem = Listed &
  (
    | { kind: 'approval'; approval: Approval; run: SeenRun; votes: Vote[] }
    | { kind: 'failed' | 'disconnected' | 'asking'; run: SeenRun }
    | { kind: 'handoff'; handoff: Handoff }
    | { kind: 'lesson'; lesson: Lesson }
  );

const OLDEST = { orderBy: { seq: 'asc' }, take: INBOX_LIMIT } as const;

interface Conditions {
  approval: Prisma.ApprovalWhereInput;
  failed: Prisma.RunWhereInput;
  disconnected: Prisma.RunWhereInput;
  unclaimed: Prisma.HandoffWhereInput;
  unanswered: Prisma.HandoffWhereInput;
  lesson: Prisma.LessonWhereInput;
}

function conditions(projectId: string): Conditions {
  const silentSince = new Date(Date.now() - SILENT_AFTER_MS);
  return {
    approval: { projectId, status: 'open' },
    // A run that a worker gave up on stands as still as one that failed.
    failed: {
      projectId,
      watched: true,
      status: { in: ['failed', 'paused'] },
      OR: [{ status: 'failed' }, { data: { contains: '"stalled":{' } }],
    },
    disconnected: { projectId, watched: true, status: 'running', lastSeenAt: { lt: silentSince } },
    unclaimed: { projectId, waiting: true },
    unanswered: { projectId, needsAnswer: true },
    lesson: { projectId, status: 'proposed', imported: false },
  };
}

/** Each with the votes that qualify now. A client's own prompt is listed for its person alone. */
async function openApprovals(reader: InboxReader): Promise<InboxItem[]> {
  const { projectId, rules, userId } = reader;
  const where = conditions(projectId).approval;
  const lists = await Promise.all(
    [{ in: [...ASK_KINDS] }, { notIn: [...ASK_KINDS] }].map((kind) =>
      db().approval.findMany({ where: { ...where, kind }, ...OLDEST }),
    ),
  );
  const rows = lists.flat();
  if (rows.length === 0) return [];
  const id = { in: rows.map(({ stream }) => stream) };
  const runRows = await db().run.findMany({ where: { projectId, id } });
  const runs = new Map(runRows.map((row) => [row.id, seenRun(row)]));
  const roleOf = await votersRoles(projectId, recordsOf('approval', rows));
  return rows.flatMap((row): InboxItem[] => {
    const run = runs.get(row.stream);
    const approval = recordOf('approval', row);
    if (!run || (approval.kind === 'prompt' && presentDriver(run) !== userId)) return [];
    const votes = qualifyingVotes(approval, run, ruleFor(rules, approval), roleOf);
    const isYours = whoCanAnswer([reader], approval, run, rules).length > 0;
    const since = row.at.toISOString();
    return [{ kind: 'approval', id: row.id, since, isYours, approval, run, votes }];
  });
}

/**
 * The conversations whose agent waits for this person at its own prompt, which nobody else can
 * answer. One that was started with a token of nobody's waits for whoever reads.
 */
async function asking({ projectId, userId }: InboxReader): Promise<SeenRun[]> {
  const lastSeenAt = { gte: new Date(Date.now() - SILENT_AFTER_MS) };
  const where = { projectId, signal: 'needs_you', lastSeenAt };
  const runs = (await db().run.findMany({ where, ...OLDEST })).map(seenRun);
  return runs.filter(
    (run) =>
      run.signal?.activity === 'needs_you' &&
      shownState(run) === 'needs_you' &&
      (run.personId ?? userId) === userId,
  );
}

/** Whatever an agent or a runner stands still for. A prompt that has come as an ask counts once. */
async function waitingForAnswers(reader: InboxReader): Promise<InboxItem[]> {
  const [approvals, runs] = await Promise.all([openApprovals(reader), asking(reader)]);
  const prompted = approvals.flatMap((item) =>
    item.kind === 'approval' && item.approval.kind === 'prompt' ? item.run.id : [],
  );
  const prompts = runs
    .filter(({ id }) => !prompted.includes(id))
    .map((run): InboxItem => {
      const since = run.signal?.at ?? run.updatedAt;
      return { kind: 'asking', id: run.id, since, isYours: true, run };
    });
  return [...approvals, ...prompts];
}

/** Oldest first. */
export async function listInbox(reader: InboxReader): Promise<InboxItem[]> {
  const { projectId } = reader;
  const where = conditions(projectId);
  const [waiting, failed, disconnected, unclaimed, unanswered, lessons] = await Promise.all([
    waitingForAnswers(reader),
    db().run.findMany({ where: where.failed, ...OLDEST }),
    db().run.findMany({ where: where.disconnected, ...OLDEST }),
    db().handoff.findMany({ where: where.unclaimed, ...OLDEST }),
    db().handoff.findMany({ where: where.unanswered, ...OLDEST }),
    db().lesson.findMany({ where: where.lesson, ...OLDEST }),
  ]);
  const handoffs = new Map([...unclaimed, ...unanswered].map((row) => [row.id, row]));
  const since = ({ id }: { id: string }, at: Date): Listed => ({
    id,
    since: at.toISOString(),
    isYours: hasRole(reader.role, 'member'),
  });
  const items = [
    ...waiting,
    ...failed.map((row): InboxItem => ({
      kind: 'failed',
      ...since(row, row.updatedAt),
      run: seenRun(row),
    })),
    ...disconnected.map((row): InboxItem => ({
      kind: 'disconnected',
      ...since(row, row.lastSeenAt ?? row.updatedAt),
      run: seenRun(row),
    })),
    ...[...handoffs.values()].map((row): InboxItem => ({
      kind: 'handoff',
      ...since(row, row.at),
      handoff: recordOf('handoff', row),
    })),
    ...lessons.map((row): InboxItem => ({
      kind: 'lesson',
      ...since(row, row.at),
      lesson: recordOf('lesson', row),
    })),
  ].sort(oldestFirst);
  const runs = items.flatMap((item) => ('run' in item ? item.run : []));
  const shortcuts = await loadShortcuts(projectId, runs);
  return items.map((item) =>
    'run' in item ? { ...item, shortcuts: shortcuts.get(item.run.id) } : item,
  );
}

/** The inbox as `waypost inbox` lists it. A token of nobody's reads as a member whom no rule names. */
export async function inboxPage(
  { project, role, user, token }: Access,
  audience: Audience = usualAudience([{ role }]),
): Promise<InboxResponse> {
  const all = await listInbox(readerOf({ ...project, role }, user?.id ?? `token:${token?.id}`));
  const shown = all.filter(({ isYours }) => isYours || audience === 'everyone');
  return { items: shown.map(summarizeItem), others: all.length - shown.length };
}

/** What the reader can act on, exact below `INBOX_LIMIT`. Every page shows it, so it reads few records. */
export async function countInbox(reader: InboxReader): Promise<number> {
  const where = conditions(reader.projectId);
  const ids = { ...OLDEST, select: { seq: true } } as const;
  const [waiting, ...lists] = await Promise.all([
    waitingForAnswers(reader),
    db().run.findMany({ where: where.failed, ...ids }),
    db().run.findMany({ where: where.disconnected, ...ids }),
    db().handoff.findMany({ where: where.unclaimed, ...ids }),
    db().handoff.findMany({ where: where.unanswered, ...ids }),
    db().lesson.findMany({ where: where.lesson, ...ids }),
  ]);
  // No two of these records were made by one event, and a handoff may be in two lists.
  const others = hasRole(reader.role, 'member')
    ? new Set(lists.flat().map(({ seq }) => seq)).size
    : 0;
  return waiting.filter(({ isYours }) => isYours).length + others;
}
