// Holds a guarded call until a person has answered. Every way out but a yes refuses it.
import type { ClientName } from '@/lib/domain/clients';
import { WaypostError } from '@/lib/domain/errors';
import { verdictOnCall, type CallVerdict, type OwnAsk } from '@/lib/domain/held-calls';
import type { Approval, HeldCall, Run } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { isOpen } from '@/lib/domain/run-state';
import { guardWords } from '@/lib/domain/ask-words';
import { sha256 } from '../../store/journal/blobs';
import { gitBranch } from '../../store/workspace/git';
import type { Workspace } from '../../store/workspace/workspace';
import { putUnderRules } from '../../sync/authority';
import { refresh } from '../../sync/refresh';
import { waitForLock } from '../../system/lock';
import { awaitApproval, noteNoAnswer } from '../../work/sessions/approvals';
import { noteHeard, putAsk } from '../../work/sessions/asks';
import { openConversationRun } from '../../work/sessions/conversation-run';
import { placeOfCall, showsContent } from '../hooks/call-place';
import { refuseForAbort } from '../hooks/hear';
import { hidesCommand } from '../hooks/hidden-commands';
import type { HookEvent, HookReply } from '../hooks/payload';
import { sit, type OnFault } from '../hooks/sitting';
import { ensureTurn } from '../hooks/turns';
import type { ComingCall } from './call';
import { deadlineOf } from './patience';
import { answered, branchMoved, unanswered } from './wording';

/** A server that is restarting is back within this. */
const AWAY_MS = 2000;

interface Holding {
  call: ComingCall;
  event: HookEvent;
  guards: string[];
  installedFor: ClientName;
  isOfStage?: boolean;
  onFault: OnFault;
}

async function heldCall(workspace: Workspace, call: ComingCall): Promise<HeldCall> {
  const { tools, command, files, folder } = call;
  const input = showsContent(workspace, files) ? call.input : undefined;
  const isTooDeep = (command ?? call.input) === undefined;
  const isTooLong = (command ?? input ?? '').length > LIMITS.textChars / 2;
  if (isTooDeep || isTooLong || files.length > LIMITS.namedPaths) {
    const hint = 'Make it in smaller calls.';
    throw new WaypostError('too_large', 'The call is too large to show to a person whole.', hint);
  }
  if (await hidesCommand(workspace, command)) {
    const message =
      'Part of the line looks like a secret and would run, so a person cannot be shown it.';
    throw new WaypostError('invalid', message, 'Pass secrets in environment variables.');
  }
  return {
    tool: tools[0].slice(0, LIMITS.nameChars),
    command,
    input,
    ...placeOfCall(workspace.root, folder, files),
  };
}

async function runOf(workspace: Workspace, { event, onFault }: Holding): Promise<Run> {
  const { client, conversation: id } = event;
  if (workspace.isSpooling)
    throw new WaypostError('failed', `The hook cannot write to ${workspace.home}.`);
  const ofStage = workspace.env.WAYPOST_RUN_ID;
  const run = ofStage
    ? workspace.journal.get('run', ofStage)
    : await sit(workspace, { client, id, onFault }, async (sitting) => {
        if (sitting.run?.status === 'aborted') return sitting.run;
        if (!sitting.turn || !event.subagent) await ensureTurn(sitting, event);
        sitting.flush();
        return openConversationRun(workspace, sitting.conversation);
      });
  if (run) return run;
  throw new WaypostError('conflict', 'Its run was deleted.');
}

/** The reply for a run that can no longer ask, if this is one. */
function ifOver(workspace: Workspace, { id }: Run): HookReply | undefined {
  const run = workspace.journal.get('run', id);
  if (run?.owner === workspace.id && isOpen(run)) return undefined;
  if (run?.status === 'aborted') return refuseForAbort(workspace, run);
  const fate = run ? (isOpen(run) ? 'taken over' : run.status) : 'deleted';
  throw new WaypostError('conflict', `Its run was ${fate}.`);
}

/** The hook's own note of the ask for one exact call. */
class OwnRecord {
  private readonly key: string;

  constructor(
    private readonly workspace: Workspace,
    run: Run,
    { tools, command, input, files, folder }: ComingCall,
    branch: string | undefined,
  ) {
    const identity = [run.id, tools, command, input, files, folder, branch];
    this.key = `guard.ask:${sha256(JSON.stringify(identity))}`;
  }

