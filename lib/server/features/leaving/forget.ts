// Takes a deleted account's name, email and machines out of the history of its projects.
import { setImmediate } from 'node:timers/promises';
import { formerName } from '@/lib/domain/identity';
import type { Envelope } from '@/lib/domain/model';
import { rebuildProject } from '../../events/rebuild';
import { db, lockProject, transaction, type Tx } from '../../store/db';
import { listMembers } from '../accounts/members';
import { asSystem, complete, write } from '../intake/write';
import { eventRows } from '../maintenance/pages';
import type { Notice } from '../notifications/notices';
import {
  ownNames,
  renameInEvent,
  renameInSentence,
  renameInSummary,
  type Renaming,
} from './rename';

/** What a sweep has to look for. Only `projects` is kept once one has finished. */
export interface Traces {
  projects: string[];
  email?: string;
  names?: string[];
  /** Their prefixes. */
  tokens?: string[];
}

const STREAM_MS = 10 * 60_000;

/** Their names in one project, the streams that may hold one, and what others claim tasks as. */
async function survey(
  projectId: string,
  userId: string,
): Promise<Record<'names' | 'streams' | 'claimants', Set<string>>> {
  const [names, streams, imported] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const claimants = new Set<string>();
  for await (const { stream, data } of eventRows({ projectId })) {
    if (/"holder":|"resent":/.test(data)) streams.add(stream);
    if (!data.includes(userId) && !/"holder":|"source":/.test(data)) continue;
    const event = JSON.parse(data) as Envelope;
    if (event.data.source) imported.add(stream);
    // An import brings other people's names, and so may what is sent again after a restore.
    const isRelayed = event.resent || (imported.has(stream) && event.origin?.via === 'token');
    if (event.origin?.userId === userId) {
      streams.add(stream);
      for (const name of ownNames(event, isRelayed)) names.add(name);
    } else if (event.type === 'task.claimed' && !event.data.reassigned && !isRelayed) {
      claimants.add(String(event.data.holder));
    }
  }
  return { names, streams, claimants };
}

async function renameInNotices(
  tx: Tx,
  where: { projectId: string; stream: string },
  { names, alias }: Renaming,
): Promise<void> {
  for (const { id, notice } of await tx.delivery.findMany({ where })) {
    const renamed: Notice = JSON.parse(notice, (key, value: unknown) =>
      /^(person|account|decidedBy)/.test(key) && names.has(String(value)) ? alias : value,
    );
    renamed.summary = renameInSentence(renamed.summary, names, alias);
    await tx.delivery.updateMany({ where: { id }, data: { notice: JSON.stringify(renamed) } });
  }
}

/** Events keep their ids, so a workspace that sends one again is told that it is a duplicate. */
function renameInStream(projectId: string, stream: string, renaming: Renaming): Promise<void> {
  return transaction(async (tx) => {
    await lockProject(tx, projectId);
    let isChanged = false;
    for await (const { seq, data: before } of eventRows({ projectId, stream }, tx)) {
      const data = JSON.stringify(renameInEvent(JSON.parse(before) as Envelope, renaming));
      if (data === before) continue;
      await tx.event.updateMany({ where: { projectId, seq }, data: { data, chars: data.length } });
      isChanged = true;
    }
    if (!isChanged) return;
    await rebuildProject(projectId, [stream], tx);
    await renameInNotices(tx, { projectId, stream }, renaming);
  }, STREAM_MS);
}

/** Entries from after the deletion that have the same name or email are a new account's. */
async function renameInAudit(
  projectId: string,
  deletedAt: Date,
  renaming: Renaming,
  traces: Traces,
): Promise<void> {
  const { userId, alias, names } = renaming;
  const where = { projectId, OR: [{ userId }, { at: { lte: deletedAt } }] };
  for (let after: number | undefined = 0; after !== undefined;) {
    const entries: Awaited<ReturnType<Tx['auditEntry']['findMany']>> =
      await db().auditEntry.findMany({
        where: { ...where, id: { gt: after } },
        orderBy: { id: 'asc' },
        take: 500,
      });
    await transaction(async (tx) => {
      for (const entry of entries) {
        const summary = renameInSummary(entry, renaming, traces);
        // Their tokens' rows are gone, so the alias is all that says whose agent this was.
        const isAgents = entry.via === 'token' && !names.has(entry.actorName);
        const own = isAgents ? `${entry.actorName} (via ${alias})` : alias;
        const isDue = entry.userId === userId && !entry.actorName.includes(alias);
        if (!isDue && summary === entry.summary) continue;
        const data = { summary, actorName: isDue ? own : entry.actorName };
        await tx.auditEntry.updateMany({ where: { id: entry.id }, data });
      }
    });
    after = entries.at(-1)?.id;
  }
}

/** Those that they or their agents hold, or that were assigned to them. */
async function releaseClaims(projectId: string, alias: string): Promise<void> {
  const where = { projectId, holder: { not: null }, status: { notIn: ['done', 'cancelled'] } };
  const tasks = await db().task.findMany({ where, select: { id: true } });
  await write(projectId, {
    run(batch) {
      for (const { id } of tasks) {
        const claim = batch.ledger.get('task', id)?.claim;
        if (!claim || (claim.holder !== alias && (claim.assigned || claim.account !== alias)))
          continue;
        const draft = {
          type: 'task.released',
          stream: id,
          data: { holder: claim.holder },
        } as const;
        batch.append(complete(asSystem(projectId), draft, batch.now));
      }
    },
  });
}

export async function sweepAccount(
  { id: userId, at, traces: stored }: { id: string; at: Date; traces: string },
  signal?: AbortSignal,
): Promise<void> {
  const traces: Traces = JSON.parse(stored);
  const alias = formerName(userId);
  const keep = (kept: Traces): Promise<unknown> =>
    db().deletion.update({ where: { id: userId }, data: { traces: JSON.stringify(kept) } });
  const names = new Set(traces.names);

  for (const projectId of traces.projects) {
    const found = await survey(projectId, userId);
    for (const name of found.names) if (name !== alias) names.add(name);
    // Before any event changes: after a kill, the events could no longer tell.
    await keep({ ...traces, names: [...names] });
    const members = await listMembers(projectId);
    const taken = new Set([
      ...found.claimants,
      ...members.flatMap(({ name, email }) => [name, email]),
    ]);
    const distinct = new Set([...names].filter((name) => !taken.has(name)));
    const renaming = { userId, alias, names, distinct };
    // Of a deleted project, only the audit log is left.
    if ((await db().project.count({ where: { id: projectId } })) > 0) {
      for (const stream of names.size > 0 ? found.streams : []) {
        signal?.throwIfAborted();
        await renameInStream(projectId, stream, renaming);
        await setImmediate();
      }
      await releaseClaims(projectId, alias);
    }
    await renameInAudit(projectId, at, renaming, traces);
  }
  await keep({ projects: traces.projects });
}
