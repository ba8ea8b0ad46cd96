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
import type { Checkpoint } from '@/lib/domain/model';
import { currentArtifacts, currentGates } from '@/lib/domain/review';
import { PROFILE_OR_AGENT, askOf, titleOf } from '@/lib/domain/run-words';
import { shownState } from '@/lib/domain/shown-state';
import type { Price } from '@/lib/domain/prices';
import { oneLine, plural } from '@/lib/domain/text';
import { changeCountWords, turnStories } from '@/lib/domain/turn-story';
import { stageOutcome } from '@/lib/domain/stage-outcome';
import { isTurn, turnStage } from '@/lib/domain/turns';
import type { Project } from '@/lib/server/features/accounts/projects';
import { compareFiles, type Likeness } from '@/lib/server/features/diffs/likeness';
import type { RunDetail } from '@/lib/server/features/queries/runs';
import { artifactHref, attemptHref, runHref, turnHref } from '../links';
import { RunDuration } from '../run-duration';
import { ShortcutBadges } from '../shortcut-badges';
import { costText, outcomeOf, tokensOf } from '../wording';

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
  [PROFILE_OR_AGENT, text(run.agent)],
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
            {formatDuration(worked)}, {plural(attempts, 'attempt')}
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

const FILES = 'Changed files';
const SECTIONS = {
  Overview: overview,
  Turns: turns,
  Stages: stages,
  Approvals: approvals,
  Gates: gates,
  Artifacts: artifacts,
  [FILES]: files,
};

const MARKS: Record<Likeness, ReactNode> = {
  same: undefined,
  differs: <Badge tone="accent">Differs</Badge>,
  unknown: <Badge>Not compared</Badge>,
};

/** On a phone a row's name and mark stand above its two sides. */
const ROW = 'wrap-anywhere max-sm:grid max-sm:grid-cols-2';

interface ComparisonProps {
  project: Pick<Project, 'id' | 'slug' | 'prices'>;
  runs: RunDetail[];
}

const lastSaved = ({ run, checkpoints }: RunDetail): Checkpoint | undefined =>
  checkpoints.find(({ id }) => id === run.lastSnapshot?.checkpointId);

async function Section({
  project,
  runs,
  title,
  column,
}: ComparisonProps & { title: string; column: Column }): Promise<ReactNode> {
  const sides = runs.map(
    (detail) => new Map(column(detail, runHref(project.slug, detail.run.id), project.prices)),
  );
  const all = [...new Set(sides.flatMap((side) => [...side.keys()]))];
  if (all.length === 0) return null;
  const names = all.slice(0, ROWS_SHOWN);
  const inBoth = names.filter((name) => sides.every((side) => side.has(name)));
  const contents =
    title === FILES ? await compareFiles(project.id, runs.map(lastSaved), inBoth) : undefined;
  const remarks = [
    all.length > ROWS_SHOWN && `The first ${ROWS_SHOWN} of ${all.length}.`,
    [...(contents?.values() ?? [])].includes('unknown') &&
      'A file is not compared if its contents are not on the server.',
  ];
  return (
    <Card flush title={title} description={remarks.filter(Boolean).join(' ') || undefined}>
      <Table label={title} className="table-fixed">
        <thead>
          <tr className={ROW}>
            <td className="w-1/4 max-sm:hidden" />
            <th scope="col" className="max-sm:pl-4">
              First run
            </th>
            <th scope="col">Second run</th>
            <td className="w-32 max-sm:hidden" />
          </tr>
        </thead>
        <tbody>
          {names.map((name) => {
            const [first, second] = sides.map((side) => side.get(name));
            const likeness =
              contents?.get(name) ?? (first?.value === second?.value ? 'same' : 'differs');
            const none = <span className="text-muted">—</span>;
            return (
              <tr key={name} className={ROW}>
                <th scope="row" className="max-sm:pb-0">
                  {name}
                </th>
                <td className="max-sm:order-1 max-sm:pt-1 max-sm:pl-4">{first?.shown ?? none}</td>
                <td className="max-sm:order-1 max-sm:pt-1">{second?.shown ?? none}</td>
                <td className="text-right max-sm:pb-0">{MARKS[likeness]}</td>
              </tr>
            );
          })}
        </tbody>
      </Table>
    </Card>
  );
}

export function Comparison(props: ComparisonProps): ReactNode {
  return Object.entries(SECTIONS).map(([title, column]) => (
    <Section key={title} title={title} column={column} {...props} />
  ));
}
