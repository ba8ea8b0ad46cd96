import type { ReactNode } from 'react';
import { Status } from '@/components/ui/status';
import type { Gate, Run } from '@/lib/domain/model';
import { isStale } from '@/lib/domain/review';
import { plural } from '@/lib/domain/text';

/** Green only if every gate ran, and passed, on the files as they are now. */
export function GateSummary({ gates, run }: { gates: Gate[]; run: Run }): ReactNode {
  const counts = {
    failed: gates.filter(({ result }) => result === 'fail').length,
    stale: gates.filter((gate) => isStale(gate, run)).length,
    'only reported': gates.filter(({ evidence }) => !evidence).length,
  };
  const doubts = Object.entries(counts).filter(([, count]) => count > 0);
  if (gates.length === 0) return null;
  return (
    <Status
      status={counts.failed > 0 ? 'fail' : doubts.length > 0 ? 'interrupted' : 'pass'}
      label={
        doubts.length > 0
          ? `${plural(gates.length, 'gate')}: ${doubts.map(([what, count]) => `${count} ${what}`).join(', ')}`
          : `${plural(gates.length, 'gate')} passed`
      }
    />
  );
}
