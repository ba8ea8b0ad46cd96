import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { whyClientCannot } from '@/lib/domain/clients';
import type { Run } from '@/lib/domain/model';

function whenItStops({ kind, client }: Run): string {
  if (kind === 'pipeline') return 'as soon as its runner reaches the server';
  return client ? 'at its next tool call' : "at its next call of one of Waypost's tools";
}

interface Props {
  run: Run;
  /** The abort came in the middle of a stage. Between stages, a pipeline has nothing to stop. */
  isMidStage: boolean;
}

/** An abort ends the record at once, and the work only when word of it arrives. */
export function StopNotice({ run, isMidStage }: Props): ReactNode {
  const { status, kind, source, takenUp, review, abortHeardAt, machine } = run;
  if (status !== 'aborted' || (source && !takenUp) || review) return null;
  if (kind === 'pipeline' && !isMidStage) return null;
  const subject = kind === 'pipeline' ? 'The stage' : 'The agent';
  return abortHeardAt ? (
    <Notice tone="success" role="status" title={`${subject} has been stopped`}>
      The abort reached it at <Time at={abortHeardAt} format="time" />.
    </Notice>
  ) : (
    <Notice tone="warning" role="status" title={`${subject} has not been stopped yet`}>
      {whyClientCannot(run, 'stop') ??
        `If it is still at work on ${machine}, it stops ${whenItStops(run)}.`}
    </Notice>
  );
}
