// What conversations' agents are doing now, as well as this machine can know.
import { isWaypostError } from '@/lib/domain/errors';
import type { Ask, Run } from '@/lib/domain/model';
import { activityOf, IDLE_AFTER_MS, type Activity, type SeenRun } from '@/lib/domain/presence';
import { isOpen, OPEN_STATUSES } from '@/lib/domain/run-state';
import { isConversation } from '@/lib/domain/turns';
import type { Workspace } from '../../store/workspace/workspace';
import { seenHere } from '../sessions/conversation-presence';

const ASK_MS = 1000;
const RECENT_MS = 86_400_000;

/** Only the server hears the heartbeats of a teammate's agent. */
async function seenByServer({ link }: Workspace): Promise<SeenRun[]> {
  if (!link?.token) return [];
  const { ServerClient } = await import('../../sync/client');
  try {
    const path = '/runs?status=running&kind=session&limit=100';
    const found = await new ServerClient(link).json<{ runs?: SeenRun[] }>(path, {
      timeoutMs: ASK_MS,
    });
    return found.runs ?? [];
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    return [];
  }
}

/** By id, for those of the runs that are conversations. */
export async function activitiesOf(
  workspace: Workspace,
  runs: readonly Run[],
): Promise<Map<string, Activity>> {
  const conversations = runs.filter(isConversation);
  const isAway = (run: Run): boolean => isOpen(run) && run.owner !== workspace.id && !run.source;
  const heard = conversations.some(isAway) ? await seenByServer(workspace) : [];
  return new Map(
    conversations.map((run) => {
      const seen = isAway(run) && heard.find(({ id }) => id === run.id);
      return [run.id, activityOf(seen || seenHere(workspace, run))];
    }),
  );
}

export interface OpenConversation extends Pick<Run, 'id' | 'agent' | 'title'> {
  activity: Activity;
  lastActivityAt: string;
  asks?: Ask;
}

/** This workspace's open conversations that were active in the last day, or are still; latest first. */
export async function openConversations(workspace: Workspace): Promise<OpenConversation[]> {
  const where = { status: OPEN_STATUSES, kind: 'session', owner: workspace.id, source: null };
  const activeSince = new Date(Date.now() - RECENT_MS).toISOString();
  const runs = workspace.journal.list('run', { where, activeSince });
  const activities = await activitiesOf(workspace, runs);
  return runs
    .flatMap(({ id, agent, title, signal, updatedAt }) => {
      const activity = activities.get(id);
      const isLive = activity === 'working' || activity === 'needs_you';
      if (!activity || (!isLive && Date.now() - Date.parse(updatedAt) > RECENT_MS)) return [];
      const asks = activity === 'needs_you' ? signal?.asks : undefined;
      return { id, agent, title, activity, lastActivityAt: updatedAt, asks };
    })
    .sort((a, b) => Date.parse(b.lastActivityAt) - Date.parse(a.lastActivityAt));
}

export type RunningRun = Pick<Run, 'id' | 'kind' | 'agent' | 'title' | 'startedAt'> & {
  stage?: string;
};

/** A session that only holds saves and notes has no step, and nothing runs in it. */
const isAtWork = ({ stageCount, updatedAt }: Run): boolean =>
  stageCount > 0 && Date.now() - Date.parse(updatedAt) < IDLE_AFTER_MS;

/** This workspace's pipelines that are under way, and its sessions that are at work. */
export function runningHere({ journal, id: owner }: Workspace): RunningRun[] {
  const where = { status: 'running', owner, source: null, conversation: null };
  return journal
    .list('run', { where, order: 'newest' })
    .filter((run) => run.kind === 'pipeline' || isAtWork(run))
    .map(({ id, kind, agent, title, name = '', startedAt, currentStage }) => ({
      ...{ id, kind, agent, startedAt },
      title: title || name,
      stage: currentStage,
    }));
}
