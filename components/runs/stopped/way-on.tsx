import type { ReactNode } from 'react';
import { CommandLine } from '@/components/ui/command-line';
import { shortId } from '@/lib/domain/references';
import { DismissRuns } from '../run-actions';
import type { RunView } from '../run-view';

interface Props {
  view: RunView;
  /** False where a worker spares people the terminal. */
  withCommand?: boolean;
}

export function WayOn({ view: { run, project, mayWrite }, withCommand = true }: Props): ReactNode {
  const inInbox =
    run.kind === 'pipeline' && !run.dismissed && (run.status !== 'paused' || run.stalled);
  return (
    <div className="flex max-w-full flex-wrap items-center gap-2 empty:hidden">
      {/* The flag changes nothing on the run's own machine, and any other needs it. */}
      {withCommand && (
        <CommandLine
          command={`waypost resume ${shortId(run.id)} --take-over`}
          className="bg-surface"
        />
      )}
      {mayWrite && inInbox && (
        <DismissRuns project={project} runIds={[run.id]}>
          Dismiss from inbox
        </DismissRuns>
      )}
    </div>
  );
}
