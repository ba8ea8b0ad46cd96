import { z } from 'zod';
import { decidersOf, shortcutOf } from '@/lib/domain/approval-rules';
import { isAsk } from '@/lib/domain/asks';
import { WaypostError } from '@/lib/domain/errors';
import type { Approval, Run } from '@/lib/domain/model';
import { onlyMatch, shortId } from '@/lib/domain/references';
import { listRemarks, receiptsFor } from '@/lib/domain/remarks';
import { oneLine } from '@/lib/domain/text';
import { pageUrl } from '@/lib/local/store/workspace/link';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import { wayToAnswer } from '@/lib/local/work/runs/open-asks';
import { owedRemarks } from '@/lib/local/work/runs/remarks';
import { awaitApproval, noteNoAnswer, requestApproval } from '@/lib/local/work/sessions/approvals';
import type { Answer } from '@/lib/local/work/sessions/approvals';
import { closeQuestion, putQuestion } from '@/lib/local/work/sessions/questions';
import { callersRun, tool, type Call, type Tool } from './tool';

/** Some clients give a tool 60 seconds, and saving the files takes a part of them. */
const WAIT_SECONDS = 45;
/** An agent that has not come back for this long has stopped waiting. */
const GIVEN_UP_MS = 60_000;

const HOW = {
  bypass: ', bypassing the browser',
  withoutServer: ', with no server',
  imported: ', before the import',
};

const waitSeconds = z.int().min(0).max(WAIT_SECONDS).default(WAIT_SECONDS);

function whereToDecide({ link }: Workspace, { stream }: Approval): string {
  return link
    ? `at ${pageUrl(link, `runs/${stream}`)}`
    : `in their own terminal, with: waypost approve ${shortId(stream)}`;
}

/** Begins with one word that says how it stands. */
function describe(workspace: Workspace, { approval, filesChanged, problem }: Answer): string {
  const { status, decision } = approval;
  const shortcut = shortcutOf(approval);
  const who = `${decidersOf(approval)}${shortcut ? HOW[shortcut] : ''}`;
  const said = decision?.comment ? `: ${decision.comment}` : '.';
  switch (status) {
    case 'approved':
      return filesChanged
        ? `outdated: the files have changed since ${who} was asked, and their yes covers only those files. Ask again.${decision?.comment ? `\n${who} said${said}` : ''}`
        : `approved by ${who}${said}`;
    case 'changes_requested':
      return `changes_requested by ${who}${said}\nMake the changes, then ask again.`;
    case 'aborted':
      return `aborted by ${who}${said}\nStop this work.`;
    case 'cancelled':
      return 'withdrawn: the run has ended or was deleted. Do not go ahead.';
    case 'open':
      return [
        'waiting: nobody has decided, so do not go ahead.',
        `A person decides ${whereToDecide(workspace, approval)}`,
        `Call await_approval with id "${shortId(approval.id)}", or end your turn and tell them.`,
        ...(problem ? [problem] : []),
      ].join('\n');
  }
}

function describeQuestion(workspace: Workspace, { approval, problem }: Answer): string {
  const said = approval.decision?.comment ? `: ${approval.decision.comment}` : '.';
  const who = decidersOf(approval);
  switch (approval.status) {
    case 'approved':
      return `answered by ${who}${said}`;
    case 'changes_requested':
      return `declined by ${who}${said}\nThey gave no answer, so do not assume one.`;
    case 'aborted':
    case 'cancelled':
      return describe(workspace, { approval, filesChanged: false });
    case 'open': {
      const run = workspace.journal.get('run', approval.stream) as Run;
      const otherwise =
        run.kind === 'pipeline'
          ? 'The question ends with your turn.'
          : 'Or end your turn and tell them.';
      return [
        'waiting: nobody has answered, so do not assume an answer.',
        `For a person to do: ${wayToAnswer(workspace, run, approval)}`,
        `Call await_approval with id "${shortId(approval.id)}". ${otherwise}`,
        ...(problem ? [problem] : []),
      ].join('\n');
    }
  }
}

