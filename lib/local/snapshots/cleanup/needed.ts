import { isAsk } from '@/lib/domain/asks';
import { LIVE_FOR_MS } from '@/lib/domain/collisions';
import { subjectOf } from '@/lib/domain/concerns/concerns';
import type { Checkpoint } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { historyOf, recentRefusals } from '../../store/journal/refusals';
import type { Workspace } from '../../store/workspace/workspace';
import type { Store } from '../repository/store';
import { readRestoreRecord } from '../restore/last-restore';

/**
 * The snapshots that must stay, each with the reason. A clean-up by age or number is `cautious`: it
 * also spares what a person who names a checkpoint may well mean to be rid of.
 */
export function neededSnapshots(
  store: Store,
  workspace: Workspace,
  { cautious }: { cautious: boolean },
): Map<string, string> {
  const { journal } = workspace;
  const needed = new Map<string, string>();
  const need = (id: string | undefined, reason: string): void => {
    if (id && !needed.has(id)) needed.set(id, reason);
  };
  const snapshotOf = (id: string | undefined): Checkpoint['snapshot'] =>
    id === undefined ? undefined : journal.get('checkpoint', id)?.snapshot;

  const open = journal.list('approval', { where: { status: 'open' } });
  for (const approval of open) {
    const what = isAsk(approval) ? 'an answer that is shown with it' : 'an approval of it';
    const reason = `run ${shortId(approval.stream)} waits for ${what}`;
    need(snapshotOf(approval.checkpointId)?.id, reason);
    need(snapshotOf(approval.sinceCheckpointId)?.id, reason);
    const { own, inherited } = subjectOf(historyOf(journal, approval.stream), approval);
    for (const shown of [own?.from, inherited?.from, inherited?.to])
      need(shown?.snapshot?.id, reason);
  }
  for (const { run, from, to } of open.length > 0 ? recentRefusals(journal, workspace.id) : []) {
    const refused = `an open review looks for the refused work of run ${shortId(run.id)}`;
    for (const { snapshot } of [from, to]) need(snapshot?.id, refused);
  }
  const status = ['running', 'paused', ...(cautious ? ['failed'] : [])];
  for (const run of journal.list('run', { where: { status } })) {
    const reason = `run ${shortId(run.id)} is not finished`;
    if (run.kind === 'pipeline') {
      for (const { snapshot, footing } of journal.list('checkpoint', { stream: run.id })) {
        for (const id of [snapshot?.id, footing?.base?.id]) need(id, reason);
      }
    } else if (cautious && !(run.empty && Date.now() - Date.parse(run.updatedAt) > LIVE_FOR_MS)) {
      // A session may stay open for months, and goes on from its latest snapshot alone.
      need(run.lastSnapshot?.id, reason);
      need(run.beforeFine?.id, reason);
    }
  }
  for (const handoff of journal.list('handoff')) {
    if (handoff.pickedUp || (handoff.automatic && !cautious)) continue;
    need(snapshotOf(handoff.checkpointId)?.id, `handoff ${shortId(handoff.id)} points into it`);
  }
  for (const { kind, record } of workspace.link ? journal.uploads.all() : []) {
    if (kind !== 'checkpoint') continue;
    for (const id of [record.snapshot?.id, record.footing?.base?.id])
      need(id, 'it is not on the server yet');
  }
  const restore = readRestoreRecord(store.place);
  if (restore && !restore.finished) {
    for (const id of [restore.safety, restore.target]) need(id, 'a restore of it is not finished');
  }
  if (cautious) need(restore?.safety, '`waypost checkpoint undo` returns to it');
  return needed;
}
