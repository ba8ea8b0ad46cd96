import type { ReactNode } from 'react';
import { Elapsed } from '@/components/ui/time';
import { formatDuration } from '@/lib/domain/format';
import { runState, type SeenRun } from '@/lib/domain/presence';

/** It ticks while the run works. One that stands still counts up to its last event. */
export function RunDuration({ run }: { run: SeenRun }): ReactNode {
  if (['running', 'needs_you'].includes(runState(run))) return <Elapsed since={run.startedAt} />;
  return formatDuration(Date.parse(run.endedAt ?? run.updatedAt) - Date.parse(run.startedAt));
}
