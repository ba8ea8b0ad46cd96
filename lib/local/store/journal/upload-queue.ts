// The artifacts and checkpoints whose content the server does not have yet.
import type { Artifact, Checkpoint } from '@/lib/domain/model';
import { inState } from './event-state';
import { parseStored, type Tables } from './tables';

export type Upload =
  { kind: 'artifact'; record: Artifact } | { kind: 'checkpoint'; record: Checkpoint };

type QueuedUpload = Upload & { problem?: string };

export class UploadQueue {
  constructor(private readonly tables: Tables) {}

  add({ kind, record }: Upload): void {
    const sql = 'INSERT OR IGNORE INTO uploads VALUES (?, ?, ?, NULL, ?)';
    this.tables.run(sql, record.id, record.stream, kind, JSON.stringify(record));
  }

  /** For a server that has none of this workspace's content. */
  addAllOwn(): void {
    this.tables.run(
      `INSERT OR IGNORE INTO uploads SELECT r.id, r.stream, r.kind, NULL, r.body
       FROM records r JOIN events e ON e.id = r.id WHERE e.own AND (r.kind = 'artifact' OR
         (r.kind = 'checkpoint' AND json_valid(r.body) AND r.body -> '$.snapshot' IS NOT NULL))
       ORDER BY e.pos`,
    );
  }

  count(stream?: string): number {
    const [where, ...values] = stream === undefined ? [''] : ['WHERE stream = ?', stream];
    const sql = `SELECT count(*) AS n FROM uploads ${where}`;
    return this.tables.one<{ n: number }>(sql, ...values)?.n ?? 0;
  }

  /** Oldest first. One that has a problem waits for `retry`. */
  all(): QueuedUpload[] {
    return this.read('ORDER BY problem IS NOT NULL, rowid');
  }

  /** The oldest that can go now. The server would not keep content for an event that is waiting. */
  due(limit: number, stream?: string): Upload[] {
    return this.read(
      `WHERE problem IS NULL AND json_valid(body) AND (?1 IS NULL OR stream = ?1)
       AND id NOT IN (SELECT id FROM events WHERE ${inState('waiting')}) ORDER BY rowid LIMIT ?2`,
      { 1: stream ?? null, 2: limit },
    );
  }

  finish(id: string, problem?: string): void {
    if (problem) this.tables.run('UPDATE uploads SET problem = ? WHERE id = ?', problem, id);
    else this.tables.run('DELETE FROM uploads WHERE id = ?', id);
  }

  retry(): void {
    this.tables.run('UPDATE uploads SET problem = NULL');
  }

  remove(stream: string): void {
    this.tables.run('DELETE FROM uploads WHERE stream = ?', stream);
  }

  private read(clauses: string, ...values: unknown[]): QueuedUpload[] {
    return this.tables
      .all<{ kind: Upload['kind']; body: string; problem: string | null }>(
        `SELECT kind, body, problem FROM uploads ${clauses}`,
        ...values,
      )
      .flatMap(({ kind, body, problem }) => {
        const record = parseStored<Upload['record']>(body);
        return record ? [{ kind, record, problem: problem ?? undefined } as Upload] : [];
      });
  }
}