  get ask(): OwnAsk | undefined {
    return this.workspace.journal.getMeta<OwnAsk>(this.key);
  }

  set ask(ask: OwnAsk | undefined) {
    this.workspace.journal.setMeta(this.key, ask);
  }

  sawOpen(approvalId: string, seenOpenAt: number | undefined): void {
    this.workspace.journal.transaction(() => {
      if (seenOpenAt && this.ask?.approvalId === approvalId) this.ask = { approvalId, seenOpenAt };
    });
  }

  /** Of two hooks that wait with the same call, only one gets the answer. */
  take(guards: string[], seenOpenAt = 0): { verdict: CallVerdict; approval?: Approval } {
    const { workspace } = this;
    const { journal } = workspace;
    return journal.transaction(() => {
      const { ask } = this;
      const seen = ask && { ...ask, seenOpenAt: Math.max(seenOpenAt, ask.seenOpenAt ?? 0) };
      const verdict = verdictOnCall(journal, seen, guards, Date.now());
      const approval = ask && journal.get('approval', ask.approvalId);
      if (approval && (verdict === 'go' || verdict === 'refuse')) {
        this.ask = undefined;
        noteHeard(workspace, approval.id);
      }
      return { verdict, approval };
    });
  }
}

async function untilAnswered(
  workspace: Workspace,
  holding: Holding,
  deadline: number,
): Promise<HookReply> {
  const { call, guards } = holding;
  const asked = { kind: 'guard', guards, call: await heldCall(workspace, call) } as const;
  const { branch } = asked.call;
  const run = await runOf(workspace, holding);
  const own = new OwnRecord(workspace, run, call, branch);
  // A late yes may have come since the last try, and an abort after it.
  let isUpToDate = !own.ask || !(await refresh(workspace));
  let seenOpenAt: number | undefined;
  let problem: string | undefined;
  for (;;) {
    const lock = await waitForLock(workspace.lockPath('guard'));
    let open: Approval;
    try {
      const { verdict, approval } = own.take(guards, seenOpenAt);
      const stop = ifOver(workspace, run);
      if (stop) return stop;
      // The same line, such as a push, does something else on another branch.
      const branchNow = gitBranch(call.folder);
      if (approval && verdict === 'go' && branchNow !== branch)
        return branchMoved(approval, branch, branchNow);
      if (approval && (verdict === 'go' || verdict === 'refuse'))
        return answered(approval, verdict === 'go');
      if (approval && verdict === 'wait') open = approval;
      else {
        putUnderRules(workspace, workspace.journal.get('run', run.id));
        isUpToDate = true;
        open = await putAsk(workspace, run, asked, `At ${guardWords(asked)}`);
        own.ask = { approvalId: open.id, seenOpenAt: Date.now() };
      }
    } finally {
      lock?.release();
    }
    const timeoutMs = deadline - performance.now();
    if (problem || timeoutMs <= 0) {
      own.sawOpen(open.id, seenOpenAt);
      noteNoAnswer(workspace, open.id);
      return unanswered(workspace, open, problem);
    }
    const heard = await awaitApproval(workspace, open, { timeoutMs, awayMs: AWAY_MS });
    problem = heard.problem;
    // Records that were behind bring an old yes as if it had just been given.
    if (!problem && (isUpToDate || heard.approval.status === 'open')) seenOpenAt = Date.now();
  }
}

export function hold(workspace: Workspace, holding: Holding): Promise<HookReply> {
  const { installedFor, isOfStage } = holding;
  const folders = [workspace.root, process.env.CLAUDE_PROJECT_DIR || process.cwd()];
  const deadline = deadlineOf(installedFor, folders, isOfStage);
  // Saving the work so far, or a lock, may take longer than the client waits.
  const tooLate = new Promise<never>((_, reject) => {
    const error = new WaypostError('failed', 'It ran out of time.', 'Make the same call again.');
    const graceMs = Math.min(5000, deadline / 4);
    setTimeout(reject, deadline + graceMs - performance.now(), error).unref();
  });
  return Promise.race([untilAnswered(workspace, holding, deadline), tooLate]);
}
