// An agent in a session asks a person, and waits. Nothing here can decide.
import { randomUUID } from 'node:crypto';
import { isAsk, withoutAsks } from '@/lib/domain/asks';
import { WaypostError } from '@/lib/domain/errors';
import type { Approval, Checkpoint, Run, SnapshotRef } from '@/lib/domain/model';
import { isOpen } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import { countsFrom } from '@/lib/domain/turns';
import { gitOfCheckpoint } from '../../snapshots/own';
import { workingTreeAmong } from '../../snapshots/same-files';
import { takeSnapshot } from '../../snapshots/save';
import { hidesMoreThan, surveyForReview } from '../../snapshots/surroundings';
import type { Workspace } from '../../store/workspace/workspace';
import { followStream } from '../../sync/follow';
import { tryLock } from '../../system/lock';
import { requiredText } from '../words';

export interface Answer {
  approval: Approval;
  /** The files are no longer those that the person was shown. */
  filesChanged: boolean;
  /** Why the server could not be heard, if it could not. */
  problem?: string;
}

function refuseUnlessOpenSession(run: Run): void {
  if (run.kind === 'pipeline') {
    throw new WaypostError(
      'conflict',
      'In a pipeline, the profile says where a person approves, so a stage cannot ask.',
      'Do not do what needs approval. End your turn, and say in your answer what you need.',
    );
  }
  if (!isOpen(run)) {
    const hint = 'Stop, and tell the person.';
    throw new WaypostError('conflict', `This run was ${run.status}.`, hint);
  }
}

/** What a checkpoint that is saved for a person to look at says of the files. */
export async function filesNow(
  workspace: Workspace,
  run: Run,
  about: { kind: 'manual'; message: string },
): Promise<{ snapshot: SnapshotRef; git: Checkpoint['git'] }> {
  const since = countsFrom(run, about)?.id;
  const snapshot = await takeSnapshot(workspace, { ...about, runId: run.id, since });
  return { snapshot, git: await gitOfCheckpoint(workspace, run.id, about.kind, snapshot) };
}

/** Saves the files and asks about exactly those. Asking the same again gives the same request. */
export async function requestApproval(
  workspace: Workspace,
  run: Run,
  text: string,
): Promise<Approval> {
  refuseUnlessOpenSession(run);
  const { journal } = workspace;
  const stream = run.id;
  const question = requiredText(text, 'question');
  const about = { kind: 'manual', message: oneLine(question, 200) } as const;
  const { snapshot, git } = await filesNow(workspace, run, about);
  const unseen = await surveyForReview(workspace, run, snapshot.id);
  const holdsTheSame = (checkpoint?: Checkpoint): boolean =>
    checkpoint?.snapshot?.tree === snapshot.tree &&
    checkpoint.surroundings?.seal === unseen.surroundings?.seal;

  return journal.transaction(() => {
    const asked = withoutAsks(journal.list('approval', { stream, order: 'newest' }));
    const same = asked.find(
      (earlier) =>
        earlier.status === 'open' &&
        earlier.question === question &&
        holdsTheSame(journal.get('checkpoint', earlier.checkpointId)),
    );
    if (same) return same;
    const [checkpointId, id] = [randomUUID(), randomUUID()];
    const sinceCheckpointId = asked.find(({ decision }) => decision)?.checkpointId;
    const request = {
      kind: 'request',
      checkpointId,
      question,
      sinceCheckpointId,
      receipts: true,
    } as const;
    workspace.record([
      {
        id: checkpointId,
        type: 'checkpoint.saved',
        stream,
        data: { ...about, snapshot, git, ...unseen },
      },
      { id, type: 'approval.requested', stream, data: request },
    ]);
    return journal.get('approval', id) as Approval;
  });
}

/** Held while a stage waits for an ask's answer, which its runner does not count as the stage's time. */
export function waiterLockPath(workspace: Workspace, askId: string): string {
  return workspace.lockPath(`ask-${askId}`);
}

/** Resolves when it is decided, the time is up, or the server has been away for `awayMs`. */
export async function awaitApproval(
  workspace: Workspace,
  asked: Approval,
  patience: { timeoutMs: number; signal?: AbortSignal; awayMs?: number },
): Promise<Answer> {
  const { journal } = workspace;
  // A request is gone if its run was deleted.
  const current = (): Approval =>
    journal.get('approval', asked.id) ?? { ...asked, status: 'cancelled' };
  const follower = followStream(workspace, asked.stream);
  const isOfStage =
    asked.status === 'open' && journal.get('run', asked.stream)?.kind === 'pipeline';
  const lock = isOfStage ? tryLock(waiterLockPath(workspace, asked.id), 50) : undefined;
  let heardAt = performance.now();
  const isAway = (): boolean => {
    if (!follower.problem) heardAt = performance.now();
    return follower.isRefused || performance.now() - heardAt > (patience.awayMs ?? Infinity);
  };
  try {
    await follower.until(() => current().status !== 'open' || isAway(), patience);
  } finally {
    follower.stop();
    lock?.release();
  }
  const approval = current();
  const shown = journal.get('checkpoint', approval.checkpointId);
  const filesChanged =
    approval.status === 'approved' &&
    !isAsk(approval) &&
    (!shown?.snapshot ||
      shown.snapshot.tree !== (await workingTreeAmong(workspace, [shown.snapshot.id])) ||
      (await hidesMoreThan(workspace, shown)));
  return { approval, filesChanged, problem: follower.problem };
}

/** Shows the team that the agent has stopped waiting. The request stays open. */
export function noteNoAnswer(workspace: Workspace, approvalId: string): void {
  workspace.journal.transaction(() => {
    const approval = workspace.journal.get('approval', approvalId);
    if (approval?.status !== 'open' || approval.timedOutAt) return;
    workspace.record([
      { type: 'approval.timed_out', stream: approval.stream, data: { approvalId } },
    ]);
  });
}
