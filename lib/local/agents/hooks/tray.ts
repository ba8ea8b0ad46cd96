// A folder for each conversation, which a hook finds without opening the workspace. A call that
// needs no save is left there as a note, for the watcher or the next hook to record.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { traysIn } from '../../store/workspace/bell';
import { waypostHome } from '../../store/workspace/home';
import { writeFileAtomic } from '../../system/write';
import type { HookEvent } from './payload';

/** What the last hook that opened the workspace left for those that do not. */
export interface Label {
  root: string;
  runId?: string;
  /** Set while notes will do: the agent's folder. From any other, it may have moved. */
  notesFrom?: string;
  /** Whether command lines and tool output are kept. */
  commands: boolean;
}

export type CallNote = Pick<HookEvent, 'at' | 'subagent' | 'use'>;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

function readJson<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as T;
  } catch {
    return undefined;
  }
}

export class Tray {
  readonly lock: string;
  readonly watcherLock: string;
  private readonly folder: string;

  constructor(client: string, conversation: string, home = waypostHome(process.env)) {
    this.folder = join(traysIn(home), `${client}-${conversation.replace(/[^\w+-]/g, '_')}`);
    this.lock = join(this.folder, 'hooks.lock');
    this.watcherLock = join(this.folder, 'watcher.lock');
  }

  static forgetOlderThan(ms: number, home: string): void {
    for (const name of namesIn(traysIn(home))) {
      const folder = join(traysIn(home), name);
      const { mtimeMs = Infinity } = statSync(folder, { throwIfNoEntry: false }) ?? {};
      if (Date.now() - mtimeMs > ms) rmSync(folder, { recursive: true, force: true });
    }
  }

  get label(): Label | undefined {
    return readJson(join(this.folder, 'label'));
  }

  setLabel(label: Label): void {
    if (JSON.stringify(label) === JSON.stringify(this.label)) return;
    writeFileAtomic(join(this.folder, 'label'), JSON.stringify(label), { mode: 0o600 });
  }

  /** Each has a file of its own, so hooks that run side by side need no lock. */
  leave(note: CallNote): void {
    const file = join(this.folder, `${Date.now()}-${process.pid}.note`);
    writeFileAtomic(file, JSON.stringify(note), { mode: 0o600 });
  }

  private noteFiles(): string[] {
    const names = namesIn(this.folder).filter((name) => name.endsWith('.note'));
    return names.map((name) => join(this.folder, name));
  }

  get hasNotes(): boolean {
    return this.noteFiles().length > 0;
  }

  /** Oldest first. The caller holds the lock. */
  takeNotes(): CallNote[] {
    return this.noteFiles().flatMap((file) => {
      const note = readJson<CallNote>(file);
      rmSync(file, { force: true });
      return note ?? [];
    });
  }
}
