'use client';

import { useRef, useState, type ReactNode } from 'react';
import { NewPause } from './new-pause';
import { PauseContext, usePause, type HeldPause, type Pause } from './pause';
import { UnsavedEdits, UnsentComment, UnsentLineComments } from './unsent';

interface SlotProps {
  held: HeldPause;
  /** Absent once the pause has been answered. */
  panel: ReactNode;
}

/** Goes on showing the panel as it last was, so that nothing moves under the reader's hands. */
function Slot({ held, panel }: SlotProps): ReactNode {
  const [kept, setKept] = useState(panel);
  if (panel && panel !== kept) setKept(panel);
  return (
    <PauseContext value={held}>
      <div
        onPointerDown={held.hold}
        onWheel={held.hold}
        onKeyDown={held.hold}
        onFocus={({ target }) => target.matches('textarea') && held.hold()}
      >
        {kept}
      </div>
    </PauseContext>
  );
}

/** For the parts of a panel that are no longer true once its pause has been answered. */
export function WhileOpen({ children }: { children: ReactNode }): ReactNode {
  return usePause().pause.outcome ? null : children;
}

interface Props {
  project: string;
  runId: string;
  /** All of the run's, oldest first. */
  pauses: Pause[];
  /** The panel of each open one, by its id. */
  panels: Record<string, ReactNode>;
  /** The pause that the reader came for, if their link names one. */
  asked?: string;
  lastDecision: ReactNode;
  /** Notices that stand above. */
  children: ReactNode;
}

/**
 * Decides which pauses the reader has before them. One that arrives later never takes another's
 * place: it waits until they start on it. One that they were working in stays when someone else
 * answers it.
 */
export function DecisionArea(props: Props): ReactNode {
  const { project, runId, pauses, panels, asked, lastDecision, children } = props;
  const open = pauses.filter(({ outcome }) => !outcome);
  const [started, setStarted] = useState(() => (asked ? [asked] : open.map(({ id }) => id)));
  const [touched, setTouched] = useState<string[]>([]);
  const area = useRef<HTMLDivElement>(null);

  const shown = pauses.filter(({ id, outcome }) => (outcome ? touched : started).includes(id));
  const waiting = open.filter(({ id }) => !started.includes(id));
  const past = pauses.filter((pause) => pause.outcome && !shown.includes(pause));
  const holdsAnswered = shown.some(({ outcome }) => outcome);
  const current = shown.findLast(({ outcome }) => !outcome);

  const toTop = (stillTouched: (id: string) => boolean): void => {
    setTouched((all) => all.filter(stillTouched));
    // The button that had the focus is about to go.
    area.current?.focus({ preventScroll: true });
    window.scrollTo({ top: 0 });
  };
  const start = (id: string): void => {
    setStarted((all) => [...all, id]);
    toTop((each) => each in panels);
  };

  return (
    <div ref={area} tabIndex={-1} className="flex flex-col gap-3 outline-none empty:hidden">
      {children}
      {past.map((pause) => (
        <UnsentComment key={pause.id} {...{ project, runId, pause, current }} />
      ))}
      {past.map((pause) => (
        <UnsavedEdits key={pause.id} pause={pause} />
      ))}
      {shown.length === 0 && <UnsentLineComments {...{ project, runId, past }} />}
      {shown.map((pause) => {
        const { id } = pause;
        const hold = (): void => setTouched((all) => (all.includes(id) ? all : [...all, id]));
        const release = (): void => toTop((each) => each !== id);
        return (
          <Slot
            key={id}
            held={{ project, runId, pause, waiting, start, hold, release }}
            panel={panels[id]}
          />
        );
      })}
      {!holdsAnswered && waiting.map((pause) => <NewPause key={pause.id} {...{ pause, start }} />)}
      {!holdsAnswered && open.length === 0 && lastDecision}
    </div>
  );
}
