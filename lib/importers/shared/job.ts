import { randomUUID } from 'node:crypto';
import { admit } from '@/lib/domain/admit';
import { codeOf, isDiskFull, messageOf } from '@/lib/domain/errors';
import { evolve } from '@/lib/domain/evolve';
import type { WaypostEvent } from '@/lib/domain/model';
import { parseEvent, type Draft } from '@/lib/domain/model/events';
import { MemoryLedger } from '@/lib/domain/model/ledger';
import { LIMITS } from '@/lib/domain/model/limits';
import { sha256, type StoredBlob } from '@/lib/local/store/journal/blobs';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import { hashFile } from './files';

export type ItemKind =
  | 'run'
  | 'session'
  | 'snapshot'
  | 'task'
  | 'handoff'
  | 'lesson'
  | 'profile'
  | 'settings'
  | 'record';

export interface ImportItem {
  kind: ItemKind;
  name: string;
  /** `imported` also covers an item that was here and has grown. */
  outcome: 'imported' | 'unchanged' | 'skipped';
  /** The run, task, handoff or lesson that it became. */
  id?: string;
  file?: string;
  line?: number;
  reason?: string;
}

/** Something that came in, but that its owner should know about. */
export interface ImportWarning {
  file: string;
  line?: number;
  message: string;
}

export interface ImportReport {
  dryRun: boolean;
  sources: { tool: string; path: string }[];
  imported: number;
  unchanged: number;
  skipped: number;
  items: ImportItem[];
  warnings: ImportWarning[];
}

export interface ImportOptions {
  dryRun?: boolean;
  /** Which of a tracker's workspaces belongs to this project. */
  sourceWorkspace?: string;
  onProgress?: (report: ImportReport) => void;
}

export type Place = Pick<ImportItem, 'kind' | 'name' | 'file' | 'line'>;

/** A transaction for each item would spend a large import waiting for the disk. */
const EVENTS_PER_WRITE = 2000;

/** The same parts always give the same id, which is what makes a second import add nothing. */
export function stableId(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts)).replace(
    /^(.{8})(.{4})(.{4})(.{4})(.{12}).*/,
    '$1-$2-$3-$4-$5',
  );
}

/** One `waypost import`: what the importers write through, and its report. */
export class ImportJob {
  readonly report: ImportReport;
  private queued: Draft[] = [];
  /** The journal's records with the queued events applied. */
  private expected?: MemoryLedger;
  private readonly queuedIds = new Set<string>();

  readonly dryRun: boolean;
  readonly sourceWorkspace?: string;
  private readonly onProgress: ImportOptions['onProgress'];

  constructor(
    readonly workspace: Workspace,
    { dryRun = false, sourceWorkspace, onProgress }: ImportOptions,
  ) {
    [this.dryRun, this.sourceWorkspace, this.onProgress] = [dryRun, sourceWorkspace, onProgress];
    this.report = {
      dryRun,
      sources: [],
      imported: 0,
      unchanged: 0,
      skipped: 0,
      items: [],
      warnings: [],
    };
  }

  has(eventId: string): boolean {
    return this.queuedIds.has(eventId) || this.workspace.journal.hasEvent(eventId);
  }

  /** Records an item's events that are not here yet, or none of them if one is not valid. */
  add(place: Place, drafts: Draft[]): void {
    const id = drafts[0]?.stream;
    if (id && this.workspace.journal.outbox.isForgotten(id))
      return this.skip(place, 'It was deleted here.');
    const fresh = drafts.filter((draft) => !draft.id || !this.has(draft.id));
    const fault = fresh.map(faultOf).find(Boolean) ?? this.refusalOf(fresh);
    if (fault) return this.skip(place, fault);
    for (const draft of fresh) {
      if (draft.id) this.queuedIds.add(draft.id);
      if (!this.dryRun) this.queued.push(draft);
    }
    if (this.queued.length >= EVENTS_PER_WRITE) this.flush();
    this.count({ ...place, id, outcome: fresh.length > 0 ? 'imported' : 'unchanged' });
  }

  /** Tries the events on the records as they will be, so that a later write of many cannot fail. */
  private refusalOf(drafts: Draft[]): string | undefined {
    const { journal, id: workspace, actor } = this.workspace;
    const trial = new MemoryLedger((this.expected ??= new MemoryLedger(journal)));
    for (const draft of drafts) {
      const event = { id: randomUUID(), at: '', actor, ...draft } as WaypostEvent;
      const admission = admit(trial, event, { by: 'import', workspace });
      if (admission.status === 'accepted') evolve(trial, { ...event, seq: 0 });
      else if (admission.status !== 'superseded') return admission.reason;
    }
    for (const [kind, records] of trial.changed) {
      for (const record of records.values()) this.expected.put(kind, record);
    }
    return undefined;
  }

  count(item: ImportItem): void {
    this.report.items.push(item);
    this.report[item.outcome] += 1;
    this.onProgress?.(this.report);
  }

  skip(place: Place, reason: string): void {
    this.count({ ...place, outcome: 'skipped', reason });
  }

  /** Runs `work` for one record. If it fails, the record is reported and the rest still comes in. */
  async attempt(place: Place, work: () => void | Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      // A full disk, or a choice that the person must make, is not the fault of one record.
      if (isDiskFull(error) || /^(SQLITE_IOERR|ambiguous)/.test(codeOf(error) ?? '')) throw error;
      const at = error instanceof DamagedRecord ? { file: error.file, line: error.line } : {};
      this.skip({ ...place, ...at }, messageOf(error));
    }
  }

  warn(file: string, message: string, line?: number): void {
    this.report.warnings.push({ file, line, message });
  }

  storeText(text: string): StoredBlob {
    const stored = { blob: sha256(text), bytes: Buffer.byteLength(text) };
    return this.dryRun || this.workspace.blobs.has(stored.blob)
      ? stored
      : this.workspace.blobs.put(text);
  }

  async storeFile(path: string): Promise<StoredBlob> {
    const stored = await hashFile(path);
    return this.dryRun || this.workspace.blobs.has(stored.blob)
      ? stored
      : this.workspace.blobs.putFile(path);
  }

  flush(): void {
    if (this.queued.length > 0) this.workspace.record(this.queued, 'import');
    this.queued = [];
    if (!this.dryRun) this.expected = undefined;
  }
}

/** A record that cannot be read, with where it goes wrong. */
export class DamagedRecord extends Error {
  constructor(
    readonly file: string,
    readonly line: number | undefined,
    cause: string,
  ) {
    super(cause);
  }
}

/** Why the server would refuse this event. */
function faultOf(draft: Draft): string | undefined {
  const event = {
    id: 'unassigned',
    at: new Date().toISOString(),
    actor: { kind: 'system', name: 'import' },
    ...draft,
  };
  const parsed = parseEvent(event);
  if (!parsed.ok)
    return parsed.status === 'rejected'
      ? `It does not fit Waypost's model: ${parsed.reason}`
      : undefined;
  return JSON.stringify(event).length > LIMITS.eventBytes
    ? 'It is too large to record.'
    : undefined;
}
