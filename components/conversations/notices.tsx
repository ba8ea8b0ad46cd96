import type { ReactNode } from 'react';
import type { RunView } from '@/components/runs/run-view';
import { Code } from '@/components/ui/code';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { whyClientCannot } from '@/lib/domain/clients';
import { personOf, presentDriver } from '@/lib/domain/identity';
import { whereToAnswer } from '@/lib/domain/run-words';
import { shownState } from '@/lib/domain/shown-state';
import { askWords } from '@/lib/domain/turn-story';
import { isTurn } from '@/lib/domain/turns';
import { can } from '@/lib/server/features/accounts/permissions';

/** Why the agent stands still, if it should not. */
export function StuckNotice({ view: { run, approvals, access } }: { view: RunView }): ReactNode {
  const state = shownState(run);
  if (state === 'needs_you' && run.signal?.activity === 'needs_you') {
    if (approvals.some(({ kind, status }) => kind === 'prompt' && status === 'open')) return null;
    const { asks, at } = run.signal;
    return (
      <Notice tone="warning" role="status" title={asks ? askWords(asks) : 'Waits for an answer'}>
        It asked {personOf(run)} <Time at={at} />. {whereToAnswer(run)}.{' '}
        {whyClientCannot(run, 'prompts') ??
          (presentDriver(run) === access.user.id && (
            <>
              With <Code>waypost prompts on</Code> there, you can answer most prompts here too.
            </>
          ))}
      </Notice>
    );
  }
  if (state !== 'lost') return null;
  return (
    <Notice tone="warning" role="status" title="The agent was lost">
      Last heard from {run.machine} <Time at={run.lastSeenAt ?? run.updatedAt} />. It was killed, or
      its machine is asleep or offline. Every save below can be restored, and a new prompt carries
      the conversation on.
    </Notice>
  );
}

/** What this page would show if the project chose to share it. */
export function WordsNotice({ view }: { view: RunView }): ReactNode {
  const { access, attempts, project } = view;
  const { sharePrompts, shareCommands } = access.project;
  const turns = attempts.filter(isTurn);
  const lacksCommands =
    !shareCommands &&
    turns.some(({ calls = [] }) => calls.some(({ kind, detail }) => kind === 'shell' && !detail));
  if (sharePrompts && !lacksCommands) {
    const isWordless = turns.length > 0 && !turns.some(({ input, output }) => input ?? output);
    return (
      isWordless && (
        <Notice>
          These turns have no words, since their machine was not sharing any at the time. Later
          turns will.
        </Notice>
      )
    );
  }
  const missing = sharePrompts
    ? 'command lines and their output'
    : `prompts${lacksCommands ? ', answers and command lines' : ' and answers'}`;
  return (
    <Notice>
      This project does not keep {missing}.{' '}
      {can(access, 'admin') ? (
        <Link href={`/${project}/settings`} className="link">
          Turn them on in Settings
        </Link>
      ) : (
        'An admin can turn them on in Settings'
      )}
      , for later turns.
    </Notice>
  );
}
