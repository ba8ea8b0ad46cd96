import { createContext, use } from 'react';

/** An approval, as much of it as the browser needs. */
export interface Pause {
  id: string;
  /** For the middle of a sentence: its stage in quotes, or "this request". */
  name: string;
  ask: string;
  /** Who answered and how, once it is no longer open. */
  outcome?: string;
  comment?: string;
  /** The versions that its reviewers saved. */
  editIds?: string[];
}

/** The one pause that a panel is about, for as long as it is on the page. */
export interface HeldPause {
  project: string;
  runId: string;
  pause: Pause;
  /** Pauses that came since, and that the reader has not started on. */
  waiting: Pause[];
  start: (id: string) => void;
  /** The reader is working in it, so its panel stays when someone else answers. */
  hold: () => void;
  /** The reader is done with it, so its panel may go once it is answered. */
  release: () => void;
}

export const PauseContext = createContext<HeldPause | undefined>(undefined);

export function usePause(): HeldPause {
  const held = use(PauseContext);
  if (!held) throw new Error('This belongs inside a DecisionArea.');
  return held;
}

export function commentKey(approvalId: string): string {
  return `decision ${approvalId}`;
}
