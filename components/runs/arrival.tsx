import { CheckCheck, CircleSlash, Clock, Send } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Arrival } from '@/lib/domain/remarks';

const LOOKS = {
  arrived: [CheckCheck, 'text-success', 'Reached the agent'],
  reading: [Send, 'text-accent', 'The agent is working with this'],
  waiting: [Clock, 'text-muted', 'Not with an agent yet'],
  unread: [CircleSlash, 'text-warning', 'Reached no agent'],
} as const;

/** Whether a person's words have reached an agent. */
export function ArrivalMark({ arrival }: { arrival: Arrival | undefined }): ReactNode {
  if (!arrival) return null;
  const [Icon, colour, words] = LOOKS[arrival];
  return (
    <p className="flex items-center gap-1 text-xs text-muted">
      <Icon className={`size-3.5 shrink-0 ${colour}`} /> {words}
    </p>
  );
}
