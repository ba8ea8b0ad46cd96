// Which run a write goes to when it names none.
import type { Run } from '@/lib/domain/model';
import { OPEN_STATUSES } from '@/lib/domain/run-state';
import { sessionToJoin, type Joiner, type OpenSession } from '@/lib/domain/sessions';
import { isConversation } from '@/lib/domain/turns';
import type { Workspace } from '../../store/workspace/workspace';
import { joinConversation, workingConversation } from './conversation-run';
import { openerKey, startSession, type Opener, type SessionDetails } from './start';

const OPEN_SESSIONS_CONSIDERED = 50;

/** This work tree's open sessions, the most recently active first. Empty conversations are none. */
export function openSessions(workspace: Workspace): OpenSession[] {
  const { journal, actor, treeId } = workspace;
  const where = { status: OPEN_STATUSES, kind: 'session', owner: workspace.id, empty: null };
  const query = { order: 'newest', limit: OPEN_SESSIONS_CONSIDERED } as const;
  // Conversations that were killed stay open, and must not crowd out the other sessions.
  const conversations = journal.list('run', { ...query, where }).filter(isConversation);
  return [
    ...conversations,
    // With a limit, SQLite would read every run in search of these few.
    ...journal
      .list('run', { order: 'newest', where: { conversation: null, ...where } })
      .slice(0, OPEN_SESSIONS_CONSIDERED),
  ]
    .flatMap((run) => {
      const opener = journal.getMeta<Opener>(openerKey(run.id));
      if (run.source || run.review || (opener && opener.treeId !== treeId)) return [];
      return { ...run, isOwn: [run.agent, opener?.actor].includes(actor.name) };
    })
    .sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
}

const typist = ({ agent }: Workspace): Joiner => (agent ? 'agent' : 'person');

/** The pipeline that started the agent behind a tool call. */
function stageRun({ journal, env }: Workspace, joiner: Joiner): Run | undefined {
  return joiner === 'tool' ? journal.get('run', env.WAYPOST_RUN_ID ?? '') : undefined;
}

export function currentSession(workspace: Workspace, joiner = typist(workspace)): Run | undefined {
  const session = sessionToJoin(openSessions(workspace), joiner);
  return session && workspace.journal.get('run', session.id);
}

/** The run that is going on. A conversation that has had nothing to record gets its run now. */
export function joinOpenRun(workspace: Workspace, joiner: Joiner): Run | undefined {
  return (
    stageRun(workspace, joiner) ?? joinConversation(workspace) ?? currentSession(workspace, joiner)
  );
}

/** The same for a caller that only reads, and so must not open a run. */
export function peekOpenRun(workspace: Workspace, joiner: Joiner): Run | undefined {
  const runId = workingConversation(workspace)?.runId;
  return (
    stageRun(workspace, joiner) ??
    (runId ? workspace.journal.get('run', runId) : currentSession(workspace, joiner))
  );
}

/** The run that is going on, or else a new session. */
export function joinSession(
  workspace: Workspace,
  details: SessionDetails = {},
  joiner = typist(workspace),
): Run {
  return workspace.journal.transaction(
    () => joinOpenRun(workspace, joiner) ?? startSession(workspace, details),
  );
}
