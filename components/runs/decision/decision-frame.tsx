import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Time } from '@/components/ui/time';
import { WhileOpen } from './decision-area';

interface DecisionFrameProps {
  icon: LucideIcon;
  title: string;
  askedAt: string;
  /** Whether anything waits for the answer. */
  listener: ReactNode;
  children: ReactNode;
}

/** The box around whatever a paused run asks. */
export function DecisionFrame(props: DecisionFrameProps): ReactNode {
  const { icon: Icon, title, askedAt, listener, children } = props;
  return (
    <section
      aria-label="Decision"
      className="min-w-0 overflow-clip rounded-lg border border-warning/45 bg-surface shadow-card"
    >
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-1 bg-warning-soft px-4 py-2.5">
        <div className="flex flex-wrap items-center gap-x-2">
          <Icon className="size-4 shrink-0 text-warning" />
          <h2 className="min-w-0 flex-1 text-base font-semibold wrap-anywhere">{title}</h2>
          <span className="text-xs text-muted">
            asked <Time at={askedAt} />
          </span>
        </div>
        <WhileOpen>{listener}</WhileOpen>
      </div>
      {children}
    </section>
  );
}
