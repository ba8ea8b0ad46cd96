// What the hooks remember of a conversation between their calls. It is never sent anywhere.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { ClientName } from '@/lib/domain/clients';
import type { Ask, CheckpointGit, SnapshotRef, Tokens, ToolCall } from '@/lib/domain/model';
import type { TestRun } from '@/lib/domain/test-commands';
import { sha256 } from '../../store/journal/blobs';
import type { Workspace } from '../../store/workspace/workspace';
import type { ProcessMark } from '../../system/process-facts';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';

export const KEEP_MS = 30 * 86_400_000;

/** Where a turn began, or went on in another work tree. */
export interface Turn {
  /** Becomes the id of the checkpoint that holds `before`. */
  id: string;
  at: string;
  /** The files as the turn found them. */
  before: SnapshotRef;
  /** Where the turn found git. */
  git?: CheckpointGit;
  /** The snapshot that `before` counts its changes from. */
  since?: string;
  /** Only if the project shares prompts. */
  prompt?: string;
  /** Set if the agent has just come into this work tree. */
  movedTo?: string;
}

/** A turn that later reports may still add to. */
export interface RecentTurn {
  attemptId: string;
  /** The client's own id for it. */
  key?: string;
  /** Tells a repeated prompt from a further one. */
  promptHash?: string;
  startedAt: string;
  endedAt?: string;
  tokens: Tokens[];
}

export interface KnownSubagent {
  id: string;
  type?: string;
  attemptId: string;
  at: string;
  /** Its last sign of life. Absent once it has ended. */
  seenAt?: string;
  /** The name that its tokens come under, where the hooks know it by another. */
  alias?: string;
  /** Its latest snapshot, if it has a work tree of its own. */
  snapshotId?: string;
}

/** A call whose result is not known yet. */
export interface OpenCall extends Pick<ToolCall, 'id' | 'tool' | 'kind' | 'at' | 'subagent'> {
  attemptId: string;
  /** Stands for its input, for an event that gives no id. */
  key?: number;
  /** It has ended, and only this transcript says how. */
  endsIn?: { transcript: string; test?: TestRun; since: string };
}

export interface OpenAsk {
  ask: Ask;
  subagent?: string;
  /** Of a command: a hash of its longest word, and the client's child processes when it asked. */
  command?: { word: string; children: number[] };
}

export interface Conversation {
  version: 1;
  client: ClientName;
  /** The client's own id for it. */
  id: string;
  /** Chosen in advance, so that whoever first has something to record can start the run. */
  runId: string;
  /** The latest turn. */
  turn?: Turn;
  /** From a prompt until the end of its turn. */
  working: boolean;
  /** The work tree that it began in, which names its folder here. */
  home?: string;
  /** Where the agent works now. */
  place?: { root: string; treeId: string };
  /** The length of the reflog when the hooks last looked at all the files. */
  reflog?: number;
  /** Whether a command has run since then, which may have changed any of them. */
  hasRunCommand?: boolean;
  /** Oldest first. */
  turns?: RecentTurn[];
  subagents?: KnownSubagent[];
  calls?: OpenCall[];
  asks?: OpenAsk[];
  /** The client's process, if it could be told. */
  process?: ProcessMark;
  /** The client died at work. */
  isLost?: boolean;
  /** The agent's own transcript, and how far its tokens are counted. */
  transcript?: { path: string; cursor?: unknown };
  /** The handoff of its latest compaction. */
  handoffId?: string;
  /** The collisions that the agent was last told of. */
  told?: string;
}

/** Whether the agent is in a turn, or a subagent of it goes on in the background. */
export function isBusy({ working, subagents = [] }: Conversation): boolean {
  return working || subagents.some(({ seenAt }) => seenAt);
}

export function isIn({ treeId }: Workspace, { place, home }: Conversation): boolean {
  return (place?.treeId ?? home) === treeId;
}

// A sandboxed command can read this folder, though not write it.
const folderOf = ({ homeDataDir }: Workspace): string => join(homeDataDir, 'conversations');

const nameOf = (client: ClientName, id: string): string =>
  `${client}-${sha256(id).slice(0, 32)}.json`;

const pathsIn = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name));

/** A file that cannot be read costs one turn's baseline, and must not cost more. */
function read(file: string): Conversation | undefined {
  try {
    const conversation = JSON.parse(readTextFile(file) ?? '') as Conversation;
    const home = basename(dirname(file));
    return conversation.version === 1 ? { ...conversation, home } : undefined;
  } catch {
    return undefined;
  }
}

/** It may have begun in any of the repository's work trees. */
export function readConversation(
  workspace: Workspace,
  client: ClientName,
  id: string,
): Conversation | undefined {
  const name = nameOf(client, id);
  const folder = folderOf(workspace);
  for (const tree of new Set([join(folder, workspace.treeId), ...pathsIn(folder)])) {
    const conversation = existsSync(join(tree, name)) && read(join(tree, name));
    if (conversation) return conversation;
  }
  return undefined;
}

export function saveConversation(workspace: Workspace, conversation: Conversation): void {
  const { client, id, home = workspace.treeId } = conversation;
  const file = join(folderOf(workspace), home, nameOf(client, id));
  writeFileAtomic(file, JSON.stringify(conversation), { mode: 0o600 });
}

/** Those of every work tree, newest first. */
function filesOf(workspace: Workspace): { file: string; age: number }[] {
  return pathsIn(folderOf(workspace))
    .flatMap((tree) => (statSync(tree).isDirectory() ? pathsIn(tree) : []))
    .filter((file) => file.endsWith('.json'))
    .map((file) => {
      return { file, age: Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) };
    })
    .sort((a, b) => a.age - b.age);
}

/** Those that began in this work tree or are in it, and were touched within `withinMs`. Newest first. */
export function recentConversations(workspace: Workspace, withinMs = KEEP_MS): Conversation[] {
  return filesOf(workspace)
    .flatMap(({ file, age }) => (age <= withinMs && read(file)) || [])
    .filter((one) => one.home === workspace.treeId || isIn(workspace, one));
}

export function forgetOldConversations(workspace: Workspace): void {
  for (const { file, age } of filesOf(workspace)) if (age > KEEP_MS) rmSync(file, { force: true });
}
