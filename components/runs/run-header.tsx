import {
  Bot,
  Clock,
  Coins,
  Columns2,
  GitBranch,
  GitCommitHorizontal,
  Laptop,
  ListTodo,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { AsTyped } from '@/components/ui/as-typed';
import { ButtonLink } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { PageHeader } from '@/components/ui/page-header';
import { Status } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { shortcutsIn } from '@/lib/domain/approval-rules';
import { whyClientCannot } from '@/lib/domain/clients';
import { gitLinks } from '@/lib/domain/git-host';
import { personOf } from '@/lib/domain/identity';
import { shortId } from '@/lib/domain/references';
import { isOpen } from '@/lib/domain/run-state';
import { agentLabel, titleOf } from '@/lib/domain/run-words';
import { shownState } from '@/lib/domain/shown-state';
import { oneLine } from '@/lib/domain/text';
import { isConversation } from '@/lib/domain/turns';
import { AbortRun, DeleteRun } from './run-actions';
import { RunDuration } from './run-duration';
import type { RunView } from './run-view';
import { OnHost, Shipping } from './shipping';
import { ShortcutBadges } from './shortcut-badges';
import { costText, headingOf, tokensOf } from './wording';

function Fact({
  icon: Icon,
  name,
  children,
}: {
  icon: LucideIcon;
  name: string;
  children: ReactNode;
}): ReactNode {
  return (
    <li className="flex min-w-0 items-center gap-1.5" title={name}>
      <Icon className="size-3.5 shrink-0" />
      <span className="sr-only">{name}: </span>
      <span className="truncate">{children}</span>
    </li>
  );
}

function RunFacts({ run, task, project, approvals, access }: RunView): ReactNode {
  const host = gitLinks(run.remote);
  const cost = costText(run, access.project.prices);
  const tokens = tokensOf(run.usage);
  return (
    <ul className="flex flex-wrap items-center gap-x-4 gap-y-1.5">
      <li className="flex flex-wrap items-center gap-2">
        <Status pill status={shownState(run)} />
        {isConversation(run) && (
          <span>
            Last active <Time at={run.updatedAt} />
          </span>
        )}
        <ShortcutBadges shortcuts={shortcutsIn(approvals)} />
      </li>
      <Fact icon={Bot} name={agentLabel(run)}>
        {run.agent}
        {run.kind === 'session' && (isConversation(run) ? ' conversation' : ' session')}
      </Fact>
      <Fact icon={Laptop} name="Run by">
        {personOf(run)} on {run.machine}
      </Fact>
      {run.branch && (
        <Fact icon={GitBranch} name="Branch">
          <OnHost href={host?.branch(run.branch)}>{run.branch}</OnHost>
        </Fact>
      )}
      {run.commit && (
        <Fact icon={GitCommitHorizontal} name="The commit that it began on">
          Base <OnHost href={host?.commit(run.commit)}>{run.commit.slice(0, 7)}</OnHost>
        </Fact>
      )}
      <Fact icon={Clock} name="Started, and duration">
        <Time at={run.startedAt} /> · <RunDuration run={run} />
      </Fact>
      {/* A conversation's overview has it. */}
      {cost && !run.turnCount && (
        <Fact icon={Coins} name={tokens ? `Cost (tokens: ${tokens})` : 'Cost'}>
          {cost === 'unknown' ? 'Cost unknown' : cost}
        </Fact>
      )}
      {task && (
        <Fact icon={ListTodo} name="Task">
          <Link href={`/${project}/tasks/${task.id}`} className="link">
            {oneLine(task.title, 60)}
          </Link>
        </Fact>
      )}
    </ul>
  );
}

export function RunHeader({ view }: { view: RunView }): ReactNode {
  const { run, project, mayWrite } = view;
  const title = headingOf(run);
  const target = { project, runId: run.id, title: titleOf(run, 60) };
  // An open approval has an Abort of its own.
  const abortable = (isOpen(run) || run.status === 'failed') && run.openApprovalIds.length === 0;
  return (
    <PageHeader
      crumbs={[{ label: 'Runs', href: `/${project}/runs` }, { label: run.name ?? shortId(run.id) }]}
      title={title}
      hasFewActions
      actions={
        <>
          {mayWrite && abortable && (
            <AbortRun {...target} cannotStop={whyClientCannot(run, 'stop')} />
          )}
          <ButtonLink
            variant="ghost"
            size="icon"
            aria-label="Compare with another run"
            title="Compare with another run"
            href={`/${project}/runs?compare=${run.id}`}
          >
            <Columns2 />
          </ButtonLink>
          {mayWrite && <DeleteRun {...target} />}
        </>
      }
      description={
        <>
          <RunFacts {...view} />
          <Shipping project={project} run={run} mayWrite={mayWrite} />
          {!run.turnCount && (title.endsWith('…') || run.title.trim().includes('\n')) && (
            <details className="mt-2">
              <summary>The task in full</summary>
              <AsTyped className="mt-1 max-w-3xl text-ink">{run.title}</AsTyped>
            </details>
          )}
        </>
      }
    />
  );
}
