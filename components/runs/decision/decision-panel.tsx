import { CirclePause, Radio, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { AsTyped } from '@/components/ui/as-typed';
import { Code } from '@/components/ui/code';
import { PageMarkdown } from '@/components/ui/page-markdown';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { ruleFor, shortcutOf, whyNotApprover } from '@/lib/domain/approval-rules';
import { aboutFiles } from '@/lib/domain/asks';
import { waysBackFromPause } from '@/lib/domain/going-back';
import { nameOf } from '@/lib/domain/identity';
import type { Approval } from '@/lib/domain/model';
import { hasWorker, isListening } from '@/lib/domain/presence';
import { shortId } from '@/lib/domain/references';
import { currentGates, tallyOf } from '@/lib/domain/review';
import { askOf } from '@/lib/domain/run-words';
import { oneLine } from '@/lib/domain/text';
import { isTurn } from '@/lib/domain/turns';
import { listMembers } from '@/lib/server/features/accounts/members';
import { ArtifactList } from '../artifacts/artifact-list';
import { BudgetPanel } from '../budget/budget-panel';
import { ReviewConcerns } from '../concerns/review-concerns';
import { DocumentCard } from '../documents/document-card';
import { reviewedArtifacts } from '../documents/reviewed';
import { GateList } from '../gate-list';
import { GateSummary } from '../gate-summary';
import type { RunView } from '../run-view';
import { outcomeOf } from '../wording';
import { DecisionFrame } from './decision-frame';
import { Answered } from './answered';
import { WhileOpen } from './decision-area';
import { DecisionForm } from './decision-form';
import type { Pause } from './pause';
import { FlaggedDiff } from './flagged-diff';
import { StageStrip } from './stage-strip';
import { Votes } from './votes';

interface Props {
  view: RunView;
  approval: Approval;
}

function Listener({ view: { run } }: Pick<Props, 'view'>): ReactNode {
  if (run.kind === 'session') return null;
  const [Icon, text] =
    isListening(run) || hasWorker(run)
      ? [Radio, isListening(run) ? 'The runner is waiting' : 'A worker is listening']
      : [
          Unplug,
          <>
            No runner is listening. Your answer takes effect on{' '}
            <Code>waypost resume {shortId(run.id)}</Code>
          </>,
        ];
  return (
    <p className="flex items-center gap-1.5 text-xs">
      <Icon className="size-3.5 shrink-0 text-warning" />
      <span>{text}</span>
    </p>
  );
}

/** The question, what the agent says it did, and the feedback that it was answering. */
function Asked({ view, approval }: Props): ReactNode {
  const { run, checkpoints, attempts, approvals } = view;
  const checkpoint = checkpoints.find(({ id }) => id === approval.checkpointId);
  const attempt = attempts.find(({ id }) => id === checkpoint?.attemptId);
  const before = approvals.findLast(
    ({ seq, stage }) => seq < approval.seq && stage === approval.stage,
  );
  // A later stage's reviewer may have sent the work back past this one.
  const sentBack = approvals.findLast(
    ({ seq, decision }) => seq < approval.seq && seq > (before?.seq ?? 0) && decision?.backTo,
  );
  const feedback = (before?.status === 'changes_requested' ? before : sentBack)?.decision;
  // A pause after a command is about the agent's work before it.
  const lastPause = aboutFiles(approvals).findLast(({ seq }) => seq < approval.seq)?.seq ?? 0;
  const agents = attempts.findLast(
    ({ seq, provider }) => provider && seq > lastPause && seq < approval.seq,
  );
  const question = approval.question !== askOf(approval) && approval.question;
  // A model's output is its account of the work. A command's output is only its log.
  const account = attempt?.summary ?? (attempt?.provider ? attempt : agents)?.output;
  const saved = checkpoint?.kind === 'stage' ? undefined : checkpoint?.message;
  const said = account || (saved !== approval.question && saved !== run.title && saved);
  const movedOn = checkpoint?.snapshot && checkpoint.snapshot.tree !== run.lastSnapshot?.tree;
  const next =
    run.plan?.stages[run.plan.stages.findIndex(({ name }) => name === approval.stage) + 1];

  return (
    <div className="flex flex-col gap-2 px-4 py-3">
      {movedOn && (
        <Notice tone="warning">
          The files have changed since this was asked. You decide on them as they were then.
        </Notice>
      )}
      {question && <AsTyped className="text-base">{question}</AsTyped>}
      {feedback && (
        <AsTyped
          className="border-l-2 border-line-strong pl-3"
          lead={<span className="text-muted">{nameOf(feedback.by)} asked for changes: </span>}
        >
          {feedback.comment ?? ''}
        </AsTyped>
      )}
      {said && (
        <div tabIndex={0} className="max-h-52 overflow-y-auto">
          {account ? (
            <PageMarkdown>{said}</PageMarkdown>
          ) : (
            <AsTyped className="text-base">{said}</AsTyped>
          )}
        </div>
      )}
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-1">
        <p className="text-muted">
          {run.plan && approval.stage
            ? `Once approved, the run ${next ? `goes on to “${next.name}”` : 'completes'}.`
            : run.review
              ? 'Once approved, these changes pass the check at the merge.'
              : `${run.agent} waits for your answer before it goes on.`}
          {approval.timedOutAt &&
            ' There was no answer in time, so it stays paused: neither approved nor refused.'}
        </p>
        <StageStrip view={view} around={approval.stage} />
      </div>
    </div>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="border-t pb-1">
      <h3 className="px-4 pt-3 pb-1 font-semibold">{title}</h3>
      {children}
    </div>
  );
}

export function pauseOf(approval: Approval): Pause {
  const { id, stage, decision } = approval;
  return {
    id,
    name: stage ? `“${stage}”` : 'this request',
    ask: askOf(approval),
    outcome: outcomeOf(approval),
    editIds: approval.edits?.map(({ artifactId }) => artifactId),
    comment: decision?.comment && oneLine(decision.comment, 500),
  };
}

/** Everything that a decision needs. The buttons stay in view while the rest scrolls. */
export async function DecisionPanel({ view, approval }: Props): Promise<ReactNode> {
  const { run, access, project, mayWrite } = view;
  const rule = ruleFor(access.project.rules, approval);
  const members = approval.votes.length > 0 ? await listMembers(access.project.id) : [];
  const roles = new Map(members.map(({ id, role }) => [id, role]));
  const tally = tallyOf(approval, run, rule, (userId) => roles.get(userId));
  const voted = tally.counted.some(({ userId }) => userId === access.user.id);
  const obstacle =
    whyNotApprover(access.principal, rule, run) ??
    (voted && tally.counted.length < rule.required
      ? 'You have approved. Someone else must too.'
      : undefined);
  if (approval.kind === 'budget') {
    const votes = <Votes {...tally} required={rule.required} />;
    return (
      <BudgetPanel {...{ view, approval, obstacle, votes }} listener={<Listener view={view} />} />
    );
  }
  const gates = currentGates(view.gates);
  const { documents, others: artifacts } = reviewedArtifacts(view, approval);
  const edits = (approval.edits ?? []).map(({ artifactId, by, path, userId }) => ({
    artifactId,
    words: `${nameOf(by)} edited ${path}`,
    isMine: userId === access.user.id,
  }));

  return (
    <DecisionFrame
      icon={CirclePause}
      title={askOf(approval)}
      askedAt={approval.at}
      listener={<Listener view={view} />}
    >
      <ReviewConcerns view={view} approval={approval} />
      <Asked view={view} approval={approval} />
      {documents.length > 0 && (
        <Part title="Documents">
          <div className="flex flex-col gap-3 px-4 pt-1 pb-2">
            {documents.map((document) => (
              <DocumentCard
                key={document.artifact.path}
                {...document}
                checkpointId={approval.checkpointId}
                votes={tally.counted.length}
              />
            ))}
          </div>
        </Part>
      )}
      <FlaggedDiff view={view} approval={approval} documents={documents} />
      {gates.length > 0 && (
        <Part title="Gates">
          <GateList gates={gates} run={run} />
        </Part>
      )}
      {artifacts.length > 0 && (
        <Part title="Artifacts">
          <ArtifactList inline artifacts={artifacts} project={project} />
        </Part>
      )}
      <div className="sticky bottom-0 z-20 border-t bg-subtle px-4 py-3">
        <div className="mb-2 flex flex-wrap items-center gap-x-5 gap-y-1 text-xs">
          <p className="font-semibold wrap-anywhere">Your answer on {pauseOf(approval).name}</p>
          <GateSummary gates={gates} run={run} />
          <WhileOpen>
            <Votes {...tally} required={rule.required} edits={approval.edits} />
          </WhileOpen>
        </div>
        {mayWrite ? (
          <DecisionForm ways={waysBackFromPause(run, approval)} obstacle={obstacle} edits={edits} />
        ) : (
          <div className="flex flex-col gap-2">
            <Answered />
            <p className="text-muted">{obstacle} Ask an admin for the member role.</p>
          </div>
        )}
      </div>
    </DecisionFrame>
  );
}

/** Whether the run has since come to something that matters more. */
function isOvertaken({ view: { run, attempts }, approval }: Props): boolean {
  if (run.status === 'aborted') return approval.status !== 'aborted';
  if (run.status === 'failed' || run.stalled || run.retry) return true;
  if (run.pauseReason === 'interrupted' || run.status === 'completed') return true;
  return attempts.some((attempt) => isTurn(attempt) && attempt.seq > approval.seq);
}

/** The newest decision, so that everyone who had the page open sees the same result. */
export function LastDecision({ view, approval }: Props): ReactNode {
  const { decision, status } = approval;
  if (!decision || isOvertaken({ view, approval })) return null;
  const tone = shortcutOf(approval) ? 'warning' : status === 'approved' ? 'success' : 'neutral';
  const when = (
    <span className="text-xs text-muted">
      <Time at={decision.at} />
    </span>
  );
  return (
    <Notice role="status" tone={tone} title={outcomeOf(approval)} action={when}>
      {decision.comment && <AsTyped>{decision.comment}</AsTyped>}
    </Notice>
  );
}
