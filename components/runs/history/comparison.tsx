import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Status } from '@/components/ui/status';
import { Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { shortcutOf } from '@/lib/domain/approval-rules';
import { pathsChangedIn } from '@/lib/domain/collisions';
import { formatBytes, formatDuration } from '@/lib/domain/format';
import { personOf } from '@/lib/domain/identity';
import { currentArtifacts, currentGates } from '@/lib/domain/review';
import { shownState } from '@/lib/domain/shown-state';
import type { Price } from '@/lib/domain/prices';
import { oneLine, plural } from '@/lib/domain/text';
import { changeCountWords, turnStories } from '@/lib/domain/turn-story';
import { stageOutcome } from '@/lib/domain/stage-outcome';
import { isTurn, turnStage } from '@/lib/domain/turns';
import type { RunDetail } from '@/lib/server/features/queries/runs';
import { artifactHref, attemptHref, runHref, turnHref } from '../links';
import { RunDuration } from '../run-duration';
import { ShortcutBadges } from '../shortcut-badges';
import { askOf, costText, outcomeOf, titleOf, tokensOf } from '../wording';

/** One run's side of a row. Two cells differ when their `value`s do. */
interface Cell {
  shown: ReactNode;
  value?: string;
}
type Column = (detail: RunDetail, href: string, prices: Price[]) => [name: string, cell: Cell][];

const ROWS_SHOWN = 200;

const text = (value: string | undefined): Cell => ({ shown: value ?? '—', value: value ?? '' });

const overview: Column = ({ run }, href, prices) => [
  [
    'Run',
    {
      shown: (
        <Link href={href} className="link">
          {titleOf(run)}
        </Link>
      ),
    },
  ],
  ['Status', { shown: <Status status={shownState(run)} />, value: shownState(run) }],
  ['Started', { shown: <Time at={run.startedAt} format="datetime" /> }],
  ['Duration', { shown: <RunDuration run={run} /> }],
  ['Agent', text(run.agent)],
  ['Profile version', text(run.plan?.hash.slice(0, 8))],
  ['Person', text(personOf(run))],
  ['Branch', text(run.branch)],
  ['Commit', text(run.commit?.slice(0, 7))],
  ['Tokens', text(tokensOf(run.usage))],
  ['Cost', text(costText(run, prices))],
];

const turns: Column = ({ attempts, checkpoints }, href) =>
  turnStories(attempts, checkpoints).map(({ number, attempt: { input = '' }, changes }) => {
    const changed = changeCountWords(changes) || 'Changed nothing';
    const shown = (
      <>
        {input && <p>{oneLine(input, 140)}</p>}
        <Link href={turnHref(href, number)} className="link text-xs">
          {changed}
        </Link>
      </>
    );
    return [turnStage(number), { shown, value: `${changed} ${input}` }];
  });

function stagesButTurns({ stages, attempts }: RunDetail): RunDetail['stages'] {
  const ofTurns = new Set(attempts.filter(isTurn).map(({ stage }) => stage));
  return stages.filter(({ name }) => !ofTurns.has(name));
}

const stages: Column = (detail, href) =>
  stagesButTurns(detail).map(({ name, status, attempts, lastAttemptId }) => {
    const tries = detail.attempts.filter(({ stage }) => stage === name);
    const worked = tries.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0);
    const shown = (
      <span className="flex flex-wrap gap-x-3">
        <Status status={stageOutcome({ name, status, attempts }, detail.run, detail.approvals)} />
        {lastAttemptId && (
          <Link href={`${attemptHref(href, lastAttemptId)}#stage`} className="link">
            {formatDuration(worked)}, {plural(attempts, 'try', 'tries')}
          </Link>
        )}
      </span>
    );
    return [name, { shown, value: `${status} ${attempts}` }];
  });

/** The latest for each stage or question. */
const approvals: Column = (detail) =>
  detail.approvals.map((approval) => {
    const shortcut = shortcutOf(approval);
    const shown = (
      <span className="flex flex-wrap items-center gap-x-2">
        {outcomeOf(approval) ?? 'Waiting for a person'}
        <ShortcutBadges shortcuts={shortcut && [shortcut]} />
      </span>
    );
    return [approval.stage ?? askOf(approval), { shown, value: shortcut ?? approval.status }];
  });

const inStage = (name: string, stage: string | undefined): string =>
  stage ? `${name} (${stage})` : name;

const gates: Column = (detail) =>
  currentGates(detail.gates).map(({ name, stage, result }) => [
    inStage(name, stage),
    { shown: <Status status={result} />, value: result },
  ]);

const artifacts: Column = (detail, href) =>
  currentArtifacts(detail.artifacts).map(({ id, path, stage, bytes, blob }) => [
    inStage(path, stage),
    {
      shown: (
        <Link href={artifactHref(href, id)} className="link">
          {formatBytes(bytes)}
        </Link>
      ),
      value: blob,
    },
  ]);

const files: Column = ({ checkpoints }) =>
  [...pathsChangedIn(checkpoints)].sort().map((path) => [path, text('Changed')]);

const SECTIONS = {
  Overview: overview,
  Turns: turns,
  Stages: stages,
  Approvals: approvals,
  Gates: gates,
  Artifacts: artifacts,
  'Changed files': files,
};

interface ComparisonProps {
  project: string;
  runs: RunDetail[];
  prices: Price[];
}

export function Comparison({ project, runs, prices }: ComparisonProps): ReactNode {
  return Object.entries(SECTIONS).map(([title, column]) => {
    const sides = runs.map(
      (detail) => new Map(column(detail, runHref(project, detail.run.id), prices)),
    );
    const names = [...new Set(sides.flatMap((side) => [...side.keys()]))];
    if (names.length === 0) return null;
    const cut = names.length > ROWS_SHOWN && `The first ${ROWS_SHOWN} of ${names.length}.`;
    return (
      <Card flush key={title} title={title} description={cut}>
        <Table label={title} className="min-w-xl table-fixed">
          <thead>
            <tr>
              <td className="w-1/4" />
              <th scope="col">First run</th>
              <th scope="col">Second run</th>
              <td className="w-24" />
            </tr>
          </thead>
          <tbody>
            {names.slice(0, ROWS_SHOWN).map((name) => {
              const cells = sides.map((side) => side.get(name));
              return (
                <tr key={name} className="wrap-anywhere">
                  <th scope="row">{name}</th>
                  {cells.map((cell, side) => (
                    <td key={side}>{cell?.shown ?? <span className="text-muted">—</span>}</td>
                  ))}
                  <td className="text-right">
                    {cells[0]?.value !== cells[1]?.value && <Badge tone="accent">Differs</Badge>}
                  </td>
                </tr>
              );
            })}
          </tbody>
        </Table>
      </Card>
    );
  });
}
