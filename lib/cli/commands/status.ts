import type { Command } from 'commander';
import { formatAgo } from '@/lib/domain/format';
import { shortId } from '@/lib/domain/references';
import { oneLine, plural } from '@/lib/domain/text';
import { ACTIVITY_WORDS, askWords } from '@/lib/domain/turn-story';
import { describeChoice, NO_WORDS, type WordChoice } from '@/lib/domain/word-choice';
import { howToJoin } from '@/lib/local/store/settings/server';
import { pullBriefly } from '@/lib/local/sync/pull-briefly';
import { workspaceStatus, type WorkspaceStatus } from '@/lib/local/sync/status';
import { openConversations, type OpenConversation } from '@/lib/local/work/runs/activity';
import { runningHere, type RunningRun } from '@/lib/local/work/runs/activity';
import { inboxHere, moreOnServer, type Waiting } from '@/lib/local/work/runs/inbox';
import { openAsks, type OpenAsk } from '@/lib/local/work/runs/open-asks';
import { localWords, wordChoice } from '@/lib/local/work/sessions/turn-words';
import { recentSpaceUse, type SpaceUse } from '@/lib/local/work/space/usage';
import {
  describeCostliest,
  describeUse,
  isOverBudget,
  OVER_BUDGET_HINT,
} from '@/lib/local/work/space/wording';
import { describeLeftOver } from '../runs/left-over';
import { formatWaiting } from '../runs/show-inbox';
import { statusCell } from '../runs/status';
import { action, colours, table, type Context } from '../terminal';

const RUNNING_SHOWN = 10;
const WAITING_SHOWN = 5;

interface Status extends WorkspaceStatus {
  /** What is kept of conversations: by the project, or with no server on this machine. */
  keeps: WordChoice;
  hasLocalWords: boolean;
  running: RunningRun[];
  conversations: OpenConversation[];
  /** What waits on this machine, and how much more the server's inbox has. */
  waiting: Waiting[];
  moreInInbox: number;
  asks: OpenAsk[];
  space: SpaceUse;
}

function describeRunning({ running, conversations }: Status): string {
  const paint = colours();
  const rows = [
    ...running.map(({ id, agent, stage, startedAt, title }) => [
      shortId(id),
      agent,
      statusCell('running', paint, oneLine(`running ${stage ?? ''}`, 32)),
      formatAgo(startedAt),
      oneLine(title, 80),
    ]),
    ...conversations.map(({ id, agent, activity, lastActivityAt, asks, title }) => [
      shortId(id),
      agent,
      statusCell(activity, paint, ACTIVITY_WORDS[activity]),
      formatAgo(lastActivityAt),
      asks ? askWords(asks, 80) : oneLine(title, 80),
    ]),
  ];
  if (rows.length === 0) return 'Nothing is running here.';
  const more = rows.length - RUNNING_SHOWN;
  return [
    paint.bold('Running'),
    table(rows.slice(0, RUNNING_SHOWN)),
    ...(more > 0 ? [`…and ${more} more: waypost runs list --status running`] : []),
    paint.dim(`Follow one: waypost logs ${rows[0]?.[0]} -f`),
  ].join('\n');
}

function describeWaiting({ waiting, moreInInbox, linked }: Status): string {
  // The table of what is running has said which agents are at their own prompts.
  const shown = waiting.filter(({ kind }) => kind !== 'asking');
  const earlier = shown.length - WAITING_SHOWN;
  const lines = [
    shown.length > 0 && formatWaiting(shown.slice(-WAITING_SHOWN)),
    earlier > 0 && `…and ${earlier} earlier: waypost inbox${linked ? ' --local' : ''}`,
    moreInInbox > 0 && `${plural(moreInInbox, 'thing')} from your team: waypost inbox`,
  ].filter(Boolean);
  if (lines.length > 0) return [colours().bold('Waiting'), ...lines].join('\n');
  return waiting.length > 0 ? 'Nothing else is waiting.' : 'Nothing is waiting.';
}

function spaceRows(use: SpaceUse): string[][] {
  const costliest = describeCostliest(use);
  return [
    ['Space', describeUse(use)],
    ...(costliest ? [['Costliest', costliest]] : []),
    ...(isOverBudget(use) ? [['', OVER_BUDGET_HINT]] : []),
  ];
}

function describeLink(status: Status, next: string): string {
  const { green, red } = colours();
  const { problem, pendingEvents, pendingUploads, lastContactAt } = status;
  const rows = [
    ['Workspace', status.workspace],
    [
      'Data',
      status.spooling ? `${status.data} (WAYPOST_HOME cannot be written from here)` : status.data,
    ],
    ...spaceRows(status.space),
  ];
  if (!status.linked) {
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
      'Unsent',
      waiting
        ? `${plural(pendingEvents, 'event')}, ${plural(pendingUploads, 'upload')}`
        : 'nothing',
    ],
  ]);
  return notes.length > 0 ? `${facts}\n\n${notes.join('\n')}` : facts;
}

async function showStatus(context: Context): Promise<void> {
  const { workspace } = context;
  const link = await workspaceStatus(workspace);
  if (link.reachable) await pullBriefly(workspace);
  const waiting = await inboxHere(workspace);
  const status: Status = {
    ...link,
    // Settings that cannot be read keep no words, and `doctor` says why.
    keeps: await wordChoice(workspace).catch(() => NO_WORDS),
    hasLocalWords: localWords(workspace).hasAny(),
    running: runningHere(workspace),
    conversations: await openConversations(workspace),
    waiting,
    moreInInbox: link.reachable ? await moreOnServer(workspace, waiting) : 0,
    asks: openAsks(workspace),
    space: await recentSpaceUse(workspace),
  };
  const { offer = null, hint = '' } = status.linked ? {} : await howToJoin(workspace);
  context.result({ ...status, offer }, () =>
    [describeRunning(status), describeWaiting(status), describeLink(status, hint)].join('\n\n'),
  );
}

export function register(program: Command): void {
  program
    .command('status')
    .description('show what is running here, what waits, and what leaves the machine')
    .action(action(showStatus));
}
