import clsx from 'clsx';
import type { ReactNode } from 'react';
import { GitMoves, NotSaved } from '@/components/checkpoints/entries';
import { LineTally } from '@/components/diff/file-marks';
import { attemptHref, turnHref } from '@/components/runs/links';
import type { RunView } from '@/components/runs/run-view';
import { Avatar } from '@/components/ui/avatar';
import { CopyLink } from '@/components/ui/copy-button';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Status, type StatusName } from '@/components/ui/status';
import { Elapsed, Time } from '@/components/ui/time';
import { formatDuration } from '@/lib/domain/format';
import { personOf } from '@/lib/domain/identity';
import type { Attempt } from '@/lib/domain/model';
import { arrivedCount, describeArrived } from '@/lib/domain/own-changes';
import { activityOf, type SeenRun } from '@/lib/domain/presence';
import { isLiveNow } from '@/lib/domain/shown-state';
import { oneLine, plural } from '@/lib/domain/text';
import { countedOnce, turnState, type TurnStory } from '@/lib/domain/turn-story';
import { AgentWork } from './agent-work';
import { DiffFold } from './diff-fold';
import { Figures, spentOn } from './figures';
import { savesOf, TurnSaves } from './turn-saves';
import { Prompt } from './words';

const PATHS_NAMED = 8;

interface TurnProps {
  view: RunView;
  story: TurnStory;
  isLinked: boolean;
  linkedId?: string;
}

const stateOf = (run: SeenRun, turn: Attempt): StatusName => turnState(turn, run, activityOf(run));

export function isGoingOn(run: SeenRun, turn: Attempt): boolean {
  return ['working', 'needs_you'].includes(stateOf(run, turn));
}

function Heading({ view, story }: TurnProps): ReactNode {
  const { run, href, access } = view;
  const { number, attempt, changes } = story;
  const { startedAt, durationMs } = attempt;
  const isLive = isGoingOn(run, attempt);
  const duration = durationMs !== undefined && formatDuration(durationMs);
  return (
    <div className="flex items-start gap-2 py-1.5 pr-2 pl-4">
      <div className="flex min-h-7 min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-0.5">
        <h3 className="font-semibold">
          <Link href={turnHref(href, number)} className="hover:underline">
            Turn {number}
          </Link>
        </h3>
        <Status status={stateOf(run, attempt)} className="text-xs" />
        {changes.filesChanged === 0 && attempt.status !== 'running' && (
          <span className="text-xs text-muted">Changed nothing</span>
        )}
        <Figures className="max-lg:w-full lg:ml-auto">
          {[
            <Time key="start" at={startedAt} />,
            isLive ? <Elapsed key="duration" since={startedAt} /> : duration,
            ...spentOn(attempt, access.project.prices),
          ]}
        </Figures>
      </div>
      <CopyLink href={turnHref(href, number)} label={`Copy the link to turn ${number}`} />
    </div>
  );
}

function Speaker(props: { name: string; agent?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className={clsx('flex gap-2.5 px-4 py-3', !props.agent && 'bg-subtle')}>
      <span title={props.name} className={clsx('pt-px', props.agent && 'max-sm:hidden')}>
        <Avatar name={props.name} agent={props.agent} />
      </span>
      <span className="sr-only">{props.name}:</span>
      <div className="flex min-w-0 flex-1 flex-col gap-3">{props.children}</div>
    </div>
  );
}

/** What the agent did and said. Nothing if none of that is known. */
function Work({ view, story, linkedId }: TurnProps): ReactNode {
  const { run, href, access } = view;
  const { attempt, calls, subagents } = story;
  const { id, output, error, logChars } = attempt;
  if (!output && !error && calls.length + subagents.length + logChars === 0) return null;
  return (
    <Speaker agent name={run.agent}>
      <AgentWork
        attempt={attempt}
        prices={access.project.prices}
        isLive={isGoingOn(run, attempt)}
        areSubagentsLive={isLiveNow(run) && id === run.lastTurnId}
        isFound={id === linkedId}
      />
      {error && (
        <Notice tone={attempt.status === 'failed' ? 'danger' : 'warning'}>
          {oneLine(error, 1000)}
        </Notice>
      )}
      {logChars > 0 && (
        <Link href={`${attemptHref(href, id, 'log')}#stage`} className="link self-start text-xs">
          Read its log
        </Link>
      )}
    </Speaker>
  );
}

function Files({ view: { project, run }, story }: TurnProps): ReactNode {
  const { changes, range, checkpoints } = story;
  const arrived = countedOnce(checkpoints).reduce((sum, save) => sum + arrivedCount(save), 0);
  if (!range || changes.filesChanged + arrived === 0) return null;
  const paths = changes.changes.slice(0, PATHS_NAMED).map(({ path }) => path);
  return (
    <DiffFold project={project} runId={run.id} range={{ from: range.fromId, to: range.toId }}>
      {changes.filesChanged > 0 && (
        <span className="shrink-0 font-medium">{plural(changes.filesChanged, 'file')} changed</span>
      )}
      <LineTally {...changes} />
      <span className="truncate text-xs text-muted">
        {[oneLine(paths.join(', ')), arrived > 0 && describeArrived(arrived)]
          .filter(Boolean)
          .join(' · ')}
      </span>
    </DiffFold>
  );
}

export function TurnCard(props: TurnProps): ReactNode {
  const { view, story, isLinked, linkedId } = props;
  const { number, attempt, closing } = story;
  const saves = savesOf(story);
  return (
    <article
      id={attempt.id}
      aria-label={`Turn ${number}`}
      className={clsx(
        'min-w-0 overflow-clip rounded-lg border bg-surface shadow-card',
        isLinked && 'border-accent',
      )}
    >
      <div id={`turn-${number}`} className="*:not-first:border-t">
        <Heading {...props} />
        {attempt.input && (
          <Speaker name={personOf(view.run)}>
            <Prompt text={attempt.input} />
          </Speaker>
        )}
        <Work {...props} />
        <div className="flex flex-col gap-1 px-4 py-2 empty:hidden">
          {countedOnce(saves).map(({ id, git }) => (
            <GitMoves key={id} git={git} />
          ))}
          <NotSaved snapshot={closing?.snapshot} />
        </div>
        <div className="empty:hidden">
          <Files {...props} />
          {saves.length > 0 && <TurnSaves href={view.href} saves={saves} linkedId={linkedId} />}
        </div>
      </div>
    </article>
  );
}
