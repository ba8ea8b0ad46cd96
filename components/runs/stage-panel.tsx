import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AgentWork } from '@/components/conversations/agent-work';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code';
import { CopyLink } from '@/components/ui/copy-button';
import { Facts } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Status, StatusIcon, statusWord } from '@/components/ui/status';
import { Tabs } from '@/components/ui/tabs';
import { Time } from '@/components/ui/time';
import { formatDuration } from '@/lib/domain/format';
import type { Attempt } from '@/lib/domain/model';
import { stageRange } from '@/lib/domain/review';
import { isLiveNow } from '@/lib/domain/shown-state';
import { stageOutcome } from '@/lib/domain/stage-outcome';
import { oneLine, plainText } from '@/lib/domain/text';
import { RangeDiff } from './decision/review-diff';
import { GateList } from './gate-list';
import { attemptHref, type AttemptView } from './links';
import { LogViewer } from './log/log-viewer';
import type { RunView } from './run-view';
import { causeOf, roundOf } from './timeline-rounds';
import { costText, tokensOf } from './wording';

const VIEWS: Record<AttemptView, string> = {
  work: 'Work',
  log: 'Log',
  input: 'Input',
  output: 'Output',
  changes: 'Changes',
};

const REASONS = {
  first: undefined,
  retry: 'A retry',
  feedback: 'Changes were requested',
  rerun: 'Run again',
};

function whyOf({ run, attempts }: RunView, attempt: Attempt): string | undefined {
  const round = roundOf(run, attempt);
  const first = round && attempts.find(({ seq, stage }) => seq > round.seq && stage === round.to);
  return round && first === attempt ? causeOf(run, round) : REASONS[attempt.reason ?? 'first'];
}

const Nothing = ({ children }: { children: string }): ReactNode => (
  <p className="px-4 py-8 text-center text-muted">{children}</p>
);

/** Whether one of the agents' clients made the attempt, and told more than a log. */
const hasWork = ({ calls, provider, output }: Attempt): boolean =>
  calls !== undefined || (provider !== undefined && provider !== 'command' && !!output);

function Work({ view, attempt }: { view: RunView; attempt: Attempt }): ReactNode {
  const { prices, shareCommands } = view.access.project;
  const isLive = attempt.status === 'running' && isLiveNow(view.run);
  const lacksCommands = attempt.calls?.some(({ kind, detail }) => kind === 'shell' && !detail);
  return (
    <div className="flex flex-col gap-3 p-4">
      <AgentWork attempt={attempt} prices={prices} isLive={isLive} areSubagentsLive={isLive} />
      {lacksCommands && !shareCommands && (
        <p className="text-xs text-muted">
          This project does not keep the command lines and output of tool calls.
        </p>
      )}
    </div>
  );
}

function Body({
  view,
  attempt,
  shown,
}: {
  view: RunView;
  attempt: Attempt;
  shown: AttemptView;
}): ReactNode {
  const { run, project, href, checkpoints } = view;
  if (shown === 'work') return <Work view={view} attempt={attempt} />;
  if (shown === 'log') {
    return (
      <LogViewer
        key={attempt.id}
        project={project}
        runId={run.id}
        attemptId={attempt.id}
        stage={attempt.stage}
        running={attempt.status === 'running'}
        href={attemptHref(href, attempt.id, 'log')}
      />
    );
  }
  if (shown === 'changes') {
    const range = stageRange(checkpoints, attempt);
    if (!range) return <Nothing>This attempt has no snapshot of the files.</Nothing>;
    return (
      <div className="p-4">
        <RangeDiff project={project} runId={run.id} range={range} />
      </div>
    );
  }
  const text = attempt[shown];
  if (!text) return <Nothing>{`This attempt recorded no ${shown}.`}</Nothing>;
  return <CodeBlock className="m-4">{plainText(text)}</CodeBlock>;
}

