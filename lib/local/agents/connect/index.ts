import { isUtf8 } from 'node:buffer';
import { readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { CLIENT_NAMES, type ClientName } from '@/lib/domain/clients';
import { WaypostError } from '@/lib/domain/errors';
import { realPath, resolveInside } from '../../system/paths';
import { writeFileAtomic } from '../../system/write';
import { hooksPart } from './hooks-part';
import { mcpPart } from './mcp-part';
import type { Part } from './part';
import { skillPart } from './skill-part';

/** A file's text before and after. No file is `''`. */
export interface Change {
  file: string;
  /** Where the file really is, past any symlinks. */
  path: string;
  parts: Part['name'][];
  before: string;
  after: string;
  /** A byte-order mark, which is not part of the text and is put back. */
  mark: string;
}

export function partsOf(name: ClientName): [hooks: Part, server: Part, skill: Part] {
  return [hooksPart(name), mcpPart(name), skillPart(name)];
}

function refuse(file: string, why: string): never {
  throw new WaypostError(
    'invalid',
    `Cannot edit ${file}: ${why}.`,
    'Correct the file and run the command again. Nothing was changed.',
  );
}

/** Reads a part's file, and refuses one that cannot be edited safely. */
export function openPart(root: string, part: Pick<Part, 'file' | 'problem'>): Change {
  const { file } = part;
  const path = realPath(
    resolveInside(root, file) ?? refuse(file, 'it is a link to outside the workspace'),
  );
  const stat = statSync(path, { throwIfNoEntry: false });
  if (stat && !stat.isFile()) refuse(file, 'it is not a file');
  const bytes = stat ? readFileSync(path) : Buffer.alloc(0);
  if (!isUtf8(bytes)) refuse(file, 'it is not UTF-8');
  const mark = bytes.toString().startsWith('\ufeff') ? '\ufeff' : '';
  const content = bytes.toString().slice(mark.length);
  const text = content.trim() === '' ? '' : content;
  const problem = part.problem(text);
  if (problem) refuse(file, problem);
  return { file, path, parts: [], before: text, after: text, mark };
}

function plan(root: string, parts: Part[], edit: 'add' | 'remove'): Change[] {
  const changes = new Map<string, Change>();
  for (const part of parts) {
    const opened = openPart(root, part);
    const change = changes.get(opened.path) ?? opened;
    const after = part[edit](change.after);
    if (after === change.after) continue;
    changes.set(change.path, { ...change, after, parts: [...change.parts, part.name] });
  }
  return [...changes.values()];
}

export function planConnect(root: string, names: readonly ClientName[]): Change[] {
  return plan(root, names.flatMap(partsOf), 'add');
}

/** The clients whose hooks are in the workspace. One with a broken file is not among them. */
export function connectedClients(root: string): ClientName[] {
  return CLIENT_NAMES.filter((name) => {
    const [hooks] = partsOf(name);
    try {
      return hooks.isIn(openPart(root, hooks).before);
    } catch {
      return false;
    }
  });
}

/** The skill files that the clients which stay connected read. */
function skillsInUse(root: string, leaving: readonly ClientName[]): string[] {
  return CLIENT_NAMES.filter((name) => !leaving.includes(name)).flatMap((name) => {
    const [hooks, , skill] = partsOf(name);
    try {
      return hooks.isIn(openPart(root, hooks).before) ? [openPart(root, skill).path] : [];
    } catch {
      // Another client's broken file is no reason to keep this one connected.
      return [];
    }
  });
}

export function planDisconnect(root: string, names: readonly ClientName[]): Change[] {
  const shared = skillsInUse(root, names);
  return plan(root, names.flatMap(partsOf), 'remove').filter(({ path }) => !shared.includes(path));
}

function removeWithEmptyFolders(root: string, path: string): void {
  rmSync(path);
  try {
    for (let folder = dirname(path); folder !== root; folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // The first folder that holds something else stays, and so do those above it.
  }
}

export function applyChanges(root: string, changes: readonly Change[]): void {
  for (const { path, after, mark } of changes) {
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    if (after === '') removeWithEmptyFolders(root, path);
    else writeFileAtomic(path, mark + after, { mode, durable: true });
  }
}
