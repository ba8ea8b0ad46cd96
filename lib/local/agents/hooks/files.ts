// A snapshot before each turn, fine saves within it, and one that closes it. Looking at the files,
// not only at the agent's tools, catches edits made through the shell too.
import { randomUUID } from 'node:crypto';
import { CLIENTS } from '@/lib/domain/clients';
import type { Run } from '@/lib/domain/model';
import { ownChangesOf } from '@/lib/domain/own-changes';
import { oneLine } from '@/lib/domain/text';
import { describeChanges, untitled } from '@/lib/domain/word-choice';
import { countsFrom } from '@/lib/domain/turns';
import { gitOfCheckpoint } from '../../snapshots/own';
import { reflogLength } from '../../snapshots/own/reflog';
import { hasSnapshot } from '../../snapshots/read';
import { takeSnapshot, workingTree } from '../../snapshots/save';
import { gitInfo } from '../../store/workspace/git';
import type { Workspace } from '../../store/workspace/workspace';
import { openConversationRun, unrecordedBaseline } from '../../work/sessions/conversation-run';
import { wasDeleted } from '../../work/sessions/conversation-run';
import type { Conversation, Turn } from '../../work/sessions/conversations';
import type { Sitting } from './sitting';

const MESSAGE_CHARS = 200;

export interface Save {
  /** The turn whose work it is. The latest by default. */
  attemptId?: string;
  fine?: true;
  /** All that a tool wrote. Without it, every file is looked at. */
  paths?: string[];
}

async function filesBefore(
  workspace: Workspace,
  { client, runId, turn }: Conversation,
): Promise<Pick<Turn, 'before' | 'since'>> {
  const since = workspace.journal.get('run', runId)?.lastSnapshot?.id;
  // Turns that change nothing all share one snapshot.
  if (turn && turn.since === since && turn.before.tree === (await workingTree(workspace))) {
    if (await hasSnapshot(workspace, turn.before.id)) return { before: turn.before, since };
  }
  const kind = since ? 'turn' : 'start';
  const message = `Before a turn of ${CLIENTS[client].label}`;
  return { before: await takeSnapshot(workspace, { kind, message, runId, since }), since };
}

/** Notes the files and git as they are, so that only what follows counts as the agent's work. */
export async function takeBaseline(sitting: Sitting, prompt?: string): Promise<Turn> {
  const { workspace, conversation } = sitting;
  sitting.flush();
  const earlier = { ...conversation };
  // If this fails, an older baseline would make the person's edits the agent's.
  conversation.turn = undefined;
  const files = await filesBefore(workspace, earlier);
  const git = await gitOfCheckpoint(workspace, conversation.runId, 'start', files.before);
  const movedTo = unrecordedBaseline(workspace, earlier) && earlier.turn?.movedTo;
  const turn = { ...files, git, id: randomUUID(), at: new Date().toISOString(), prompt };
  Object.assign(conversation, { turn, reflog: git?.reflog?.bytes, hasRunCommand: false });
  return movedTo ? markAsMove(turn, movedTo) : turn;
}

/** Another work tree has another reflog, and what that holds is nothing that the run did. */
export function markAsMove(turn: Turn, movedTo: string): Turn {
  const git = turn.git && {
    ...turn.git,
    moves: undefined,
    own: undefined,
    step: undefined,
    entered: true as const,
  };
  return Object.assign(turn, { movedTo, git });
}

/** The commit that the run stands on, and a title for a run that had none. */
function updateRun(sitting: Sitting, run: Run, message?: string): void {
  const { branch, commit } = gitInfo(sitting.workspace.root);
  const title = run.title === untitled(sitting.conversation) ? message : undefined;
  if (title || run.branch !== branch || run.commit !== commit)
    sitting.add('run.updated', { title, branch, commit });
}

async function save(sitting: Sitting, turn: Turn, { attemptId, fine, paths }: Save): Promise<void> {
  const { workspace, conversation } = sitting;
  const { journal, root } = workspace;
  const { runId, client } = conversation;
  const about = { kind: 'turn', fine } as const;
  const known = journal.get('run', runId);
  const isFirst = unrecordedBaseline(workspace, conversation) !== undefined;
  const counted = countsFrom(known, about);
  const from = isFirst ? turn.before : counted;
  const over = (isFirst ? turn.before : known?.lastSnapshot)?.id;
  const reflog = reflogLength(root);
  const isRestKnown = !conversation.hasRunCommand && reflog === conversation.reflog;
  const only = paths && over && isRestKnown ? { paths, over } : undefined;

  const isLatest = attemptId === sitting.turn?.attemptId;
  const prompt = !fine && isLatest ? oneLine(turn.prompt ?? '', MESSAGE_CHARS) : '';
  const kind = fine ? 'fine' : 'turn';
  const snapshot = await takeSnapshot(workspace, {
    kind,
    message: prompt || `${fine ? 'During' : 'After'} a turn of ${CLIENTS[client].label}`,
    runId,
    since: from?.id,
    only,
  });
  if (!only) Object.assign(conversation, { reflog, hasRunCommand: false });

  const isSame = snapshot.tree === from?.tree;
  if (fine && isSame) return;
  // A commit changes no file, and is worth a place on the timeline.
  const gitThen = isFirst ? turn.git : journal.get('checkpoint', counted?.checkpointId ?? '')?.git;
  const closesFineSaves = !isFirst && known?.beforeFine !== undefined;
  if (isSame && !closesFineSaves && (gitThen?.reflog?.bytes ?? reflog) === reflog) return;

  const run =
    isFirst || known?.status !== 'running' ? openConversationRun(workspace, conversation) : known;
  if (!run) return;
  const git = await gitOfCheckpoint(workspace, runId, kind, snapshot);
  if (isSame && !closesFineSaves && !git?.moves) return;
  const message = prompt || describeChanges({ snapshot, git });
  sitting.add('checkpoint.saved', { ...about, message, attemptId, snapshot, git });
  // A run is named after its work, which a turn that only moved git has yet to do.
  const isWork = prompt !== '' || ownChangesOf({ snapshot, git })?.filesChanged !== 0;
  if (!fine) updateRun(sitting, run, isWork ? message : undefined);
}

/** The turn whose fine saves no checkpoint has closed yet. */
export function unclosedTurn({ workspace, run }: Sitting): string | undefined {
  const last = run?.beforeFine && run.lastSnapshot;
  return last && workspace.journal.get('checkpoint', last.checkpointId)?.attemptId;
}

/** Puts what has changed on the run. A folder that cannot be saved does not cost the turn its story. */
export async function saveFiles(sitting: Sitting, wanted: Save = {}): Promise<void> {
  const { workspace, conversation } = sitting;
  const { attemptId = sitting.turn?.attemptId } = wanted;
  const catchUp = (): void => {
    if (sitting.drafts.some(({ type }) => type === 'checkpoint.saved')) sitting.flush();
  };
  try {
    // The turn's baseline failed. It is tried again at the end, and not at every tool call.
    if (!conversation.turn && !wanted.fine) return void (await takeBaseline(sitting));
    if (!conversation.turn || wasDeleted(workspace, conversation.runId)) {
      conversation.hasRunCommand = false;
      return;
    }
    catchUp();
    // A background subagent of one turn can work during the next. Each keeps its own edits.
    const other = unclosedTurn(sitting);
    if (other && other !== attemptId) {
      await save(sitting, conversation.turn, { attemptId: other, paths: [] });
      catchUp();
    }
    await save(sitting, conversation.turn, { ...wanted, attemptId });
  } catch (error) {
    sitting.onFault(error, true);
  }
}
