// An agent can go into another work tree of its repository. Its run goes with it.
import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CLIENTS } from '@/lib/domain/clients';
import { takeSnapshot } from '../../snapshots/save';
import { findGit, gitInfo } from '../../store/workspace/git';
import type { Workspace } from '../../store/workspace/workspace';
import { Git } from '../../system/git-command';
import { isBusy, type KnownSubagent, type Turn } from '../../work/sessions/conversations';
import { markAsMove, saveFiles, takeBaseline } from './files';
import type { HookEvent } from './payload';
import { Sitting } from './sitting';

/** In a work tree that this turn made, whatever is not committed is the agent's work already. */
async function countFromCommit({ workspace, turn: latest }: Sitting, turn: Turn): Promise<void> {
  const { root, env } = workspace;
  const dirs = findGit(root);
  const made = dirs && statSync(join(dirs.gitDir, 'commondir'), { throwIfNoEntry: false });
  if (!made || !latest || made.mtimeMs < Date.parse(latest.startedAt)) return;
  const { saveBase } = await import('../../snapshots/surroundings/base');
  const base = await saveBase(workspace, turn.before.id, new Git(root, env), gitInfo(root).commit);
  if (base) turn.before = { id: base.id, tree: base.tree, filesChanged: 0, changes: [] };
}

/** Closes the work in the tree that the agent has left, and counts anew from the one that it is in. */
export async function followAgent(sitting: Sitting, { moment, use }: HookEvent): Promise<void> {
  const { workspace, conversation, tray, choice, onFault } = sitting;
  const { root, treeId } = workspace;
  const { place, turn: earlier } = conversation;
  conversation.place = { root, treeId };
  if (place?.treeId === treeId) return;
  const isAtWork = isBusy(conversation);
  if (isAtWork && place && existsSync(place.root)) {
    const left = new Sitting(workspace.openAt(place.root), conversation, tray, choice, onFault);
    await saveFiles(left);
    left.flush();
    left.workspace.close();
  }
  conversation.turn = undefined;
  const turn = markAsMove(await takeBaseline(sitting, earlier?.prompt), basename(root));
  const mayHaveWritten = use ? moment === 'tool_end' && use.kind !== 'other' : true;
  if (!isAtWork || !mayHaveWritten) return;
  await countFromCommit(sitting, turn);
  conversation.hasRunCommand = true;
}

/** A subagent's own work tree is no part of the run's line of checkpoints. Its files are kept all the same. */
export async function saveApart(
  { conversation }: Sitting,
  apart: Workspace,
  subagent: KnownSubagent,
): Promise<void> {
  const message = `Work of a subagent of ${CLIENTS[conversation.client].label}`;
  const since = subagent.snapshotId;
  subagent.snapshotId = (await takeSnapshot(apart, { kind: 'fine', message, since })).id;
}
