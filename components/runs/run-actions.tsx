'use client';

import { Ban, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { abortRun, deleteRun, dismissRuns } from '@/app/[project]/runs/actions';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { ErrorNotice } from '@/components/ui/notice';
import { useAction, type ActionOutcome } from '@/components/ui/use-action';
import type { DecisionResponse } from '@/lib/protocol/sync';
import type { ActionResult } from '@/lib/server/http/auth/action';

interface RunActionProps {
  project: string;
  runId: string;
  title: string;
  /** Only an icon, for a row of a list. */
  compact?: boolean;
}

/** A refused decision shows like any other error. */
async function verdict(call: Promise<ActionResult<DecisionResponse>>): Promise<ActionOutcome> {
  const result = await call;
  return result.ok ? result.value : result;
}

const iconOnly = (label: string) =>
  ({ variant: 'ghost', size: 'icon', 'aria-label': label, title: label }) as const;

interface AbortProps extends RunActionProps {
  /** Why its client cannot be stopped from here. The run can still be closed. */
  cannotStop?: string;
}

export function AbortRun({ project, runId, title, compact, cannotStop }: AbortProps): ReactNode {
  return (
    <ConfirmDialog
      trigger={
        <>
          <Ban /> {!compact && 'Abort'}
        </>
      }
      triggerProps={compact ? iconOnly(`Abort ${title}`) : undefined}
      title={`Abort “${title}”?`}
      confirmLabel="Abort run"
      action={(key) => verdict(abortRun(project, { runId }, key))}
    >
      {cannotStop ?? 'Its agent stops at its next tool call, and a runner at once.'} The run cannot
      be resumed. Its checkpoints, logs and artifacts are kept.
    </ConfirmDialog>
  );
}

export function DeleteRun({ project, runId, title, compact }: RunActionProps): ReactNode {
  const router = useRouter();
  return (
    <ConfirmDialog
      trigger={<Trash2 />}
      triggerProps={iconOnly(compact ? `Delete ${title}` : 'Delete')}
      title={`Delete “${title}”?`}
      confirmLabel="Delete run"
      action={(key) => verdict(deleteRun(project, { runId }, key))}
      onDone={() => !compact && router.replace(`/${project}/runs`)}
    >
      Its logs, artifacts, shared files and comments are removed for the whole team. This cannot be
      undone, and the audit log records it.
    </ConfirmDialog>
  );
}

interface DismissProps {
  project: string;
  runIds: string[];
  label?: string;
  children: ReactNode;
}

/** Takes failed or disconnected runs out of the inbox. */
export function DismissRuns({ project, runIds, label, children }: DismissProps): ReactNode {
  const { run, pending, error } = useAction(dismissRuns);
  return (
    <>
      <Button
        size="sm"
        aria-label={label}
        pending={pending}
        onClick={() => run(project, { runIds })}
      >
        {children}
      </Button>
      <ErrorNotice error={error} />
    </>
  );
}
