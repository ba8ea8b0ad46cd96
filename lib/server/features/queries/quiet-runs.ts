// Every question to an agent is a conversation, so those that changed nothing could fill the history.
import { shownState } from '@/lib/domain/shown-state';
import { listRuns, type ListedRun, type RunFilter } from './history';

/** A page keeps the newest few of them, and reads on until it has enough other runs. */
const PAGE = { quietKept: 3, enough: 25, reads: 10 };

export interface History {
  runs: ListedRun[];
  leftOut: number;
  next?: string;
}

/** It has done nothing but talk, is not at work or stuck, and has no task, commit or pull request. */
function isQuiet(run: ListedRun): boolean {
  const isLinked = !!(run.taskId ?? run.commits ?? run.pullRequests);
  return Boolean(run.empty) && !isLinked && ['idle', 'ended'].includes(shownState(run));
}

export async function listHistory(
  projectId: string,
  filter: RunFilter,
  keepsAll: boolean,
): Promise<History> {
  const history: History = { runs: [], leftOut: 0, next: filter.cursor };
  let room = keepsAll ? Infinity : PAGE.quietKept;
  for (let reads = 0; reads < PAGE.reads; reads += 1) {
    const { runs, next } = await listRuns(projectId, { ...filter, cursor: history.next });
    for (const run of runs) {
      if (isQuiet(run) && (room -= 1) < 0) history.leftOut += 1;
      else history.runs.push(run);
    }
    history.next = next;
    if (!next || history.runs.length >= PAGE.enough) break;
  }
  return history;
}
