/**
 * `unsupported` events are offered again at each `sync`, since the server may be upgraded. After a
 * restore, a teammate's event that the server lacks is `lost`, and one of ours may be `waiting` for it.
 */
export type EventState =
  'pending' | 'sent' | 'superseded' | 'rejected' | 'unsupported' | 'lost' | 'waiting';

/** SQLite uses the partial index only when a query repeats its condition. */
export const inState = (state: EventState): string => `state <> 'sent' AND state = '${state}'`;
