// What was done to a task, told from its events, and its timeline for the page and the terminal.
import { evolve } from '.';
import { creditOf, nameOf } from '../identity';
import type { Comment, Credit, Handoff, Run, Task, WaypostEvent } from '../model';
import { MemoryLedger } from '../model/ledger';
import { inOrder, placeOfRecord, type Place } from '../order';
import { listed, oneLine } from '../text';

export interface TaskChange {
  id: string;
  at: string;
  by: Credit;
  kind: 'added' | 'claim' | 'status' | 'edit';
  /** Follows its author's name: "assigned it to tester". */
  words: string;
  /** The description that it replaced. */
  earlierBody?: string;
}

type Told = Pick<TaskChange, 'kind' | 'words' | 'earlierBody'>;

const statusWords = ({ status }: Task): string => status.replace('_', ' ');
const quoted = (title: string): string => `“${oneLine(title)}”`;

function tellEdit(before: Task, after: Task): Told | undefined {
  const hasMoved = before.status !== after.status;
  const isRewritten = (before.body ?? '') !== (after.body ?? '');
  const verb = after.body ? (before.body ? 'edited the' : 'added a') : 'removed the';
  const parts = [
    before.title !== after.title &&
      `renamed it from ${quoted(before.title)} to ${quoted(after.title)}`,
    isRewritten && `${verb} description`,
    hasMoved && `moved it from ${statusWords(before)} to ${statusWords(after)}`,
  ].filter((part) => part !== false);
  if (parts.length === 0) return undefined;
  return {
    kind: hasMoved ? 'status' : 'edit',
    words: listed(parts),
    earlierBody: (isRewritten && before.body) || undefined,
  };
}

function tell(event: WaypostEvent, before: Task | undefined, after: Task): Told | undefined {
  if (!before) return { kind: 'added', words: 'added the task' };
  const held = before.claim?.holder;
  if (event.type === 'task.released') {
    const isOwn = event.data.holder === event.actor.name;
    return { kind: 'claim', words: isOwn ? 'released it' : `took it from ${event.data.holder}` };
  }
  if (event.type !== 'task.claimed') return tellEdit(before, after);
  const { holder } = event.data;
  if (holder === event.actor.name && !held) return { kind: 'claim', words: 'claimed it' };
  const words = held ? `reassigned it from ${held} to ${holder}` : `assigned it to ${holder}`;
  return { kind: 'claim', words };
}

/** From a task's `TASK_CHANGES`, oldest first. A save that changed nothing is left out. */
export function changesOfTask(events: readonly WaypostEvent[]): TaskChange[] {
  const ledger = new MemoryLedger();
  return events.flatMap((event, seq) => {
    const before = ledger.get('task', event.stream);
    evolve(ledger, { ...event, seq });
    const after = ledger.get('task', event.stream);
    const told = after && tell(event, before, after);
    return told ? { id: event.id, at: event.at, by: creditOf(event), ...told } : [];
  });
}

export type TaskEntry<R = Run> =
  | { kind: 'change'; record: TaskChange }
  | { kind: 'comment'; record: Comment }
  | { kind: 'run'; record: R }
  | { kind: 'handoff'; record: Handoff };

interface Happenings<R> {
  changes: TaskChange[];
  comments: Comment[];
  runs: R[];
  handoffs: Handoff[];
}

/** Oldest first, and always beginning with the task's making. */
export function taskTimeline<R extends Run>(happenings: Happenings<R>): TaskEntry<R>[] {
  const { changes, comments, runs, handoffs } = happenings;
  const placed = (entry: TaskEntry<R>, place: Place) => ({ entry, place });
  const entries = [
    ...changes.map((record, index) => {
      const at = record.kind === 'added' ? new Date(0).toISOString() : record.at;
      return placed({ kind: 'change', record }, { stream: '', seq: index - changes.length, at });
    }),
    ...comments.map((record) => placed({ kind: 'comment', record }, placeOfRecord(record))),
    ...runs.map((record) =>
      placed({ kind: 'run', record }, { stream: record.id, seq: record.seq, at: record.startedAt }),
    ),
    ...handoffs.map((record) => placed({ kind: 'handoff', record }, record)),
  ];
  return inOrder(entries, ({ place }) => place).map(({ entry }) => entry);
}

/** A run's agent, with the person whom it works for. */
export function agentOf({ agent, account, person }: Run): string {
  return nameOf({ name: agent, account: account ?? person });
}
