import { formatAgo } from '@/lib/domain/format';
import { holderOf, nameOf } from '@/lib/domain/identity';
import { shortId } from '@/lib/domain/references';
import { agentOf, type TaskEntry } from '@/lib/domain/evolve/task-history';
import { oneLine, plainText } from '@/lib/domain/text';
import type { ClaimState, TaskDetail } from '@/lib/local/work/tasks/tasks';
import { colours, table } from '../terminal';

export function describeClaim({
  holder,
  account,
  claimedAt,
  lastContactAt,
  confirmed,
}: ClaimState): string {
  const contact = lastContactAt ? `last contact ${formatAgo(lastContactAt)}` : 'no contact yet';
  const times = `claimed ${formatAgo(claimedAt)}, ${contact}`;
  return `${holderOf({ holder, account })} (${times}${confirmed ? '' : ', not confirmed'})`;
}

/** Indented, so that no line of someone's text can pass for a line of ours. */
export function quoted(text: string): string {
  return plainText(text).replace(/^/gm, '  ');
}

function describeEntry({ kind, record }: TaskEntry): string {
  const line = (head: string, at: string): string =>
    `${oneLine(head)} ${colours().dim(formatAgo(at))}`;
  switch (kind) {
    case 'change':
      return line(`${nameOf(record.by)} ${record.words}`, record.at);
    case 'comment':
      return `${line(nameOf(record.by), record.at)}\n${quoted(record.body)}`;
    case 'run':
      return line(
        `Run ${record.name ?? shortId(record.id)} by ${agentOf(record)}: ${record.status}`,
        record.startedAt,
      );
    case 'handoff':
      return line(`Handoff ${shortId(record.id)}: ${record.title}`, record.at);
  }
}

export function describeTask(task: TaskDetail, timeline: TaskEntry[]): string {
  const { bold } = colours();
  const note = task.latestNote;
  const facts = [
    ['Status', task.status],
    ['Claimed by', task.claim ? describeClaim(task.claim) : 'nobody'],
    ...(note ? Object.entries({ Done: note.done, Open: note.open, Next: note.next }) : []),
  ];
  return [
    `${bold(oneLine(task.title))}  ${shortId(task.id)}\n${table(facts)}`,
    task.body && quoted(task.body),
    timeline.map(describeEntry).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
