import type { Comment, Run } from '@/lib/domain/model';
import { unheardRemarks, type Remark, type Said } from '@/lib/domain/remarks';
import type { Workspace } from '../../store/workspace/workspace';

/** Leaves out the messages that the server may yet refuse. It takes each terminal's for an agent's. */
export function vouchedFor({ journal, link }: Workspace, comments: Comment[]): Comment[] {
  return comments.flatMap((comment) => {
    if (!link || !comment.toAgent || comment.via === 'web' || comment.heardAt) return comment;
    if (journal.outbox.stateOf(comment.id) !== 'sent') return [];
    return { ...comment, by: { ...comment.by, kind: 'agent' } };
  });
}

export function saidOn(workspace: Workspace, stream: string): Said {
  const { journal } = workspace;
  return {
    approvals: journal.list('approval', { stream }),
    comments: vouchedFor(workspace, journal.list('comment', { stream })),
  };
}

/** Every word that people have said about the run's work, and that no agent has had yet. */
export function owedRemarks(workspace: Workspace, run: Run): Remark[] {
  return unheardRemarks(run, saidOn(workspace, run.id));
}
