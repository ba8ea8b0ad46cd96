// What a check found, as values for `--json` and as Markdown for a pull request.
import { markdownWords as words, tableSection } from '@/lib/domain/markdown-text';
import { addCosts, describeCost, hasCost } from '@/lib/domain/prices';
import { shortId } from '@/lib/domain/references';
import { PROFILE_OR_AGENT } from '@/lib/domain/run-words';
import { listed, plural, shellWord } from '@/lib/domain/text';
import { passes, type FileState } from '@/lib/domain/verify/states';
import type { EvidenceRun } from '@/lib/protocol/evidence';
import type { CheckedFile, Verification } from './verify';

/** Keeps a summary under GitHub's limit of 1 MiB. */
const ROWS_SHOWN = 1000;

export interface FileReport {
  path: string;
  state: FileState;
  /** The last of `runIds`. */
  runId: string | null;
  runIds: string[];
  approvedBy: string[];
  /** People approved it by its hash, and could not read it. */
  byHash?: true;
  /** Why it is not approved. */
  reason?: string;
}

export interface Report {
  ok: boolean;
  strict: boolean;
  base: string;
  head: string;
  rule: string;
  files: FileReport[];
  runs: (EvidenceRun & { url: string })[];
  /** Changed files that are outside the workspace, and were not checked. */
  outside: number;
  /** The command that asks for an approval of the rest. */
  review?: string;
}

function reasonFor({ state, steps: [step] }: CheckedFile, run?: EvidenceRun): string | undefined {
  if (state === 'approved') return undefined;
  if (state === 'changed') return 'it differs from what was approved';
  if (!step) return 'it came from no run';
  if (!step.approvalId && run?.shortfall) return run.shortfall;
  return step.approvalId && !step.shown
    ? 'reviewers could not read it'
    : 'it has changes that no reviewer was shown';
}

function fileReport(file: CheckedFile, runs: readonly EvidenceRun[]): FileReport {
  const { change, state, steps } = file;
  const runIds = [...new Set(steps.map(({ runId }) => runId))];
  const runId = steps.at(-1)?.runId ?? null;
  const approvals = runs.flatMap((run) => run.approvals);
  const approvers = (state === 'approved' ? steps : []).flatMap(
    ({ approvalId }) => approvals.find(({ id }) => id === approvalId)?.approvedBy ?? [],
  );
  return {
    path: change.path,
    state,
    runId,
    runIds,
    approvedBy: [...new Set(approvers)],
    ...(state === 'approved' && steps.some(({ shown }) => shown === 'hash') && { byHash: true }),
    reason: reasonFor(
      file,
      runs.find(({ id }) => id === runId),
    ),
  };
}

export function reportOf(
  { base, baseRef, head, rule, files, runs, outside }: Verification,
  { strict = false, urlOf }: { strict?: boolean; urlOf: (runId: string) => string },
): Report {
  const ok = files.every(({ state }) => passes(state, { strict }));
  return {
    ok,
    strict,
    base,
    head,
    rule,
    files: files.map((file) => fileReport(file, runs)),
    runs: runs.map((run) => ({ ...run, url: urlOf(run.id) })),
    outside,
    review: ok ? undefined : `waypost review --base ${shellWord(baseRef)}`,
  };
}

/** "3 approved, 1 changed". */
export function verdictOf({ files }: Report): string {
  const states: FileState[] = ['approved', 'changed', 'unapproved', 'unknown'];
  const counts = states.flatMap((state) => {
    const { length } = files.filter((file) => file.state === state);
    return length > 0 ? `${length} ${state}` : [];
  });
  return files.length > 0
    ? `${plural(files.length, 'file')}: ${counts.join(', ')}`
    : 'No file differs from the base';
}

export function detailOf({ reason, approvedBy, byHash }: FileReport): string {
  const by = `by ${listed(approvedBy)}`;
  return reason ?? (byHash ? `${by}, by its hash: nobody could read it` : by);
}

/** What a reader must know to take the verdict rightly. */
export function caveatsOf({ files, strict, outside }: Report): string[] {
  const unknown = files.filter(({ state }) => state === 'unknown').length;
  return [
    !strict &&
      unknown > 0 &&
      `Without --strict, nothing holds back the ${plural(unknown, 'file')} that came from no run.`,
    files.length === 0 && 'Only commits are compared, so this says nothing of uncommitted work.',
    outside > 0 && `This did not check ${plural(outside, 'changed file')} outside the workspace.`,
  ].flatMap((caveat) => caveat || []);
}

export function summaryOf(report: Report): string {
  const { ok, base, head, rule, files, runs, review, strict } = report;
  const linkTo = (id: string): string =>
    `[${shortId(id)}](${runs.find((run) => run.id === id)?.url ?? ''})`;
  const markOf = ({ state }: FileReport): string =>
    state === 'approved' ? '✅' : passes(state, { strict }) ? '⚠️' : '❌';
  const fileRows = files
    .toSorted((a, b) => Number(a.state === 'approved') - Number(b.state === 'approved'))
    .map((file) => [
      words(file.path),
      `${markOf(file)} ${file.state}`,
      words(detailOf(file)),
      file.runIds.map(linkTo).join(', '),
    ]);
  const runRows = runs.map(({ id, title, agent, person, approvals, gates, cost, shortfall }) => [
    `${linkTo(id)} ${words(title)}`,
    words(`${agent}, for ${person}`),
    words(
      [...new Set(approvals.flatMap(({ approvedBy }) => approvedBy))].join(', ') ||
        `nobody: ${shortfall}`,
    ),
    gates
      .map(({ name, result }) => `${words(name)}: ${result === 'pass' ? 'passed' : '**failed**'}`)
      .join('<br>'),
    hasCost(cost) ? words(describeCost(cost)) : '',
  ]);
  const costs = runs.map(({ cost }) => cost).filter(hasCost);
  const paragraphs = [
    `## Waypost: ${ok ? 'this may be merged' : 'this is not what people approved'}`,
    `${verdictOf(report)}. Commit ${shortId(head)} against ${shortId(base)}. The merge rule: ${words(rule)}.`,
    ...caveatsOf(report),
    ...(review
      ? ['To ask for an approval of the rest, run this on the branch:', `    ${review}`]
      : []),
    ...tableSection('Files', ['File', 'State', 'Detail', 'Runs'], fileRows, ROWS_SHOWN),
    ...tableSection(
      'Runs',
      ['Run', PROFILE_OR_AGENT, 'Approved by', 'Gates', 'Cost'],
      runRows,
      ROWS_SHOWN,
    ),
    ...(costs.length > 1 ? [`Cost in all: ${words(describeCost(costs.reduce(addCosts)))}.`] : []),
    ...(runs.length > 0
      ? ['Titles, gates and costs are as each run’s machine reported them.']
      : []),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
