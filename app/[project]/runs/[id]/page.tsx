import type { Metadata } from 'next';
import { cache, type ReactNode } from 'react';
import { Messages } from '@/components/asks/messages';
import { RunAsks } from '@/components/asks/run-asks';
import { Activity } from '@/components/checkpoints/activity';
import { Conversation } from '@/components/conversations/conversation';
import { StuckNotice } from '@/components/conversations/notices';
import { DecisionArea } from '@/components/runs/decision/decision-area';
import { DecisionPanel, LastDecision, pauseOf } from '@/components/runs/decision/decision-panel';
import { ReviewScope } from '@/components/runs/decision/review-scope';
import { runHref } from '@/components/runs/links';
import { missingRun } from '@/components/runs/missing-run';
import { Results } from '@/components/runs/results';
import { RunHeader } from '@/components/runs/run-header';
import { CollisionNotice, StandstillNotice, UnapprovedNotice } from '@/components/runs/run-notices';
import { RunResult } from '@/components/runs/run-result';
import type { RunView } from '@/components/runs/run-view';
import { StagePanel } from '@/components/runs/stage-panel';
import { Timeline } from '@/components/runs/timeline';
import { timelineRounds } from '@/components/runs/timeline-rounds';
import { timelineRows } from '@/components/runs/timeline-rows';
import { queryOf, type PageProps, type Query } from '@/components/shell/page-props';
import { Page } from '@/components/ui/page-header';
import { withoutAsks } from '@/lib/domain/asks';
import { scopesOf } from '@/lib/domain/review';
import { isFinished } from '@/lib/domain/run-state';
import { titleOf } from '@/lib/domain/run-words';
import { isConversation } from '@/lib/domain/turns';
import { can } from '@/lib/server/features/accounts/permissions';
import { loadConversation, turnShowing } from '@/lib/server/features/queries/conversations';
import { findRuns, loadCollisions, loadRun } from '@/lib/server/features/queries/runs';
import { requireProject } from '@/lib/server/http/auth/page';

type Props = PageProps<{ project: string; id: string }>;

const matchesOf = cache(findRuns);

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const { project: slug, id } = await params;
  const [run, other] = await matchesOf((await requireProject(slug)).project.id, id);
  return { title: run && !other ? titleOf(run, 60) : 'Run' };
}

/** The first of the earlier turns that the address asks for. */
async function turnAsked(
  projectId: string,
  runId: string,
  query: Query,
): Promise<number | undefined> {
  const number = query.turn ?? query.from;
  if (number) return /^[1-9]\d{0,8}$/.test(number) ? Number(number) : undefined;
  const recordId = query.show ?? query.attempt;
  return recordId ? turnShowing(projectId, runId, recordId) : undefined;
}

function Stages({ view, query }: { view: RunView; query: Query }): ReactNode {
  const { attempts, href } = view;
  // With none named, the page follows the run from stage to stage.
  const attempt = attempts.find(({ id }) => id === query.attempt) ?? attempts.at(-1);
  const rows = timelineRows(view, href);
  return (
    <>
      {isFinished(view.run) && <RunResult view={view} shown={attempt} />}
      {rows.length > 0 && (
        <Timeline
          rows={rows}
          rounds={timelineRounds(view, href)}
          selected={attempt?.stage}
          renderedAt={Date.now()}
        />
      )}
      {attempt && <StagePanel view={view} attempt={attempt} asked={query.view} />}
      <div className="grid items-start gap-5 empty:hidden lg:has-[>*+*]:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
        <Activity view={view} linked={query.show} />
        <Results view={view} />
      </div>
    </>
  );
}

export default async function RunPage(props: Props): Promise<ReactNode> {
  const [{ project, id }, query] = await Promise.all([props.params, queryOf(props)]);
  const access = await requireProject(project);
  const matches = await matchesOf(access.project.id, id);
  const [run, other] = matches;
  if (!run || other) return missingRun(access.project, id, matches);

  const projectId = access.project.id;
  const conversation =
    isConversation(run) && run.turnCount
      ? await loadConversation(projectId, run, await turnAsked(projectId, run.id, query))
      : undefined;
  // A review covers the whole run, so it needs every checkpoint.
  const isReviewed = run.openApprovalIds.length > 0;
  const detail = conversation && !isReviewed ? conversation : await loadRun(projectId, run);
  const collisions = await loadCollisions(projectId, detail);
  const href = runHref(project, run.id);
  const view: RunView = { ...detail, access, project, href, mayWrite: can(access, 'write') };
  const approvals = withoutAsks(detail.approvals);
  const open = approvals.filter(({ status }) => status === 'open');
  const panels = open.map((approval) => [
    approval.id,
    <ReviewScope key={approval.id} scopes={scopesOf(view, approval, access.user.id)}>
      <DecisionPanel view={view} approval={approval} />
    </ReviewScope>,
  ]);
  const last = approvals.at(-1);

  return (
    <Page>
      <RunHeader view={view} />
      <UnapprovedNotice view={view} />
      <RunAsks view={view} />
      <DecisionArea
        key={run.id}
        project={project}
        runId={run.id}
        pauses={approvals.map(pauseOf)}
        panels={Object.fromEntries(panels)}
        asked={query.pause}
        lastDecision={last && <LastDecision view={view} approval={last} />}
      >
        <StandstillNotice view={view} />
        <StuckNotice view={view} />
        <CollisionNotice project={project} collisions={collisions} />
      </DecisionArea>
      <Messages view={view} />
      {isConversation(run) ? (
        <Conversation view={view} conversation={conversation} query={query} />
      ) : (
        <Stages view={view} query={query} />
      )}
    </Page>
  );
}
