// What the agent and its person are told of a guarded call.
import { askOutcome, guardWords } from '@/lib/domain/ask-words';
import { LATE_YES_MS } from '@/lib/domain/asks';
import { nameOf } from '@/lib/domain/identity';
import type { Approval } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { pageUrl } from '../../store/workspace/link';
import type { Workspace } from '../../store/workspace/workspace';
import type { HookReply } from '../hooks/payload';

const STAY = 'Do not try to get the same effect in another way.';

/** A yes sets no permission, so the client's own rules and prompts still apply. */
export function answered(ask: Approval, goesAhead: boolean): HookReply {
  const said = [...ask.votes, ...(ask.decision ? [ask.decision] : [])].flatMap(({ by, comment }) =>
    comment ? ` ${nameOf(by)} wrote: ${comment}` : [],
  );
  const news = `Waypost held this call at ${guardWords(ask)}. ${askOutcome(ask)}.${[...new Set(said)].join('')}`;
  if (goesAhead) return { message: news, context: said.length > 0 ? news : undefined };
  return { message: news, refusal: `${news}\nThe call did not run. ${STAY}`, isOfCall: true };
}

export function branchMoved(ask: Approval, from?: string, to?: string): HookReply {
  const on = (branch?: string): string => (branch ? `the branch ${branch}` : 'no branch');
  const news = `Waypost held this call at ${guardWords(ask)}, and it did not run. It was allowed on ${on(from)}, but its folder is now on ${on(to)}.`;
  return {
    message: news,
    isOfCall: true,
    refusal: `${news}\nCheck which branch you mean, then make the call again: it needs a new yes. ${STAY}`,
  };
}

export function unanswered({ link }: Workspace, ask: Approval, problem?: string): HookReply {
  const why = problem ? `The server cannot be heard: ${problem}` : 'Nobody has answered yet.';
  const where = link
    ? `at ${pageUrl(link, `approvals/${ask.id}`)}`
    : `in a terminal of their own, with: waypost approve ${shortId(ask.stream)} --id ${shortId(ask.id)}`;
  const news = `Waypost held this call at ${guardWords(ask)}, and it did not run. ${why}`;
  return {
    message: `${news} A person can answer ${where}`,
    isOfCall: true,
    refusal: [
      news,
      `The request stays open, and a person can answer it ${where}`,
      `To go on waiting, make exactly the same call again: a yes covers it once, for ${LATE_YES_MS / 60_000} minutes. ${STAY}`,
    ].join('\n'),
  };
}
