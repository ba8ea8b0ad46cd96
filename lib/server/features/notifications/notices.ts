// What people are told about an event, whichever way it then travels.
import { decidersOf, isReview, shortcutOf } from '@/lib/domain/approval-rules';
import { askHeadline, askOutcome, askText, guardWords } from '@/lib/domain/ask-words';
import { isAsk } from '@/lib/domain/asks';
import { formatDuration } from '@/lib/domain/format';
import { creditOf, nameOf } from '@/lib/domain/identity';
import type { Approval, Choice, LedgerReader, Run, WaypostEvent } from '@/lib/domain/model';
import { oneLine } from '@/lib/domain/text';
import type { Topic } from './topics';

export interface Notice {
  topic: Topic | 'test';
  /** The run, handoff or lesson. */
  stream?: string;
  /** One sentence. */
  summary: string;
  /** The title of the run, handoff or lesson. */
  title: string;
  /** A command, question, comment or error. */
  detail?: string;
  /** Of the page to open, under the project's own. */
  path: string;
  /** The approval that waits for an answer. Those who can give one get this on their devices. */
  approvalId?: string;
  /** It goes to no Slack or webhook. */
  isPersonal?: boolean;
  /** For programs: more fields of a webhook's `data`. */
  fields?: Record<string, unknown>;
}

const DID: Record<Choice, string> = {
  approve: 'approved',
  request_changes: 'requested changes to',
  abort: 'aborted the run at',
};

const title = (text: string): string => oneLine(text, 200);
const detail = (text?: string): string | undefined => (text ? oneLine(text, 500) : undefined);
const label = (text: string): string => oneLine(text, 80);
const sender = (event: WaypostEvent): string => oneLine(nameOf(creditOf(event)), 160);
const pause = ({ kind, stage }: Approval): string =>
  kind === 'budget' ? 'more budget' : stage ? `stage ${label(stage)}` : 'a checkpoint';

function about(run: Run, approval?: Approval): Omit<Notice, 'topic' | 'summary'> {
  const { id, agent, person, account, branch } = run;
  const ask = approval && isAsk(approval) ? approval : undefined;
  return {
    stream: id,
    title: title(run.title),
    path: ask ? `/approvals/${ask.id}` : `/runs/${id}`,
    isPersonal: ask?.kind === 'prompt' || undefined,
    fields: {
      run: { id, agent, person, account, branch },
      approval: approval && {
        id: approval.id,
        kind: approval.kind,
        guards: approval.guards,
        // A receiver that acts on a stage's approval must not take an ask's yes for one.
        stage: ask ? undefined : approval.stage,
        status: approval.status,
        decidedBy: approval.decision?.by.name,
        decidedByAccount: approval.decision?.by.account,
        bypass: approval.decision && Boolean(approval.decision.bypass),
        reviewed: approval.decision && isReview(approval),
      },
    },
  };
}

/** An `--interactive` pause is a question for the person at that terminal, not for the team. */
function teamApproval(ledger: LedgerReader, id: string): [Run, Approval] | undefined {
  const approval = ledger.get('approval', id);
  const run = approval && ledger.get('run', approval.stream);
  return run && !run.source && approval.kind !== 'interactive' ? [run, approval] : undefined;
}

function waiting(run: Run, approval: Approval): Omit<Notice, 'topic'> {
  const agent = label(run.agent);
  const [summary, asked] = isAsk(approval)
    ? [oneLine(askHeadline(approval, agent), 300), askText(approval)]
    : [`${agent} waits for approval of ${pause(approval)}`, approval.question];
  return { ...about(run, approval), approvalId: approval.id, summary, detail: detail(asked) };
}

function decided(approval: Approval, choice: Choice): string {
  if (isAsk(approval)) return oneLine(`${askOutcome(approval)}: ${askText(approval)}`, 300);
  const who = oneLine(decidersOf(approval), 300);
  if (approval.kind === 'budget' && choice !== 'approve')
    return `${who} stopped the run at its budget`;
  switch (shortcutOf(approval)) {
    case 'bypass':
      return `${who} bypassed the approval of ${pause(approval)}`;
    case 'withoutServer':
      return `${who} approved ${pause(approval)} with no server, which is not a review`;
    case 'imported':
      return `${who} approved ${pause(approval)} before the import, which is not a review here`;
    case undefined:
      return `${who} ${DID[choice]} ${pause(approval)}`;
  }
}

export function reminderNotice(
  run: Run,
  approval: Approval,
  waitedMs: number,
  votes: { qualifying: number; required: number },
): Notice {
  const count = votes.required > 1 ? ` (${votes.qualifying} of ${votes.required} approvals)` : '';
  const waited = formatDuration(Math.floor(waitedMs / 60_000) * 60_000);
  const what = approval.guards ? `a call held by ${label(guardWords(approval))}` : pause(approval);
  return {
    ...waiting(run, approval),
    topic: 'approval.reminder',
    summary: `${label(run.agent)} has waited ${waited} for approval of ${what}${count}`,
  };
}

/**
 * `ledger` holds the state after the whole batch, so that a pause or a failure which an offline
 * laptop has already got past alarms nobody. Imported history tells nobody anything.
 */
export function noticeFor(event: WaypostEvent, ledger: LedgerReader): Notice | undefined {
  switch (event.type) {
    case 'approval.requested': {
      const [run, approval] = teamApproval(ledger, event.id) ?? [];
      if (!run || approval?.status !== 'open') return undefined;
      // After a restore an ask comes again without its answer, and its agent is long past it.
      if (event.resent && isAsk(approval)) return undefined;
      return { ...waiting(run, approval), topic: event.type };
    }
    case 'approval.decided': {
      const [run, approval] = teamApproval(ledger, event.data.approvalId) ?? [];
      if (!run || !approval) return undefined;
      const summary = decided(approval, event.data.choice);
      const topic = event.type;
      return { ...about(run, approval), topic, summary, detail: detail(event.data.comment) };
    }
    case 'run.finished': {
      const { status, error } = event.data;
      const run = ledger.get('run', event.stream);
      if (!run || run.source || run.status !== status) return undefined;
      // Every conversation with an agent is a session, and each of them ends.
      if (status === 'completed' && run.kind === 'session') return undefined;
      const summary = `A run of ${label(run.agent)} ${status}`;
      return { ...about(run), topic: `run.${status}`, summary, detail: detail(error) };
    }
    case 'handoff.written': {
      const { data, stream } = event;
      if (data.source || data.automatic) return undefined;
      return {
        topic: event.type,
        stream,
        summary: `${sender(event)} wrote a handoff`,
        title: title(data.title),
        detail: detail(data.goal),
        path: `/handoffs/${stream}`,
        fields: { handoff: { id: stream, branch: data.branch, questions: data.questions.length } },
      };
    }
    case 'lesson.proposed': {
      const { data, stream } = event;
      if (data.source || ledger.get('lesson', stream)?.status !== 'proposed') return undefined;
      return {
        topic: event.type,
        stream,
        summary: `${sender(event)} proposed a lesson`,
        title: title(data.headline),
        detail: detail(data.why),
        path: '/inbox',
        fields: { lesson: { id: stream, category: data.category } },
      };
    }
    default:
      return undefined;
  }
}
