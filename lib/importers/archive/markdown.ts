// A run as Markdown, for a pull request's description.
import { decidersOf, shortcutOf } from '@/lib/domain/approval-rules';
import { askOutcome, askText } from '@/lib/domain/ask-words';
import { PAUSE_KINDS, TEAM_ASK_KINDS } from '@/lib/domain/asks';
import { lastOfEach } from '@/lib/domain/collections';
import { formatBytes, formatDuration } from '@/lib/domain/format';
import { personOf } from '@/lib/domain/identity';
import { markdownWords, tableSection } from '@/lib/domain/markdown-text';
import type { Approval, Gate, Run } from '@/lib/domain/model';
import { summarizeNote } from '@/lib/domain/note';
import { oldestFirst } from '@/lib/domain/order';
import { ownChangesOf } from '@/lib/domain/own-changes';
import { costOf, describeCost, hasCost } from '@/lib/domain/prices';
import { redact, redactDeep, type Known } from '@/lib/domain/redact';
import { shortId } from '@/lib/domain/references';
import { currentArtifacts } from '@/lib/domain/review';
import { findByRuleSet } from '@/lib/domain/secrets/rule-set';
import { plural } from '@/lib/domain/text';
import { ACTIVITY_WORDS, changeCountWords } from '@/lib/domain/turn-story';
import { isConversation } from '@/lib/domain/turns';
import { pricesOf } from '@/lib/local/store/settings/prices';
import { pageUrl } from '@/lib/local/store/workspace/link';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import { describeConversation } from '@/lib/local/work/runs/describe-conversation';
import { stepsOf } from '@/lib/local/work/sessions/progress';
import { quotation, turnsAsMarkdown, type Words } from './markdown-turns';

/** Keeps a long run under GitHub's limit for a description. */
const ROWS_SHOWN = 50;

const wordsWithout =
  (known: Known): Words =>
  (text) =>
    markdownWords(redact(text ?? '', known));

const section = (title: string, headings: string[], rows: string[][]): string[] =>
  tableSection(title, headings, rows, ROWS_SHOWN);

function gateRow(run: Run, { name, result, evidence, tree }: Gate, words: Words): string[] {
  const isStale = tree && run.lastSnapshot && tree !== run.lastSnapshot.tree;
  const how = evidence ? `ran ${words(evidence.command)}` : 'only reported';
  return [
    words(name),
    result === 'pass' ? 'passed' : '**failed**',
    isStale ? `${how}; the files have changed since` : how,
  ];
}

const NO_REVIEW = {
  bypass: ' (**bypassed** in the terminal)',
  withoutServer: ' (in the terminal, **with no server**)',
  imported: ' (**imported** from an archive)',
};

function approvalRow(approval: Approval, words: Words): string[] {
  const { stage, status, decision } = approval;
  const shortcut = shortcutOf(approval);
  const inTerminal = decision?.via === 'terminal' ? ' (in the terminal)' : '';
  const outcome = status.replace('_', ' ') + (shortcut ? NO_REVIEW[shortcut] : inTerminal);
  return [words(stage), outcome, words(decidersOf(approval)), words(decision?.comment)];
}

function askRow(ask: Approval, words: Words): string[] {
  const { guards = [], decision } = ask;
  return [guards.join(', '), askText(ask), askOutcome(ask), decision?.comment].map(words);
}

export async function runAsMarkdown(workspace: Workspace, run: Run): Promise<string> {
  const { journal, link } = workspace;
  const stream = run.id;
  const known = [findByRuleSet, workspace.secrets.read().find];
  const words = wordsWithout(known);
  const prices = await pricesOf(workspace);
  const cost = costOf(run, prices);
  const story = isConversation(run)
    ? redactDeep(await describeConversation(workspace, run, prices), known)
    : undefined;
  const answer = story?.turns.findLast((turn) => turn.answer)?.answer;
  const attempts = journal.list('attempt', { stream });
  const checkpoints = journal.list('checkpoint', { stream });
  const approvals = (kind: readonly string[]): Approval[] =>
    journal.list('approval', { stream, where: { kind } });
  const changes =
    story?.changes.changes ??
    lastOfEach(
      checkpoints.flatMap((checkpoint) => ownChangesOf(checkpoint)?.changes ?? []),
      ({ path }) => path,
    );
  const note = oldestFirst(checkpoints).findLast((checkpoint) => checkpoint.note)?.note;

  const facts = [
    `**${story && run.status === 'running' ? ACTIVITY_WORDS[story.activity] : run.status}**`,
    `${words(run.agent)} for ${words(personOf(run))}`,
    run.branch && `on ${words(run.branch)}`,
    run.endedAt && formatDuration(Date.parse(run.endedAt) - Date.parse(run.startedAt)),
    run.turnCount && plural(run.turnCount, 'turn'),
    changeCountWords(story?.changes),
    hasCost(cost) && `cost ${words(describeCost(cost))}`,
    link
      ? `[run ${shortId(stream)}](${pageUrl(link, `runs/${stream}`)})`
      : `run ${shortId(stream)}`,
  ];
  const stages = stepsOf(journal, stream).map(({ name, status, attempts: count }) => {
    const spent = attempts.reduce(
      (sum, attempt) => sum + (attempt.stage === name ? (attempt.durationMs ?? 0) : 0),
      0,
    );
    return [words(name), status, String(count), count > 0 ? formatDuration(spent) : ''];
  });
  const artifacts = currentArtifacts(journal.list('artifact', { stream }));

  const blocks = [
    `## ${words(run.title) || words(run.agent)}`,
    facts.filter(Boolean).join(' · '),
    ...(story?.goal ? ['**Goal**', quotation(story.goal)] : []),
    ...(answer ? ['**Latest answer**', quotation(answer)] : []),
    ...(note ? [`**Latest note:** ${words(summarizeNote(note))}`] : []),
    ...section('Stages', ['Stage', 'Status', 'Attempts', 'Time'], stages),
    ...section(
      'Gates',
      ['Gate', 'Result', 'Evidence'],
      lastOfEach(journal.list('gate', { stream }), ({ name }) => name).map((gate) =>
        gateRow(run, gate, words),
      ),
    ),
    ...section(
      'Approvals',
      ['Stage', 'Decision', 'By', 'Comment'],
      approvals([...PAUSE_KINDS, 'budget']).map((approval) => approvalRow(approval, words)),
    ),
    ...section(
      'Guarded calls and questions',
      ['Guard', 'Asked', 'Outcome', 'Comment'],
      approvals(TEAM_ASK_KINDS).map((ask) => askRow(ask, words)),
    ),
    ...section(
      'Changed files',
      ['File', 'Last change'],
      changes.map(({ path, status }) => [words(path), status]),
    ),
    ...section(
      'Artifacts',
      ['Artifact', 'Size'],
      artifacts.map(({ path, bytes }) => [words(path), formatBytes(bytes)]),
    ),
    ...turnsAsMarkdown(story?.turns ?? [], words),
  ];
  return `${blocks.join('\n\n')}\n`;
}
