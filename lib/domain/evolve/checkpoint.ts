import type { EventOf, EventType, Ledger } from '../model';
import { getIn } from '../model/ledger';
import { countsFrom } from '../turns';
import { made, pick, via, type Reducers, type Sequenced } from './reducer';
import { putStage, stageNamed, updateRun } from './run-changes';

type Type = Extract<EventType, `${'checkpoint' | 'artifact' | 'gate'}.${string}`>;

/** People who approved the earlier version have not approved this one. */
function noteEdit(ledger: Ledger, event: Sequenced<EventOf<'artifact.saved'>>): void {
  const approval = getIn(ledger, event.stream, 'approval', event.data.edit?.approvalId);
  if (approval?.status !== 'open') return;
  const { id: artifactId, by, at } = made(event);
  const edit = {
    ...pick(event.data, 'path', 'blob', 'inWorkspace'),
    ...{ artifactId, by, at, userId: event.origin?.userId, via: via(event) },
    cleared: approval.votes,
  };
  ledger.put('approval', { ...approval, votes: [], edits: [...(approval.edits ?? []), edit] });
}

export const checkpointReducers: Reducers<Type> = {
  'artifact.saved'(ledger, event) {
    ledger.put('artifact', {
      ...pick(event.data, 'path', 'blob', 'bytes', 'attemptId', 'inWorkspace', 'edit'),
      ...made(event),
      stage: getIn(ledger, event.stream, 'attempt', event.data.attemptId)?.stage,
    });
    noteEdit(ledger, event);
    updateRun(ledger, event);
  },

  'artifact.withheld'(ledger, { stream, data }) {
    const artifact = getIn(ledger, stream, 'artifact', data.artifactId);
    if (artifact) ledger.put('artifact', { ...artifact, withheld: data.reason });
  },

  'gate.recorded'(ledger, event) {
    ledger.put('gate', {
      ...pick(event.data, 'name', 'result', 'attemptId', 'task', 'evidence', 'tree'),
      ...made(event),
      stage: getIn(ledger, event.stream, 'attempt', event.data.attemptId)?.stage,
    });
    updateRun(ledger, event);
  },

  'checkpoint.saved'(ledger, event) {
    const { id, stream, data } = event;
    const { snapshot } = data;
    const attempt = getIn(ledger, stream, 'attempt', data.attemptId);
    ledger.put('checkpoint', {
      ...pick(data, 'kind', 'message', 'attemptId', 'fine', 'note', 'commentId', 'snapshot'),
      ...pick(data, 'git', 'handoffId', 'footing', 'surroundings', 'extra'),
      ...made(event),
      stage: attempt?.stage,
      previousId: snapshot && countsFrom(ledger.get('run', stream), data)?.checkpointId,
    });
    const stage = stageNamed(ledger, stream, attempt?.stage);
    if (data.kind === 'stage' && stage && stage.lastAttemptId === attempt?.id) {
      putStage(ledger, event, { ...stage, checkpointId: id });
    }
    updateRun(ledger, event, (run) => ({
      lastCheckpointId: id,
      lastSnapshot: snapshot
        ? { checkpointId: id, id: snapshot.id, tree: snapshot.tree }
        : run.lastSnapshot,
      ...(snapshot && { beforeFine: data.fine && (run.beforeFine ?? run.lastSnapshot) }),
    }));
  },

  'checkpoint.shared'(ledger, { stream, data }) {
    const checkpoint = getIn(ledger, stream, 'checkpoint', data.checkpointId);
    // What a reviewer has seen must not be swapped for something else.
    if (checkpoint && !checkpoint.listing && !checkpoint.thinned) {
      ledger.put('checkpoint', { ...checkpoint, ...pick(data, 'listing', 'baseListing') });
    }
  },

  'checkpoint.thinned'(ledger, { stream, data }) {
    for (const id of data.checkpointIds) {
      const checkpoint = getIn(ledger, stream, 'checkpoint', id);
      if (!checkpoint?.fine || (checkpoint.listing && !data.shared)) continue;
      ledger.put('checkpoint', { ...checkpoint, listing: undefined, thinned: true });
    }
  },
};