function AttemptPicker({
  view: { attempts, href },
  attempt,
}: {
  view: RunView;
  attempt: Attempt;
}): ReactNode {
  const tries = attempts.filter(({ stage }) => stage === attempt.stage);
  if (tries.length < 2) return null;
  return (
    <nav aria-label="Attempts" className="segments">
      {tries.map(({ id, number, status }) => (
        <Link
          key={id}
          href={attemptHref(href, id)}
          scroll={false}
          aria-current={id === attempt.id || undefined}
          title={statusWord(status)}
          className={clsx('segment', id === attempt.id && 'segment-current')}
        >
          <StatusIcon status={status} /> Attempt {number}
        </Link>
      ))}
    </nav>
  );
}

interface StagePanelProps {
  view: RunView;
  attempt: Attempt;
  /** From the address. */
  asked: string | undefined;
}

export function StagePanel({ view, attempt, asked }: StagePanelProps): ReactNode {
  const { usage, provider, durationMs } = attempt;
  const range = stageRange(view.checkpoints, attempt);
  const has: Record<AttemptView, unknown> = {
    work: hasWork(attempt),
    log: true,
    input: attempt.input,
    output: attempt.output,
    changes: range,
  };
  const names = (Object.keys(VIEWS) as AttemptView[]).filter(
    (name) => has[name] || (name === asked && name !== 'work'),
  );
  const onlyOutput = view.run.kind === 'session' && attempt.logChars === 0 && attempt.output;
  const shown =
    names.find((name) => name === asked) ??
    (hasWork(attempt) ? 'work' : onlyOutput ? 'output' : 'log');
  const gates = view.gates.filter(({ attemptId }) => attemptId === attempt.id);
  // The run's list of gates has the newest. An earlier attempt's are only here.
  const superseded = view.attempts.some(
    ({ stage, seq }) => stage === attempt.stage && seq > attempt.seq,
  );

  const stage = view.stages.find(({ lastAttemptId }) => lastAttemptId === attempt.id);
  const isRefused = stage && stageOutcome(stage, view.run, view.approvals) === 'not_approved';
  // The failure at the top of the page has it.
  const isErrorAbove =
    view.run.status === 'failed' && view.run.error?.includes(attempt.error ?? '');

  return (
    <Card
      flush
      id="stage"
      aria-label={`Stage ${attempt.stage}`}
      title={`${view.run.kind === 'session' ? 'Step' : 'Stage'}: ${oneLine(attempt.stage, 80)}`}
      description={
        attempt.summary && (
          <span className="whitespace-pre-wrap wrap-anywhere">{plainText(attempt.summary)}</span>
        )
      }
      actions={
        <>
          <AttemptPicker view={view} attempt={attempt} />
          <CopyLink
            href={`${attemptHref(view.href, attempt.id)}#stage`}
            label="Copy the link to this attempt"
          />
        </>
      }
    >
      <div className="flex flex-col gap-3 px-4 pt-3 pb-2">
        <Facts
          facts={{
            Result: (
              <Status status={isRefused ? 'not_approved' : attempt.status} className="flex!" />
            ),
            Started: <Time at={attempt.startedAt} format="datetime" />,
            Duration: durationMs !== undefined && formatDuration(durationMs),
            'Exit code': attempt.exitCode,
            Round: view.run.rounds && (roundOf(view.run, attempt)?.number ?? 1),
            Why: whyOf(view, attempt),
            Conversation: attempt.continued && 'Continued',
            Agent: attempt.agent,
            Model: [provider, usage?.model].filter(Boolean).join(', ') || undefined,
            Tokens: tokensOf(usage),
            Cost: costText(attempt, view.access.project.prices),
          }}
        />
        {attempt.error && (superseded || !isErrorAbove) && (
          <Notice tone="danger">{oneLine(attempt.error, 1000)}</Notice>
        )}
        {superseded && gates.length > 0 && (
          <div className="rounded-lg border">
            <GateList gates={gates} run={view.run} />
          </div>
        )}
      </div>
      <div className={names.length > 1 ? '*:px-1.5' : 'mt-1 border-b'}>
        {names.length > 1 && (
          <Tabs
            label="Parts of this attempt"
            tabs={names.map((name) => ({
              label: VIEWS[name],
              href: attemptHref(view.href, attempt.id, name),
              current: name === shown,
            }))}
          />
        )}
      </div>
      <Body view={view} attempt={attempt} shown={shown} />
    </Card>
  );
}
