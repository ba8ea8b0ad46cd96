import { decidersOf, shortcutWords } from '@/lib/domain/approval-rules';
import { aboutFiles, isAsk } from '@/lib/domain/asks';
import { describeBudget } from '@/lib/domain/budget';
import { formatAgo, formatBytes, formatDuration } from '@/lib/domain/format';
import { nameOf, personOf } from '@/lib/domain/identity';
import type { Budget, Cost } from '@/lib/domain/model';
import { describeCost, hasCost } from '@/lib/domain/prices';
import { pullRequestName } from '@/lib/domain/pull-requests';
import { shortId } from '@/lib/domain/references';
import { stageOutcome } from '@/lib/domain/stage-outcome';
import { agentLabel } from '@/lib/domain/run-words';
import { oneLine, plainText, plural } from '@/lib/domain/text';
import { askWords, changeCountWords } from '@/lib/domain/turn-story';
import type { ConversationDetail } from '@/lib/local/work/runs/describe-conversation';
import type { AttemptDetail, RunDetail } from '@/lib/local/work/runs/describe-run';
import { colours, table, type Cell } from '../terminal';
import { askTable, messageTable, tableOfLast } from './show-asks';
import { formatPromptStages, formatTurns } from './show-turns';
import { changeWords, icon, runStatusWords, shownStatus, statusCell } from './status';

export type ShownRun = RunDetail & Partial<ConversationDetail> & { cost: Cost };

export interface ShowOptions {
  stages: boolean;
  artifacts?: boolean;
  /** The run's folder, and its own work tree, if this machine has them. */
  folder?: string;
  worktree?: string;
  /** The command that moves the run on. */
  next?: string;
  /** For a conversation with no words: how to have them kept. */
  wordsHint?: string;
}

const DECIDED = { approve: 'approved', request_changes: 'changes requested', abort: 'aborted' };

function budgetWords({ approvals }: RunDetail, budget: Budget): string {
  const asked = approvals.filter(({ kind }) => kind === 'budget');
  const grants = asked
    .filter(({ status }) => status === 'approved')
    .map((approval) => decidersOf(approval) + shortcutWords(approval));
  return (
    describeBudget(budget) +
    (grants.length > 0 ? `, granted again by ${grants.join(', then ')}` : '')
  );
}

function facts(run: ShownRun, { folder, worktree }: ShowOptions): string[] {
  const { usage, mode } = run;
  const flags = (['interactive', 'streaming', 'autoContinue'] as const).filter(
    (flag) => mode?.[flag],
  );
  const tokens = usage?.totalTokens ?? (usage?.inputTokens ?? NaN) + (usage?.outputTokens ?? NaN);
  const spent = [
    usage?.model,
    tokens >= 0 && plural(tokens, 'token'),
    `cost ${describeCost(run.cost)}`,
  ];
  const took =
    run.endedAt && `, took ${formatDuration(Date.parse(run.endedAt) - Date.parse(run.startedAt))}`;
  const heard = run.activity && !run.endedAt ? `, last active ${formatAgo(run.updatedAt)}` : '';
  const atBudget = run.approvals.find(({ kind, status }) => kind === 'budget' && status === 'open');
  const rows = {
    Id: run.id,
    [agentLabel(run)]:
      `${run.agent} (${run.activity ? 'conversation' : run.kind}${run.name ? ` ${run.name}` : ''})`,
    Status: runStatusWords(run) + heard,
    Waiting: run.asks ? askWords(run.asks) : atBudget && `For more budget. ${atBudget.question}`,
    Goal: run.goal !== run.title && run.goal,
    [run.status === 'aborted' ? 'Reason' : 'Error']: run.error,
    Worker: run.stalled && `Gave up. ${run.stalled.reason}`,
    Retry:
      run.retry &&
      `Asked for by ${nameOf(run.retry.by)}${run.retry.backTo ? `, from ${run.retry.backTo}` : ''}`,
    Started: `${formatAgo(run.startedAt)} by ${personOf(run)} on ${run.machine}${took ?? ''}`,
    Branch: [run.branch, run.commit && `base commit ${shortId(run.commit)}`]
      .filter(Boolean)
      .join(', '),
    Task: run.taskId && shortId(run.taskId),
    Round: run.rounds?.at(-1)?.number.toString(),
    Mode: flags.join(', ').replace('autoContinue', 'auto-continue'),
    Changes: changeCountWords(run.changes),
    Usage: (usage ?? hasCost(run.cost)) && spent.filter(Boolean).join(', '),
    Budget: run.budget && budgetWords(run, run.budget),
    Imported: run.source && `from ${run.source.tool}`,
    'Work tree': worktree,
    Folder: folder,
    Page: run.url,
  };
  const { dim } = colours();
  return Object.entries(rows).flatMap(([name, value]) =>
    value ? `${dim(name.padEnd(10))}${oneLine(value, 500)}` : [],
  );
}

