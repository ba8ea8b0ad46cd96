import type { EventType, Ledger } from '../model';
import { approvalReducers } from './approval';
import { attemptReducers } from './attempt';
import { checkpointReducers } from './checkpoint';
import { collaborationReducers } from './collaboration';
import type { Reducers, Sequenced } from './reducer';
import { runReducers } from './run';
import { shippingReducers } from './shipping';

export type { Sequenced };

const reducers: Reducers<EventType> = {
  ...runReducers,
  ...shippingReducers,
  ...attemptReducers,
  ...checkpointReducers,
  ...approvalReducers,
  ...collaborationReducers,
};

/**
 * Applies an event to the records of its own stream. It never throws and never refuses: that is
 * the job of `admit` and `decide`. An event from a newer version changes nothing.
 */
export function evolve(ledger: Ledger, event: Sequenced): void {
  if (!Object.hasOwn(reducers, event.type)) return;
  (reducers[event.type] as (ledger: Ledger, event: Sequenced) => void)(ledger, event);
}
