import type { ReactNode } from 'react';
import type { RunView } from '@/components/runs/run-view';
import { isAsk } from '@/lib/domain/asks';
import { AskArea } from './ask-area';
import { AskCard } from './ask-card';
import { StopNotice } from './stop-notice';

/** What a run's agent waits for in the middle of its work, and whether an abort has reached it. */
export function RunAsks({ view }: { view: RunView }): ReactNode {
  const asks = view.approvals.filter(isAsk);
  const cards = asks
    .filter((ask) => ask.status === 'open' || ask === asks.at(-1))
    .map((ask) => ({
      id: ask.id,
      isOpen: ask.status === 'open',
      node: <AskCard view={view} ask={ask} />,
    }));
  return (
    <>
      <StopNotice run={view.run} isMidStage={view.attempts.at(-1)?.status === 'interrupted'} />
      <AskArea key={view.run.id} cards={cards} />
    </>
  );
}
