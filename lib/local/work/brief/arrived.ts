// Tells the next agent which of a teammate's files are in this folder, and which are not.
import { displayPath } from '@/lib/domain/diff/changes';
import { shortId } from '@/lib/domain/references';
import { plural } from '@/lib/domain/text';
import type { Arrival } from '../../snapshots/carry/arrivals';
import type { Conflict } from '../../snapshots/merge/merge';
import { arrivalsKey } from '../../store/workspace/arrivals-key';
import type { Workspace } from '../../store/workspace/workspace';
import { explainConflict } from '../carry/words';
import type { Scope } from './scope';

/** For this long, an arrival is news to every agent here, whatever it works on. */
const NEWS_MS = 24 * 3_600_000;
const PATHS_NAMED = 10;

function describe(
  workspace: Workspace,
  arrival: Arrival,
  all: Arrival[],
  open: Conflict[],
): string[] {
  const checkpoint = workspace.journal.get('checkpoint', arrival.checkpointId);
  const paths = [...new Set(all.flatMap(({ written }) => written.map(({ path }) => path)))];
  const more = paths.length > PATHS_NAMED ? ', …' : '';
  const names = paths.length > 0 ? `: ${paths.slice(0, PATHS_NAMED).join(', ')}${more}` : '';
  const from = `checkpoint ${shortId(checkpoint?.snapshot?.id ?? arrival.checkpointId)} of run ${shortId(arrival.runId)}`;
  // The others leave nothing behind that would show them settled.
  const unmarked = arrival.conflicts.filter(({ kind }) => !/^(lines|whole|folder)$/.test(kind));
  return [
    `${plural(paths.length, 'file')} arrived from ${from}${names}`,
    ...[...open, ...unmarked].map((one) => `Conflict in ${one.path}: ${explainConflict(one)}`),
    ...arrival.missing.map(({ path, reason }) => `Did not arrive: ${path} (${reason})`),
    ...arrival.notes,
  ];
}

/** A teammate's handoff or session whose files nobody has brought. */
function notBrought({ journal, id }: Workspace, scope: Scope, arrivals: Arrival[]): string[] {
  const [handoff] = scope.handoffs;
  const ofHandoff =
    scope.subject !== 'run' && journal.get('checkpoint', handoff?.checkpointId ?? '');
  const checkpoint =
    ofHandoff || journal.get('checkpoint', scope.run?.lastSnapshot?.checkpointId ?? '');
  const run = journal.get('run', checkpoint?.stream ?? '');
  if (!checkpoint?.snapshot || !run || run.owner === id || run.source) return [];
  if (!ofHandoff && run.kind !== 'session') return [];
  const isAsNew = ({ runId, checkpointId }: Arrival): boolean =>
    runId === run.id && (journal.get('checkpoint', checkpointId)?.seq ?? 0) >= checkpoint.seq;
  if (arrivals.some(isAsNew)) return [];
  const command = `waypost checkpoint restore ${shortId(checkpoint.snapshot.id)}`;
  return [
    `${run.person}'s latest files were not brought to this workspace. To bring them: ${command}`,
  ];
}

export async function arrivedFor(workspace: Workspace, scope: Scope): Promise<string[]> {
  if (!workspace.journal.getMeta(arrivalsKey(workspace))) return notBrought(workspace, scope, []);
  const { arrivalsIn, openConflicts } = await import('../../snapshots/carry/arrivals');
  const runs = [scope.run?.id, scope.handoffs[0]?.runId];
  const isOurs = scope.subject === 'workspace' || scope.run?.owner === workspace.id;
  const arrivals = arrivalsIn(
    workspace,
    ({ runId, at }) => runs.includes(runId) || (isOurs && Date.now() - Date.parse(at) < NEWS_MS),
  );
  const lines = arrivals.flatMap((arrival) => {
    const ofRun = arrivals.filter(({ runId }) => runId === arrival.runId);
    if (ofRun[0] !== arrival) return [];
    return describe(workspace, arrival, ofRun, openConflicts(workspace, ofRun));
  });
  return [...new Set([...notBrought(workspace, scope, arrivals), ...lines])].map(displayPath);
}
