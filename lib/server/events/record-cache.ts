import { subjectOf } from '@/lib/domain/admit';
import type { Kind, LedgerReader, Records, Role, WaypostEvent } from '@/lib/domain/model';
import { policyOf } from '@/lib/domain/policy';
import type { StoredEvent } from '@/lib/protocol/sync';
import { database, inProject, type Tx } from '../store/db';
import { getRecordsOfKinds } from '../store/records/read';
import { OWN_STREAM, storedEvent, type EventRow } from '../store/records/tables';

/** Values by id, which notes the ids that it is asked for and has not loaded. */
class Shelf<T extends { id: string }> {
  private readonly loaded = new Map<string, T | undefined>();
  readonly missed = new Set<string>();

  get(id: string): T | undefined {
    const value = this.loaded.get(id);
    if (!value && !this.loaded.has(id)) this.missed.add(id);
    return value;
  }

  peek(id: string): T | undefined {
    return this.loaded.get(id);
  }

  isAbsent(id: string): boolean {
    return this.loaded.has(id) && !this.loaded.get(id);
  }

  async load(fetch: (ids: string[]) => Promise<T[]>): Promise<boolean> {
    if (this.missed.size === 0) return false;
    const ids = [...this.missed];
    this.missed.clear();
    const found = await fetch(ids);
    for (const id of ids) this.loaded.set(id, undefined);
    for (const value of found) this.loaded.set(value.id, value);
    return found.length > 0;
  }
}

/**
 * Lets the synchronous rules read an asynchronous database. Whatever is not loaded yet reads as
 * absent and is noted. The caller loads those in bulk and, if any did exist, runs the rules again.
 */
export class RecordCache implements LedgerReader {
  private readonly events = new Shelf<StoredEvent>();
  private readonly members = new Shelf<{ id: string; role: Role; tellers: string }>();
  private readonly records = new Map<Kind, Shelf<Records[Kind]>>();

  constructor(
    private readonly tx: Tx,
    private readonly projectId: string,
  ) {}

  private shelf(kind: Kind): Shelf<Records[Kind]> {
    let shelf = this.records.get(kind);
    if (!shelf) this.records.set(kind, (shelf = new Shelf()));
    return shelf;
  }

  get<K extends Kind>(kind: K, id: string): Records[K] | undefined {
    const runIsNew = kind === 'stage' && this.shelf('run').isAbsent(id.slice(0, id.indexOf(':')));
    return runIsNew ? undefined : (this.shelf(kind).get(id) as Records[K] | undefined);
  }

  /** The stored record, if the rules have read it. */
  peek<K extends Kind>(kind: K, id: string): Records[K] | undefined {
    return this.shelf(kind).peek(id) as Records[K] | undefined;
  }

  event(id: string): StoredEvent | undefined {
    return this.events.get(id);
  }

  roleOf(userId: string): Role | undefined {
    return this.members.get(userId)?.role;
  }

  tellersOf(userId: string): string[] {
    return JSON.parse(this.members.get(userId)?.tellers ?? '[]') as string[];
  }

  /** Notes what these events are sure to need, which saves running the rules to find out. */
  expect(events: readonly WaypostEvent[]): void {
    const own = new Set<string>();
    for (const event of events) {
      own.add(event.id);
      const isFirst = policyOf(event)?.writer === 'founder';
      for (const kind of isFirst ? OWN_STREAM : [subjectOf(event)]) this.get(kind, event.stream);
      const { attemptId } = event.data as { attemptId?: unknown };
      if (typeof attemptId === 'string' && !own.has(attemptId)) this.get('attempt', attemptId);
    }
  }

  /** True if anything that was taken for absent turned out to exist. */
  async loadMissed(): Promise<boolean> {
    const { tx, projectId } = this;
    const events = this.events.load(async (ids) => {
      const { query, dialect } = database();
      const rows = await query<EventRow>(
        `SELECT "seq", "superseded", "data" FROM "Event"
         WHERE ${inProject()} AND ${dialect.inJsonList('"id"')}`,
        [projectId, JSON.stringify(ids)],
        tx,
      );
      return rows.map(storedEvent);
    });
    const wanted = [...this.records].map(([kind, { missed }]) => ({ kind, ids: [...missed] }));
    const stored = getRecordsOfKinds(projectId, wanted, tx);
    const records = [...this.records].map(([kind, shelf]) =>
      shelf.load(async () =>
        (await stored).flatMap((each) => (each.kind === kind ? each.record : [])),
      ),
    );
    const members = this.members.load(async (ids) => {
      const rows = await tx.membership.findMany({ where: { projectId, userId: { in: ids } } });
      return rows.map(({ userId: id, role, tellers }) => ({ id, role: role as Role, tellers }));
    });
    return (await Promise.all([events, members, ...records])).includes(true);
  }
}