/** What else reviewers have said that the agent has not had. Messages come by a way of their own. */
function otherRemarks(workspace: Workspace, { id, stream }: Approval, isRead: boolean): string {
  return workspace.journal.transaction(() => {
    const run = workspace.journal.get('run', stream);
    const owed = run ? owedRemarks(workspace, run).filter(({ isMessage }) => !isMessage) : [];
    if (isRead && run?.owner === workspace.id)
      workspace.record(receiptsFor(owed).map((data) => ({ type: 'run.heard', stream, data })));
    return listRemarks(owed.filter((remark) => remark.from !== 'approvalIds' || remark.id !== id));
  });
}

/** `stopWaiting` is for when the client goes away. */
export function approvalTools(): { tools: Tool[]; stopWaiting: () => void } {
  const unanswered = new Map<string, { giveUp: () => void; timer?: NodeJS.Timeout }>();
  const clientGone = new AbortController();

  async function wait(approval: Approval, timeoutMs: number, call: Call): Promise<string> {
    const { workspace } = call;
    const signal = AbortSignal.any([call.signal, clientGone.signal]);
    const giveUp = (): void => noteNoAnswer(workspace, approval.id);
    clearTimeout(unanswered.get(approval.id)?.timer);
    unanswered.set(approval.id, { giveUp });
    const answer = await awaitApproval(workspace, approval, { timeoutMs, signal });
    if (answer.approval.status !== 'open') unanswered.delete(approval.id);
    else if (clientGone.signal.aborted) giveUp();
    else unanswered.set(approval.id, { giveUp, timer: setTimeout(giveUp, GIVEN_UP_MS).unref() });
    // A client that has stopped waiting shows its agent nothing.
    if (approval.kind === 'question') {
      if (!signal.aborted) closeQuestion(workspace, answer.approval);
      return describeQuestion(workspace, answer);
    }
    const remarks = otherRemarks(workspace, approval, !signal.aborted);
    return describe(workspace, answer) + (remarks && `\nReviewers also said:\n${remarks}`);
  }

  const request = tool('request_approval', {
    description:
      'Ask a person to approve the files as they are now, and wait. Only an answer that begins with "approved" is a yes.',
    input: z.object({ question: z.string().min(1), waitSeconds }),
    async run({ question, waitSeconds: seconds }, call) {
      const deadline = performance.now() + seconds * 1000;
      const approval = await requestApproval(call.workspace, callersRun(call.workspace), question);
      return wait(approval, deadline - performance.now(), call);
    },
  });

  const ask = tool('ask', {
    description: 'Ask a person a question, and wait for the answer. It is no approval of files.',
    input: z.object({
      question: z.string().min(1),
      choices: z.array(z.string()).optional().describe('They may also answer in their own words.'),
      waitSeconds,
    }),
    async run({ question, choices, waitSeconds: seconds }, call) {
      const deadline = performance.now() + seconds * 1000;
      const asked = await putQuestion(call.workspace, { question, choices });
      return wait(asked, deadline - performance.now(), call);
    },
  });

  const goOnWaiting = tool('await_approval', {
    description: 'Go on waiting for the answer to request_approval or ask.',
    input: z.object({ id: z.string().min(1), waitSeconds }),
    readOnly: true,
    run({ id, waitSeconds: seconds }, call) {
      const matches = call.workspace.journal.list('approval', { idPrefix: id, limit: 10 });
      const approval = onlyMatch(matches, {
        reference: id,
        noun: 'request',
        listCommand: 'waypost runs list --status paused',
        describe: ({ question = '' }) => oneLine(question, 60),
      });
      if (isAsk(approval) && approval.kind !== 'question') {
        const hint = 'Make the very same call again: that is what waits for the answer.';
        throw new WaypostError('usage', 'This id is that of a held tool call.', hint);
      }
      return wait(approval, seconds * 1000, call);
    },
  });

  return {
    tools: [request, ask, goOnWaiting],
    stopWaiting() {
      clientGone.abort();
      for (const { giveUp } of unanswered.values()) giveUp();
    },
  };
}
