import type { Run } from '@/lib/domain/model';
import { unheardRemarks, type Remark, type Said } from '@/lib/domain/remarks';
import type { Workspace } from '../../store/workspace/workspace';

export function saidOn({ journal }: Workspace, stream: string): Said {
  return {
    approvals: journal.list('approval', { stream }),
    comments: journal.list('comment', { stream }),
  };
}

/** Every word that people have said about the run's work, and that no agent has had yet. */
export function owedRemarks(workspace: Workspace, run: Run): Remark[] {
  return unheardRemarks(run, saidOn(workspace, run.id));
}
