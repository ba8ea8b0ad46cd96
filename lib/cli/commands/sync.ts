import { Option, type Command } from 'commander';
import { formatAgo } from '@/lib/domain/format';
import { shortId } from '@/lib/domain/references';
import { oneLine, plural } from '@/lib/domain/text';
import { ACTIVITY_WORDS, askWords } from '@/lib/domain/turn-story';
import { describeChoice, NO_WORDS, type WordChoice } from '@/lib/domain/word-choice';
import type { Refused } from '@/lib/local/store/journal/outbox';
import { failedUploads, workspaceStatus, type WorkspaceStatus } from '@/lib/local/sync/status';
import { runSender, syncNow, type AfterPull } from '@/lib/local/sync/sync';
import { applyAcceptedLessons } from '@/lib/local/work/lessons/apply';
import { openConversations, type OpenConversation } from '@/lib/local/work/runs/activity';
import { openAsks, type OpenAsk } from '@/lib/local/work/runs/open-asks';
import { localWords, wordChoice } from '@/lib/local/work/sessions/turn-words';
import { openAskTable } from '../runs/show-asks';
import { statusCell } from '../runs/status';
import { action, colours, table } from '../terminal';

const SHOWN = 10;

const linkCommits: AfterPull = async (workspace) =>
  (await import('@/lib/local/work/shipping/link-commits')).linkCommits(workspace);

function describeLeftOver(refused: Refused[], uploads: WorkspaceStatus['failedUploads']): string[] {
  const lines = [
    ...uploads.map(({ name, problem }) => `Not uploaded: ${name}. ${problem}`),
    ...refused
      .map(
        ({ id, type, stream, state, reason }) =>
          `Event ${shortId(id)} (${type} of ${shortId(stream)}) is ${state}: ${reason}`,
      )
      .reverse(),
  ].map((line) => oneLine(line, 400));
  if (lines.length <= SHOWN) return lines;
  return [...lines.slice(0, SHOWN), `…and ${lines.length - SHOWN} more: waypost status --json`];
}

interface Status extends WorkspaceStatus {
  /** What is kept of conversations: by the project, or with no server on this machine. */
  keeps: WordChoice;
  hasLocalWords: boolean;
  conversations: OpenConversation[];
  asks: OpenAsk[];
}

function conversationTable(conversations: OpenConversation[]): string {
  const paint = colours();
  const rows = conversations
    .slice(0, SHOWN)
    .map(({ id, agent, activity, lastActivityAt, asks, title }) => [
      shortId(id),
      agent,
      statusCell(activity, paint, ACTIVITY_WORDS[activity]),
      formatAgo(lastActivityAt),
      asks ? askWords(asks, 80) : oneLine(title, 80),
    ]);
  return table(rows, ['CONVERSATION', 'AGENT', 'STATE', 'LAST ACTIVE', 'ABOUT']);
}

function describeStatus(status: Status): string {
  const { green, red } = colours();
  const { problem, pendingEvents, pendingUploads, lastContactAt } = status;
  const rows = [
    ['Workspace', status.workspace],
    [
      'Data',
      status.spooling ? `${status.data} (WAYPOST_HOME cannot be written from here)` : status.data,
    ],
  ];
  if (!status.linked) {
    const next = 'To work with a team: waypost login <url>, then waypost link <project>';
    return `${table([...rows, ['Server', 'none; everything stays on this machine'], ['Words', `conversations keep ${describeChoice(status.keeps)}`]])}\n\n${next}`;
  }
  const waiting = pendingEvents + pendingUploads > 0;
  const since = lastContactAt ? `last reached ${formatAgo(lastContactAt)}` : 'never reached';
  const notes = [
    ...(problem
      ? [problem.message, problem.hint ?? '']
      : waiting
        ? ['Send them now: waypost sync']
        : []),
    ...describeLeftOver(status.refused, status.failedUploads),
  ];
  const facts = table([
    ...rows,
    ['Project', `${status.server}/${status.project}`],
    [
      'Server',
      problem
        ? { text: `✖ not connected, ${since}`, colour: red }
        : { text: '✔ connected', colour: green },
    ],
    ['Files', status.shareFiles ? 'contents are shared' : 'only paths are shared'],
    ['Words', `conversations share ${describeChoice(status.keeps)}`],
    ...(status.hasLocalWords
      ? [['', 'those that were kept with no server stay on this machine']]
      : []),
    [
      'Waiting',
      waiting
        ? `${plural(pendingEvents, 'event')}, ${plural(pendingUploads, 'upload')}`
        : 'nothing',
    ],
  ]);
  return notes.length > 0 ? `${facts}\n\n${notes.join('\n')}` : facts;
}

export function register(program: Command): void {
  program
    .command('status')
    .description(
      'show the link, what leaves the machine, what waits to be sent or answered, and open conversations',
    )
    .action(
      action(async (context) => {
        const { workspace } = context;
        const status: Status = {
          ...(await workspaceStatus(workspace)),
          // Settings that cannot be read keep no words, and `doctor` says why.
          keeps: await wordChoice(workspace).catch(() => NO_WORDS),
          hasLocalWords: localWords(workspace).hasAny(),
          conversations: await openConversations(workspace),
          asks: openAsks(workspace),
        };
        const { conversations, asks } = status;
        context.result(status, () =>
          [
            describeStatus(status),
            ...(conversations.length > 0 ? [conversationTable(conversations)] : []),
            ...(asks.length > 0 ? [openAskTable(asks)] : []),
          ].join('\n\n'),
        );
      }),
    );

  program
    .command('sync')
    .description("send this workspace's work, and fetch the team's")
    .option('--retry', 'also offer the events that the server rejected again')
    .addOption(new Option('--background').hideHelp())
    .examples('waypost sync    # at the end of a CI job, so that nothing is left behind')
    .action(
      action(async (context, options: { retry?: boolean; background?: boolean }) => {
        const { workspace } = context;
        if (options.background) return runSender(workspace, applyAcceptedLessons, linkCommits);
        const result = await syncNow(workspace, {
          retryRejected: options.retry,
          afterPull: () => applyAcceptedLessons(workspace).then(() => linkCommits(workspace)),
        });
        const refused = workspace.journal.outbox
          .refused()
          .filter(({ state }) => state !== 'superseded');
        const uploads = failedUploads(workspace);
        for (const line of describeLeftOver(refused, uploads)) context.warn(line);
        context.result(
          { ...result, refused: refused.length, failedUploads: uploads.length },
          `Sent ${plural(result.pushed, 'event')} and ${plural(result.uploaded, 'upload')}, received ${plural(result.pulled, 'event')}.`,
        );
      }),
    );
}
