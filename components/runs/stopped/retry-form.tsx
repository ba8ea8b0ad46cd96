'use client';

import { RotateCw, Undo2 } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { retryRun } from '@/app/[project]/runs/actions';
import { Button } from '@/components/ui/button';
import { useDraftField, useDraftStore } from '@/components/ui/drafts';
import { GrowingTextarea, Select } from '@/components/ui/field';
import { ErrorNotice } from '@/components/ui/notice';
import { useAction, type ActionOutcome } from '@/components/ui/use-action';
import { useKeys } from '@/components/ui/use-keys';
import type { WaysBack } from '@/lib/domain/going-back';

interface Props {
  project: string;
  runId: string;
  stoppedAt: string;
  ways?: Omit<WaysBack, 'unnamed'>;
  /** Whether a prompt stage would follow a plain retry, to read its comment. */
  reachesAgent: boolean;
}

export function RetryForm({ project, runId, stoppedAt, ways, reachesAgent }: Props): ReactNode {
  const draftKey = `retry:${runId}`;
  const store = useDraftStore();
  const field = useDraftField<HTMLTextAreaElement>(draftKey);
  const [stage, setStage] = useState(ways?.suggested);
  const [sending, setSending] = useState<'retry' | 'back'>();
  const keyOf = useKeys();

  async function send(backTo?: string): Promise<ActionOutcome> {
    const comment = field.value.trim() || undefined;
    const key = keyOf(JSON.stringify([stoppedAt, backTo, comment]));
    const result = await retryRun(project, { key, runId, stoppedAt, comment, backTo });
    if (result.ok && result.value.ok) store.clear(draftKey, field.value);
    return result.ok ? result.value : result;
  }
  const { run, pending, error } = useAction(send);
  const button = (which: 'retry' | 'back'): ComponentProps<typeof Button> => ({
    pending: pending && sending === which,
    onClick({ detail: clicks }) {
      // The second half of a double click may meet the next failure's form.
      if (pending || clicks > 1) return;
      setSending(which);
      run(which === 'back' ? stage : undefined);
    },
  });

  return (
    <div className="flex flex-col gap-2">
      <ErrorNotice error={error} />
      <div className="flex flex-wrap items-end gap-2">
        <GrowingTextarea
          {...field}
          aria-label="Comment for the agent"
          placeholder="Comment for the agent (optional)"
          className="basis-64"
        />
        <Button variant="primary" className="max-sm:w-full" {...button('retry')}>
          <RotateCw /> Retry
        </Button>
        {ways && (
          <div className="flex min-w-0 gap-2 max-sm:w-full">
            <Button {...button('back')}>
              <Undo2 /> Send back to
            </Button>
            <Select
              aria-label="Stage to go back to"
              value={stage}
              onChange={({ target }) => setStage(target.value)}
              className="max-sm:flex-1 sm:max-w-48"
            >
              {ways.stages.map(({ name }) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </Select>
          </div>
        )}
      </div>
      {!reachesAgent && field.value.trim() && (
        <p className="text-xs text-muted">
          Only commands are left, so after Retry no agent would read this.
          {ways?.stages.some(({ isAgent }) => isAgent) && ' Send the run back to reach one.'}
        </p>
      )}
    </div>
  );
}