function attemptNotes(run: RunDetail, attempt: AttemptDetail): string {
  const ofAsks = run.approvals.filter(isAsk).map(({ checkpointId }) => checkpointId);
  const checkpoints = run.checkpoints.filter(
    ({ id, attemptId }) => attemptId === attempt.id && !ofAsks.includes(id),
  );
  const artifacts = run.artifacts.filter(({ attemptId }) => attemptId === attempt.id).length;
  const answers = aboutFiles(run.approvals)
    .filter(({ checkpointId }) => checkpoints.some(({ id }) => id === checkpointId))
    .map((approval) => {
      const { decision, status, timedOutAt } = approval;
      if (!decision) return status === 'open' && (timedOutAt ? 'no answer yet' : 'needs approval');
      const { choice, comment, backTo } = decision;
      return `${DECIDED[choice]} by ${decidersOf(approval)}${shortcutWords(approval)}${backTo ? `, back to ${backTo}` : ''}${comment ? `: ${comment}` : ''}`;
    });
  const round = run.rounds?.find(({ attemptId }) => attemptId === attempt.id);
  const notes = [
    attempt.error ?? attempt.summary,
    round && `back to ${round.to}`,
    ...attempt.gates.map(({ result }) => `gate ${result === 'pass' ? 'passed' : 'failed'}`),
    changeWords(checkpoints[0]),
    artifacts > 0 && plural(artifacts, 'artifact'),
    ...answers,
  ];
  return oneLine(notes.filter(Boolean).join(' · '), 300);
}

function stageTable(run: RunDetail): string {
  const paint = colours();
  const rows = run.stages.flatMap((stage): Cell[][] => {
    const { name, attempts } = stage;
    const status = stageOutcome({ ...stage, attempts: attempts.length }, run, run.approvals);
    if (attempts.length === 0) return [[name, statusCell(status, paint)]];
    return attempts.map((attempt, index) => {
      const isCurrent = index === attempts.length - 1 && attempt.status === 'completed';
      return [
        index === 0 ? name : '',
        statusCell(isCurrent ? status : attempt.status, paint),
        attempt.number,
        attempt.durationMs === undefined ? '' : formatDuration(attempt.durationMs),
        attemptNotes(run, attempt),
      ];
    });
  });
  return table(rows, ['STAGE', 'STATUS', 'ATTEMPT', 'TIME', 'NOTES']);
}

function artifactTable({ artifacts, stages }: RunDetail): string {
  if (artifacts.length === 0) return 'No artifacts.';
  const attempts = stages.flatMap((stage) => stage.attempts);
  const rows = artifacts.map(({ path, stage, attemptId, bytes, withheld }) => [
    path,
    stage,
    attempts.find(({ id }) => id === attemptId)?.number,
    formatBytes(bytes),
    withheld && 'withheld from the server',
  ]);
  return table(rows, ['ARTIFACT', 'STAGE', 'ATTEMPT', 'SIZE']);
}

/** The checkpoints that no stage or turn speaks of. */
function checkpointTable({ checkpoints }: RunDetail): string {
  const rows = checkpoints.flatMap((checkpoint) => {
    const { snapshot, git, attemptId, previousId, message, at } = checkpoint;
    if (!snapshot || attemptId || !previousId) return [];
    const place = [git?.branch, git?.commit && shortId(git.commit)].filter(Boolean).join(' at ');
    const cells = [shortId(snapshot.id), formatAgo(at), oneLine(message, 50), oneLine(place, 60)];
    return [[...cells, changeWords(checkpoint)]];
  });
  return tableOfLast(rows, ['CHECKPOINT', 'SAVED', 'MESSAGE', 'BRANCH', 'CHANGES']);
}

function shippingTable({ commits, pullRequests }: RunDetail): string {
  const rows = [
    ...pullRequests.map(({ url }) => ['Pull request', pullRequestName(url), url]),
    ...commits.map(({ id, subject }) => ['Commit', shortId(id), oneLine(subject, 100)]),
  ];
  const { dim } = colours();
  return table(rows.map(([text = '', ...rest]) => [{ text, colour: dim }, ...rest]));
}

export function formatRun(run: ShownRun, options: ShowOptions): string {
  const paint = colours();
  const notes = run.notes.map(({ text, on, by, at }) => {
    const head = `${on ? `Comment on ${on}` : 'Note'} by ${nameOf(by)}, ${formatAgo(at)}:`;
    return `${paint.dim(oneLine(head))} ${plainText(text).replaceAll('\n', '\n  ')}`;
  });
  const parts = [
    [
      `${icon(shownStatus(run), paint)} ${paint.bold(oneLine(run.title, 200))}`,
      ...facts(run, options),
    ].join('\n'),
    shippingTable(run),
    options.stages && run.turns && formatTurns(run.id, run.turns),
    options.wordsHint && paint.dim(options.wordsHint),
    options.stages && run.stages.length > 0 && stageTable(run),
    options.stages && run.kind === 'pipeline' && formatPromptStages(run),
    options.stages && checkpointTable(run),
    options.stages && askTable(run.approvals.filter(isAsk)),
    options.stages && messageTable(run.messages),
    options.artifacts && artifactTable(run),
    notes.join('\n'),
    options.next && `Next: ${options.next}`,
  ];
  return parts.filter(Boolean).join('\n\n');
}
