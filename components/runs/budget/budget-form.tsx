'use client';

import { Ban, Check } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { decideApproval } from '@/app/[project]/runs/actions';
import { Button } from '@/components/ui/button';
import { Question } from '@/components/ui/confirm-dialog';
import { ErrorNotice } from '@/components/ui/notice';
import { useAction, type ActionOutcome } from '@/components/ui/use-action';
import { useKeys } from '@/components/ui/use-keys';
import { Answered } from '../decision/answered';
import { usePause } from '../decision/pause';

interface BudgetFormProps {
  /** What a yes grants, such as `$5.00`. */
  amount: string;
  /** Why this person may not grant it. They may still stop the run. */
  obstacle: string | undefined;
}

export function BudgetForm({ amount, obstacle }: BudgetFormProps): ReactNode {
  const { project, pause, release } = usePause();
  const obstacleId = useId();
  const [isStopping, setStopping] = useState(false);
  const [lost, setLost] = useState<string>();
  const isOver = pause.outcome !== undefined || lost !== undefined;
  const keyOf = useKeys();

  async function send(choice: 'approve' | 'abort'): Promise<ActionOutcome> {
    const key = keyOf(choice);
    const result = await decideApproval(project, { key, approvalId: pause.id, choice });
    if (!result.ok) return result;
    const verdict = result.value;
    if (verdict.ok) release();
    else if (verdict.code === 'lost') setLost(verdict.message);
    else return verdict;
    return { ok: true };
  }
  const { run, pending, error } = useAction(send);

  return (
    <div className="flex flex-col gap-2">
      <Answered lost={lost} />
      <ErrorNotice error={isOver ? undefined : error} />
      <div className="flex flex-wrap items-center gap-2 max-sm:*:flex-auto">
        <Button
          variant="primary"
          pending={pending}
          disabled={isOver || obstacle !== undefined}
          aria-describedby={obstacle && !isOver ? obstacleId : undefined}
          // The second half of a double click was aimed at whatever stood here before.
          onClick={({ detail: clicks }) => !pending && clicks <= 1 && run('approve')}
        >
          <Check /> Grant {amount} more
        </Button>
        <Button disabled={isOver} onClick={() => setStopping(true)}>
          <Ban /> Stop the run
        </Button>
        {obstacle && !isOver && (
          <p id={obstacleId} className="text-xs text-muted">
            {obstacle}
          </p>
        )}
      </div>
      {isStopping && (
        <Question
          danger
          title="Stop this run?"
          confirmLabel="Stop run"
          action={() => send('abort')}
          onClose={() => setStopping(false)}
        >
          <p>It ends here and cannot be resumed. Its checkpoints, logs and artifacts are kept.</p>
        </Question>
      )}
    </div>
  );
}
