import clsx from 'clsx';
import { Hand, MessageCircleQuestionMark, ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import { qualifyingVotes, ruleFor, whyNotAnswerer } from '@/lib/domain/approval-rules';
import { askHeadline, whyNotYes } from '@/lib/domain/ask-words';
import { whyClientCannot } from '@/lib/domain/clients';
import { spellOutHidden } from '@/lib/domain/diff/visible';
import type { Approval } from '@/lib/domain/model';
import { listMembers } from '@/lib/server/features/accounts/members';
import { AnswerForm, UnsentAnswer } from './answer-form';
import { AskOutcome } from './ask-outcome';
import { askHref, type AskView } from './ask-view';
import { GuardRule } from './guard-rule';
import { Call } from './held-call';

export function AskIcon({ kind, className }: { kind: string; className?: string }): ReactNode {
  if (kind === 'guard') return <ShieldAlert className={className} />;
  const Icon = kind === 'question' ? MessageCircleQuestionMark : Hand;
  return <Icon className={className} />;
}

interface Props {
  view: AskView;
  ask: Approval;
  /** On its own page, where the buttons stay at the foot of the screen. */
  isAlone?: boolean;
  /** Shown between the ask and its buttons. */
  children?: ReactNode;
}

/** A guarded call, a question or a client's prompt, with all that its answer needs. */
export async function AskCard({ view, ask, isAlone = false, children }: Props): Promise<ReactNode> {
  const { run, access, project } = view;
  const { id, kind, call, question, choices = [], questions } = ask;
  const isOpen = ask.status === 'open';
  const members = isOpen && kind === 'guard' ? await listMembers(access.project.id) : [];
  const rule = ruleFor(access.project.rules, ask);
  const votes = qualifyingVotes(ask, run, rule, (userId) => {
    return members.find((member) => member.id === userId)?.role;
  });
  const stranger = whyNotAnswerer(access.principal, ask, run);
  const hasForm = isOpen && !stranger;
  const asked = kind === 'question' ? [{ question: question ?? '', choices }] : (questions ?? []);

  const body = (
    <>
      {call && <Call call={call} />}
      {!hasForm &&
        asked.map((each, index) => (
          <div key={index} className="whitespace-pre-wrap wrap-anywhere">
            <p className="text-base font-medium">{spellOutHidden(each.question)}</p>
            {isOpen && each.choices.length > 0 && (
              <p className="text-muted">{spellOutHidden(each.choices.join(' · '))}</p>
            )}
          </div>
        ))}
      {isOpen && kind === 'guard' && <GuardRule view={view} ask={ask} members={members} />}
    </>
  );
  return (
    <section
      aria-label={askHeadline(ask, run.agent)}
      className={clsx(
        'min-w-0 overflow-clip rounded-lg border bg-surface shadow-card',
        isOpen && 'border-warning/45',
      )}
    >
      <div className={clsx('flex gap-2 px-4 py-2.5', isOpen ? 'bg-warning-soft' : 'bg-subtle')}>
        <AskIcon
          kind={kind}
          className={clsx('mt-1 size-4 shrink-0', isOpen ? 'text-warning' : 'text-muted')}
        />
        <h2 className="min-w-0 flex-1 text-base font-semibold wrap-anywhere">
          {isAlone ? (
            askHeadline(ask, run.agent)
          ) : (
            <Link href={askHref(project, id)} className="hover:underline">
              {askHeadline(ask, run.agent)}
            </Link>
          )}
        </h2>
        <Time at={ask.at} className="mt-1 text-xs whitespace-nowrap text-muted" />
      </div>
      <div className="flex flex-col gap-3 px-4 py-3 empty:hidden">
        <AskOutcome ask={ask} run={run} />
        {!isOpen && <UnsentAnswer askId={id} />}
        {body}
      </div>
      {hasForm ? (
        <AnswerForm
          {...{ project, isAlone, asked }}
          ask={{ id, kind }}
          obstacle={whyNotYes(access.principal, rule, run, votes)}
          cannotStop={whyClientCannot(run, 'stop')}
        >
          {children}
        </AnswerForm>
      ) : (
        children
      )}
      {isOpen && stranger && <p className="border-t bg-subtle px-4 py-3 text-muted">{stranger}</p>}
    </section>
  );
}
