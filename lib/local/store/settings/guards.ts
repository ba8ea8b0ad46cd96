// The guards that hold in a workspace. Reading them never needs the network or the journal.
import { dirname, join, relative } from 'node:path';
import { messageOf } from '@/lib/domain/errors';
import type { Guard } from '@/lib/domain/model';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';
import { sha256 } from '../journal/blobs';
import { findGit } from '../workspace/git';
import type { Glance } from '../workspace/glance';
import { pageUrl } from '../workspace/link';
import { locate, SETTINGS_FILE } from '../workspace/locate';
import type { GuardList } from './guard-list';

export interface GuardInForce extends Guard {
  /** Its settings file, from the workspace, or its project's address. */
  from: string;
}

export interface GuardsInForce {
  guards: GuardInForce[];
  /** The faults of settings files whose last good guards hold meanwhile. */
  problems: string[];
  /** The folders that paths are relative to. */
  folders: string[];
}

/** A second copy of the project's guards, for when the link to it cannot be read. */
const LAST_PROJECT = 'the last project';

const keptFile = ({ homeDataDir }: Glance, source: string): string =>
  join(homeDataDir, 'guards', `${sha256(source).slice(0, 32)}.json`);

function kept(workspace: Glance, source: string): Guard[] | undefined {
  try {
    return JSON.parse(readTextFile(keptFile(workspace, source)) ?? '') as Guard[];
  } catch {
    return undefined;
  }
}

function keep(workspace: Glance, source: string, guards: readonly Guard[]): void {
  const text = JSON.stringify(guards);
  if (workspace.isSpooling || JSON.stringify(kept(workspace, source)) === text) return;
  writeFileAtomic(keptFile(workspace, source), text, { durable: true });
}

export function keepProjectGuards(workspace: Glance, guards: readonly Guard[] = []): void {
  if (!workspace.link) return;
  for (const source of [pageUrl(workspace.link), LAST_PROJECT]) keep(workspace, source, guards);
}

/** False until a linked workspace has heard from its server which guards the project has. */
export function knowsProjectGuards(workspace: Glance): boolean {
  return !workspace.link || kept(workspace, pageUrl(workspace.link)) !== undefined;
}

/**
 * The workspace, the folders above it in its repository, and the same in the main work tree. So an
 * agent leaves no guard behind by going into a subfolder, or into a work tree of an older commit.
 */
function foldersOf(root: string): string[] {
  const git = findGit(root);
  if (!git) return [root];
  const folders = [root];
  for (let at = root; at !== git.top;) folders.push((at = dirname(at)));
  if (git.gitDir === git.commonDir) return folders;
  const { anchor } = locate(root, true);
  return [...folders, ...folders.map((folder) => join(anchor, relative(git.top, folder)))];
}

/** Whether a file's guards are exactly those that were checked before, which saves checking them. */
function holdsJust(text: string, guards: readonly Guard[]): boolean {
  try {
    const hasOneList = text.match(/"guards?"/gi)?.length === 1;
    return hasOneList && JSON.stringify(JSON.parse(text).guards) === JSON.stringify(guards);
  } catch {
    return false;
  }
}

async function listIn(workspace: Glance, file: string): Promise<GuardList> {
  const name = relative(workspace.root, file);
  const before = kept(workspace, file) ?? [];
  let list: GuardList;
  try {
    const text = readTextFile(file);
    if (text && holdsJust(text, before)) return { guards: before };
    list =
      text === undefined
        ? { guards: [] }
        : (await import('./guard-list')).readGuardList(text, name);
  } catch (error) {
    list = { guards: [], problem: `${name}: ${messageOf(error)}` };
  }
  if (list.problem) {
    const all = [...before, ...list.guards].map((guard) => [JSON.stringify(guard), guard] as const);
    return { ...list, guards: [...new Map(all).values()] };
  }
  try {
    if (before.length + list.guards.length > 0) keep(workspace, file, list.guards);
  } catch {
    // A full disk is no reason to drop the guards that were just read.
  }
  return list;
}

export async function guardsInForce(workspace: Glance): Promise<GuardsInForce> {
  const { root } = workspace;
  const found: GuardsInForce = { guards: [], problems: [], folders: foldersOf(root) };
  const add = (guards: Guard[], from: string): void =>
    void found.guards.push(...guards.map((guard) => ({ ...guard, from })));
  try {
    const project = workspace.link && pageUrl(workspace.link);
    if (project) add(kept(workspace, project) ?? [], project);
  } catch (error) {
    add(kept(workspace, LAST_PROJECT) ?? [], LAST_PROJECT);
    found.problems.push(messageOf(error));
  }
  for (const file of found.folders.map((folder) => join(folder, SETTINGS_FILE))) {
    const { guards, problem } = await listIn(workspace, file);
    add(guards, relative(root, file));
    if (problem) found.problems.push(problem);
  }
  return found;
}
