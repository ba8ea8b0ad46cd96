// What all the ways to change a project share.
import { randomUUID } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import type { Actor, Draft, Origin } from '@/lib/domain/model';
import type { Serialised } from '../../events/batch';
import { checkEvent } from '../../events/check-event';
import { commit, type OnCommitted, type Work } from '../../events/commit';
import { auditEvents } from '../audit/events';
import { notify } from '../notifications/notify';
import { wakeNotifier } from '../notifications/outbox';

/** Who writes, and where. What a route's or action's wrapper hands over will do. */
export interface Author {
  project: { id: string };
  actor: Actor;
  /** Absent when the server itself acts. */
  origin?: Origin;
}

export function asSystem(projectId: string): Author {
  return { project: { id: projectId }, actor: { kind: 'system', name: 'Waypost' } };
}

/** For a batch that calls for no audit entry and no notification, it runs no query. */
export const onCommitted: OnCommitted = async (tx, committed) => {
  await auditEvents(tx, committed);
  return (await notify(tx, committed)) ? wakeNotifier : undefined;
};

export function write<T>(projectId: string, work: Work<T>): Promise<T> {
  return commit(projectId, work, onCommitted);
}

export function complete({ actor, origin }: Author, draft: Draft, now: Date): Serialised {
  const { id = randomUUID(), at = now.toISOString() } = draft;
  const checked = checkEvent({ ...draft, id, at, actor: draft.actor ?? actor }, origin);
  if (!checked.ok) throw new WaypostError('invalid', checked.reason);
  return checked;
}
