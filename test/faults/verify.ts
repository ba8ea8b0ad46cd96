// Holds the server's database to what the machines were told, and the machines to the database.
import { isDeepStrictEqual } from 'node:util';
import { isOpen } from '@/lib/domain/run-state';
import { clientOf } from '@/lib/local/sync/refresh';
import { connect } from '@/lib/server/store/db';
import { TABLES } from '@/lib/server/store/records/tables';
import type { Site } from './site';
import type { Promises } from './team';

/** Left out of the comparison: positions, what only the server knows, and logs, which are not pulled. */
const OWN_TO_EACH_SIDE = new Set([
  'seq',
  'personId',
  'userId',
  'drivers',
  'account',
  'logChars',
  'logLines',
]);
const KINDS = [
  'run',
  'stage',
  'attempt',
  'artifact',
  'checkpoint',
  'approval',
  'task',
  'comment',
] as const;

export async function verify({ databaseUrl, server }: Site, promises: Promises) {
  const database = connect(databaseUrl);
  const faults = [...promises.unexpected];
  // An abort from the web comes back from a restore by way of a terminal.
  const isLeftOut = (key: string) =>
    OWN_TO_EACH_SIDE.has(key) || (promises.wasRestored && key === 'via');
  const comparable = (json: string) =>
    JSON.parse(json, (key, value) => (isLeftOut(key) ? undefined : value));
  try {
    const events = await database.client.event.findMany({ orderBy: { seq: 'asc' } });
    const seqOf = new Map(events.map(({ id, seq }) => [id, Number(seq)]));
    if (seqOf.size < events.length) faults.push('An event is stored twice.');
    if (events.some(({ seq }, index) => Number(seq) !== index + 1))
      faults.push('The sequence has a gap or a repeat.');

    const saved = new Set([...promises.saved.values()].flat());
    const isDecision = (type: string) =>
      /^(approval\.decided|task\.(claimed|released))$/.test(type);
    // An answer that came second leaves its comment, which no answer that stands may repeat.
    const said = events.flatMap(({ id, type, data, superseded }) => {
      if (superseded) return [];
      const { comment, body } = JSON.parse(data).data;
      return (type === 'approval.decided' && comment) || (id.endsWith('-words') && body) || [];
    });
    if (new Set(said).size < said.length) faults.push("An answer's comment is stored twice.");
    for (const { id, type } of events) {
      if (!saved.has(id) && !isDecision(type) && !id.endsWith('-words'))
        faults.push(`The server has ${type} ${id}, which nobody saved: a duplicate.`);
    }
    for (const [{ name }, ids] of promises.saved) {
      const seqs = ids.flatMap((id) => seqOf.get(id) ?? []);
      if (seqs.length < ids.length)
        faults.push(`${ids.length - seqs.length} events of ${name} are lost.`);
      // After a restore, an event may wait for a teammate's while those of other streams go ahead.
      const latest = new Map<string, number>();
      const isOutOfOrder = seqs.some((seq) => {
        const line = promises.wasRestored ? events[seq - 1]?.stream : '';
        return seq < (latest.get(line) ?? 0) || !latest.set(line, seq);
      });
      if (isOutOfOrder) faults.push(`The events of ${name} are out of order.`);
    }

    const stored = new Map<string, Map<string, any>>();
    for (const kind of KINDS) {
      const rows = await database.query<{ data: string }>(
        `SELECT "data" FROM "${TABLES[kind]}"`,
        [],
      );
      stored.set(
        kind,
        new Map(rows.map(({ data }) => comparable(data)).map((record) => [record.id, record])),
      );
    }
    const approvals = stored.get('approval')!;
    const applied = events.filter(
      ({ type, superseded }) => type === 'approval.decided' && !superseded,
    );
    for (const approval of approvals.values()) {
      // Each run of the suite has one approval.
      const count = applied.filter(({ stream }) => stream === approval.stream).length;
      if (count !== 1) faults.push(`Approval ${approval.id} has ${count} decisions.`);
    }
    for (const { approvalId, choice, comment } of promises.decisions) {
      const decision = approvals.get(approvalId)?.decision;
      if (decision?.choice !== choice || decision.comment !== comment)
        faults.push(`A confirmed answer to ${approvalId} does not stand.`);
    }

    for (const { name, workspace } of promises.saved.keys()) {
      const rejected = workspace.journal.outbox
        .refused()
        .filter(({ state }) => state !== 'superseded');
      if (rejected.length > 0)
        faults.push(`${name} has refused events: ${JSON.stringify(rejected[0])}`);
      // A journal need not have the finished runs of others. One that it has, it has whole.
      const isDue = ({ stream }: { stream: string }) => {
        const run = stored.get('run')!.get(stream);
        if (!run || isOpen(run) || run.owner === workspace.id) return true;
        return workspace.journal.get('run', stream) !== undefined;
      };
      for (const [kind, records] of stored) {
        const due = [...records.values()].filter(isDue).length;
        const own = workspace.journal
          .list(kind as 'run')
          .filter(({ id }) => records.has(id) || !promises.lostOnWeb.has(id))
          .map((record) => comparable(JSON.stringify(record)));
        const odd = own.find((record) => !isDeepStrictEqual(record, records.get(record.id)));
        if (own.length !== due) faults.push(`${name} has ${own.length} of ${due} ${kind}s.`);
        else if (odd)
          faults.push(
            `${name} disagrees: ${JSON.stringify(odd)} is not ${JSON.stringify(records.get(odd.id))}`,
          );
      }
    }
    const [{ workspace }] = promises.saved.keys();
    const missing = await clientOf(workspace).missingBlobs(
      [...stored.get('artifact')!.values()].map(({ blob }) => blob),
    );
    if (missing.length > 0) faults.push(`The content of ${missing.length} artifacts is lost.`);
    // It reads every blob, and adds the events up anew.
    const { problems } = await server.admin('check').catch(({ stdout }) => JSON.parse(stdout));
    faults.push(...problems.map((problem: object) => JSON.stringify(problem)));

    return {
      violations: faults,
      events: events.length,
      approvals: approvals.size,
      superseded: events.filter(({ superseded }) => superseded).length,
    };
  } finally {
    await database.close();
  }
}
