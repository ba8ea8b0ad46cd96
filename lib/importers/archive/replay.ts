import { isAsk } from '@/lib/domain/asks';
import { isCommentChange, rewritten } from '@/lib/domain/comment-changes';
import type { Draft, Source, WaypostEvent } from '@/lib/domain/model';
import { stableId } from '../shared';

/** The agent that asked is not here, so what it still waited for must not enter an inbox. */
function withdrawals(events: readonly WaypostEvent[], { at }: WaypostEvent): Draft[] {
  const ended = new Set(
    events.flatMap((event) =>
      event.type === 'approval.decided' || event.type === 'approval.withdrawn'
        ? event.data.approvalId
        : [],
    ),
  );
  return events.flatMap((event): Draft[] => {
    if (event.type !== 'approval.requested' || !isAsk(event.data) || ended.has(event.id)) return [];
    const { id: approvalId, stream, actor } = event;
    const id = stableId(approvalId, 'withdrawn');
    const data = { approvalId, reason: 'It had no answer when its run was exported.' };
    return [{ id, stream, at, actor, type: 'approval.withdrawn', data }];
  });
}

/**
 * Only a server edits or deletes a comment, and only a run may bring what a server wrote. So the
 * comments of a task or a handoff come in as they stand.
 */
function withStandingComments(events: WaypostEvent[]): WaypostEvent[] {
  const changes = events.filter(isCommentChange).filter(({ data }) => data.subject !== 'run');
  const last = new Map(changes.map((change) => [change.data.commentId, change]));
  return events.flatMap((event) => {
    if (isCommentChange(event)) return changes.includes(event) ? [] : event;
    const change = last.get(event.id);
    if (change?.type === 'comment.deleted') return [];
    return (change && rewritten(event, change)) ?? event;
  });
}

/**
 * An archived stream as events that an agent's token may push. A token cannot decide for a server,
 * so the past decisions come in under local authority, marked as imported. Whatever is still to be
 * decided then passes back to the server.
 */
export function replayable(events: WaypostEvent[], source: Source): Draft[] {
  const isDecided = events.some(({ type }) => type === 'lesson.decided');
  let holder: string | undefined;
  const drafts = withStandingComments(events).flatMap((original): Draft[] => {
    const { origin, ...rest } = original;
    const event = rest as WaypostEvent;
    switch (event.type) {
      case 'run.started':
        return [{ ...event, data: { source, ...event.data, authority: 'local' } }];
      case 'run.updated':
        return [{ ...event, data: { ...event.data, authority: undefined } }];
      case 'approval.decided': {
        const { choice, bypass } = event.data;
        const wasGranted = choice === 'approve' && (origin?.via === 'web' || bypass);
        return [wasGranted ? { ...event, data: { ...event.data, imported: true } } : event];
      }
      case 'run.told':
        // Its origin is all that says that an agent may have written it.
        return [
          origin?.via === 'token' ? { ...event, actor: { ...event.actor, kind: 'agent' } } : event,
        ];
      case 'lesson.proposed':
        return [
          { ...event, data: { source, ...event.data, ...(isDecided && { authority: 'local' }) } },
        ];
      case 'task.created':
        return [{ ...event, data: { source, ...event.data } }];
      case 'handoff.written':
        return [{ ...event, data: { source, ...event.data } }];
      case 'task.released':
        holder = undefined;
        return [event];
      case 'task.claimed': {
        // Only a person may reassign, so the earlier holder lets go first.
        const released: Draft[] = holder
          ? [
              {
                ...event,
                id: stableId(event.id, 'released'),
                type: 'task.released',
                data: { holder },
              },
            ]
          : [];
        holder = event.data.holder;
        return [...released, event];
      }
      default:
        return [event];
    }
  });
  const last = events.at(-1);
  if (last) drafts.push(...withdrawals(events, last));
  const hadServer = events.some(
    ({ type, data }) =>
      (type === 'run.started' || type === 'run.updated') && data.authority === 'server',
  );
  if (!last || !hadServer) return drafts;
  const { stream, at, actor } = last;
  return [
    ...drafts,
    {
      id: stableId(stream, 'authority'),
      stream,
      at,
      actor,
      type: 'run.updated',
      data: { authority: 'server' },
    },
  ];
}
