import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { whyClientCannot } from '@/lib/domain/clients';
import type { Run } from '@/lib/domain/model';
import { hasAgent } from '@/lib/domain/telling';

/** An abort ends the record at once, and the agent only when word of it arrives. */
export function StopNotice({ run }: { run: Run }): ReactNode {
  if (run.status !== 'aborted' || run.source || !hasAgent(run)) return null;
  if (run.abortHeardAt) {
    return (
      <Notice tone="success" role="status" title="The agent has been stopped">
        The abort reached it at <Time at={run.abortHeardAt} format="time" />.
      </Notice>
    );
  }
  // A pipeline that is paused or has failed has no agent at work, and so none that would confirm.
  if (run.kind === 'pipeline') return null;
  return (
    <Notice tone="warning" role="status" title="The agent has not been stopped yet">
      {whyClientCannot(run, 'stop') ??
        `If it is still at work on ${run.machine}, it stops at its next ${run.client ? 'tool call' : 'contact with Waypost'}.`}
    </Notice>
  );
}
