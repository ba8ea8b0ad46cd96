import { ArrowRightLeft, Lightbulb, MessageCircleQuestionMark } from 'lucide-react';
import type { ReactNode } from 'react';
import { AskIcon } from '@/components/asks/ask-card';
import { askHref } from '@/components/asks/ask-view';
import { LessonDecision } from '@/components/handoffs/lesson-decision';
import { runHref } from '@/components/runs/links';
import { DismissRuns } from '@/components/runs/run-actions';
import { ShortcutBadges } from '@/components/runs/shortcut-badges';
import { Badge } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { Status } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { hasRole, ruleFor, whyNotApprover } from '@/lib/domain/approval-rules';
import { askHeadline, askText } from '@/lib/domain/ask-words';
import { isAsk } from '@/lib/domain/asks';
import { nameOf, personOf } from '@/lib/domain/identity';
import { openQuestions, whyStopped } from '@/lib/domain/inbox';
import type { Role } from '@/lib/domain/model';
import { hasWorker, isListening } from '@/lib/domain/presence';
import { askOf, titleOf, whereToAnswer } from '@/lib/domain/run-words';
import { oneLine, plural } from '@/lib/domain/text';
import { askWords } from '@/lib/domain/turn-story';
import type { Project } from '@/lib/server/features/accounts/projects';
import type { InboxItem } from '@/lib/server/features/queries/inbox';

export type InboxEntry = InboxItem & { project: Project; role: Role };

interface Parts {
  status: ReactNode;
  title: ReactNode;
  href?: string;
  details: (string | false | undefined)[];
  /** Badges and buttons. */
  aside?: ReactNode;
}

function Kind({ icon: Icon, children }: { icon: typeof Lightbulb; children: string }): ReactNode {
  return (
    <span className="inline-flex items-center gap-1.5">
      <Icon className="size-3.5 text-accent" /> {children}
    </span>
  );
}

const ASKS: Record<string, string> = {
  guard: 'Guarded call',
  question: 'Question',
  prompt: 'Prompt',
};

function approvalParts(
  { approval, run, votes, project, role }: InboxEntry & { kind: 'approval' },
  userId: string,
): Parts {
  const rule = ruleFor(project.rules, approval);
  const voted = votes.some((vote) => vote.userId === userId);
  const listening = isListening(run) ? 'Runner waiting' : hasWorker(run) && 'Worker listening';
  const tally =
    rule.required > 1 &&
    `${votes.length} of ${rule.required} approvals${voted ? ', yours included' : ''}`;
  const notYours = role !== 'viewer' && whyNotApprover({ userId, role }, rule, run) && (
    <Badge>Not yours to approve</Badge>
  );
  if (isAsk(approval)) {
    const text = oneLine(askText(approval), 200);
    return {
      status: (
        <span className="inline-flex items-center gap-1.5">
          <AskIcon kind={approval.kind} className="size-3.5 text-warning" /> {ASKS[approval.kind]}
        </span>
      ),
      title: approval.call ? <span className="font-mono">{text}</span> : text,
      href: askHref(project.slug, approval.id),
      details: [askHeadline(approval, run.agent), titleOf(run, 60), personOf(run), tally],
      aside: (
        <>
          {notYours}
          {approval.timedOutAt && <Badge tone="warning">No answer in time</Badge>}
        </>
      ),
    };
  }
  return {
    status: <Status status={approval.timedOutAt ? 'no_answer' : 'needs_approval'} />,
    title: titleOf(run),
    href: runHref(project.slug, run.id),
    details: [askOf(approval), run.agent, personOf(run), tally],
    aside: (
      <>
        {notYours}
        {run.kind === 'pipeline' && (
          <Badge tone={listening ? 'accent' : 'neutral'}>
            {listening || 'Runner not listening'}
          </Badge>
        )}
      </>
    ),
  };
}

function partsOf(entry: InboxEntry, userId: string): Parts {
  const { slug } = entry.project;
  const mayWrite = hasRole(entry.role, 'member');
  switch (entry.kind) {
    case 'approval':
      return approvalParts(entry, userId);
    case 'asking': {
      const { run } = entry;
      return {
        status: <Status status="needs_you" />,
        title: titleOf(run),
        href: runHref(slug, run.id),
        details: [
          whereToAnswer(run),
          run.signal?.asks && askWords(run.signal.asks, 160),
          run.branch,
        ],
      };
    }
    case 'failed':
    case 'disconnected': {
      const { run, kind } = entry;
      return {
        status: <Status status={run.status === 'paused' ? 'paused' : kind} />,
        title: titleOf(run),
        href: runHref(slug, run.id),
        details: [whyStopped(run, kind), run.agent, personOf(run)],
        aside: mayWrite && (
          <DismissRuns project={slug} runIds={[run.id]} label={`Dismiss ${titleOf(run, 60)}`}>
            Dismiss
          </DismissRuns>
        ),
      };
    }
    case 'handoff': {
      const { id, title, by, goal } = entry.handoff;
      const open = openQuestions(entry.handoff);
      return {
        status:
          open.length > 0 ? (
            <Kind icon={MessageCircleQuestionMark}>Question</Kind>
          ) : (
            <Kind icon={ArrowRightLeft}>Handoff</Kind>
          ),
        title: oneLine(title, 140) || 'Handoff',
        href: `/${slug}/handoffs/${id}`,
        details: [oneLine(open[0] ?? goal ?? '', 160), nameOf(by)],
        aside: (
          <Badge>{open.length > 0 ? plural(open.length, 'open question') : 'Not picked up'}</Badge>
        ),
      };
    }
    case 'lesson': {
      const { lesson } = entry;
      return {
        status: <Kind icon={Lightbulb}>Lesson</Kind>,
        title: oneLine(lesson.headline),
        details: [
          lesson.why && `Why: ${oneLine(lesson.why)}`,
          lesson.applyWhere && `Applies to: ${oneLine(lesson.applyWhere)}`,
          nameOf(lesson.by),
        ],
        aside: mayWrite && <LessonDecision project={slug} lesson={lesson} />,
      };
    }
  }
}

interface InboxRowProps {
  entry: InboxEntry;
  userId: string;
  showProject: boolean;
}

export function InboxRow({ entry, userId, showProject }: InboxRowProps): ReactNode {
  const { status, title, href, details, aside } = partsOf(entry, userId);
  const line = [showProject && entry.project.name, ...details].filter(Boolean).join(' · ');
  return (
    <li className="relative grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1 px-4 py-2.5 hover:bg-subtle lg:grid-cols-[8rem_minmax(0,1fr)_auto_3.5rem]">
      <span className="flex max-lg:text-xs">{status}</span>
      <div className="min-w-0 wrap-anywhere max-lg:order-2 max-lg:col-span-2">
        {href ? (
          <Link href={href} className="row-link line-clamp-2 font-medium">
            {title}
          </Link>
        ) : (
          <p className="font-medium">{title}</p>
        )}
        {/* A lesson is decided right here, so none of it is cut. */}
        <p className={`text-xs text-muted ${href ? 'line-clamp-2' : ''}`}>{line}</p>
      </div>
      <div className="flex flex-wrap items-center gap-2 max-lg:order-3 max-lg:col-span-2 max-lg:empty:hidden [&_:is(button,label)]:relative">
        <ShortcutBadges shortcuts={entry.shortcuts} />
        {aside}
      </div>
      <Time at={entry.since} className="text-right text-xs whitespace-nowrap text-muted" />
    </li>
  );
}
