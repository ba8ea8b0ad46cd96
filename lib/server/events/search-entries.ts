// What search can find in each kind of record.
import { lastOfEach } from '@/lib/domain/collections';
import { isDeletedCopy } from '@/lib/domain/comment-changes';
import type { Note, Records, Subject } from '@/lib/domain/model';
import { ownChangesOf, pathsIn } from '@/lib/domain/own-changes';
import { cutAt, plainText } from '@/lib/domain/text';
import type { SearchKind } from '@/lib/protocol/api';
import type { Cell, Rows } from '../store/db/event-store';
import { storableText } from '../store/db/prisma';
import {
  CARRIES_TERM,
  indexTerms,
  kindTerm,
  projectTerm,
  pullRequestTerm,
} from '../store/records/search-terms';
import { indexedPath, listTime } from './columns';
import type { Projection } from './projection';

const TEXT_CHARS = 512 * 1024;

interface Entry {
  kind: SearchKind;
  /** Within a stream and kind, a later entry replaces the one with the same key. */
  key: string;
  text: string;
  at: string;
  subject: Subject;
  /** What finds it, if not the words of its text. */
  terms?: string[];
}

const lines = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n');

const noteText = (note?: Note): string => lines(note?.done, note?.open, note?.next);

const own = (subject: Subject, at: string, text: string): Entry => ({
  kind: subject,
  key: '',
  text,
  at,
  subject,
});

const inRun = (kind: SearchKind, key: string, at: string, text: string): Entry => ({
  kind,
  key,
  text,
  at,
  subject: 'run',
});

/** Entries are never taken out of the index, so a pull request that was removed has no terms. */
function shipped(run: Records['run']): Entry[] {
  const { commit: base, commits = [], replacedCommits = [], startedAt } = run;
  const { pullRequests = [], removedPullRequests = [] } = run;
  const found = (entry: Entry, ...terms: string[]): Entry => ({ ...entry, terms });
  return [
    ...(base ? [inRun('commit', base, startedAt, base)] : []),
    ...replacedCommits.map((id) =>
      found(inRun('commit', id, startedAt, `${id} (replaced)`), CARRIES_TERM, id),
    ),
    ...commits.map(({ id, subject, at }) =>
      found(inRun('commit', id, at, `${id} ${subject}`), CARRIES_TERM, id, ...indexTerms(subject)),
    ),
    ...removedPullRequests.map((url) => found(inRun('pull_request', url, startedAt, ''))),
    ...pullRequests.map(({ url, number, at }) =>
      found(inRun('pull_request', url, at, url), pullRequestTerm(number), ...indexTerms(url)),
    ),
  ];
}

const SOURCES = [
  'run',
  'task',
  'handoff',
  'lesson',
  'comment',
  'attempt',
  'checkpoint',
  'artifact',
  'approval',
] as const;
type Source = (typeof SOURCES)[number];

const ENTRIES: { [K in Source]: (record: Records[K]) => Entry[] } = {
  run: (run) => [
    own('run', run.startedAt, lines(run.title, run.name, run.branch)),
    ...shipped(run),
  ],
  task: ({ at, title, ref, body }) => [own('task', at, lines(title, ref, body))],
  handoff: ({ at, title, markdown, answers }) => [
    own('handoff', at, lines(title, markdown, ...answers.map(({ answer }) => answer))),
  ],
  lesson: ({ at, headline, why, applyWhere }) => [
    own('lesson', at, lines(headline, why, applyWhere)),
  ],
  comment: ({ id, at, subject, body, note, deletedAt }) =>
    deletedAt
      ? []
      : [
          {
            kind: note ? 'note' : 'comment',
            key: id,
            at,
            subject,
            text: lines(body, noteText(note)),
          },
        ],
  attempt({ id, turn, startedAt, input, output, calls = [], subagents = [] }) {
    if (turn === undefined) return [];
    const delegated = subagents.flatMap(({ prompt, answer }) => [prompt, answer]);
    const words = lines(input, output, ...delegated);
    // A command that a turn runs again and again is found once.
    const commands = lastOfEach(
      calls.filter(({ kind, detail }) => kind === 'shell' && detail).reverse(),
      ({ detail = '' }) => detail,
    );
    return [
      ...(words ? [inRun('turn', id, startedAt, words)] : []),
      ...commands.map((call) => inRun('command', `${id}/${call.id}`, call.at, lines(call.detail))),
    ];
  },
  checkpoint({ id, at, kind, message, attemptId, note, snapshot, git }) {
    // The other kinds' messages are made by Waypost, and say nothing that the run does not.
    // Only where a conversation has no turns do its checkpoints have its prompts.
    const isPrompt = kind === 'turn' && !attemptId;
    const isNote = kind === 'note' && !isDeletedCopy({ kind, note, message });
    const written = note !== undefined || kind === 'manual' || isNote || isPrompt;
    const paths = kind === 'start' ? [] : pathsIn(ownChangesOf({ snapshot, git }));
    return [
      ...paths.map((path) => inRun('path', path, at, path)),
      ...(written ? [inRun('note', id, at, lines(message, noteText(note)))] : []),
    ];
  },
  artifact: ({ at, path }) => [inRun('artifact', path, at, path)],
  approval({ id, votes, decision }) {
    const answers = [...votes, ...(decision ? [decision] : [])].filter(({ comment }) => comment);
    const text = lines(...answers.map(({ comment }) => comment));
    return answers[0] ? [inRun('comment', id, answers[0].at, text)] : [];
  },
};

interface Found {
  entry: Entry;
  record: Records[Source];
  arrived: Date;
}

function newEntries<K extends Source>(projection: Projection, source: K): Found[] {
  return projection.changes(source).flatMap(({ record, arrival }) => {
    const stored = projection.stored.peek(source, record.id);
    const indexed = stored && new Map(ENTRIES[source](stored).map((e) => [e.kind + e.key, e.text]));
    return ENTRIES[source](record)
      .filter(({ kind, key, text }) => indexed?.get(kind + key) !== text)
      .map((entry) => ({ entry, record, arrived: arrival.last }));
  });
}

export function searchRows(projectId: string, projection: Projection): Rows {
  const found = SOURCES.flatMap((source) => newEntries(projection, source));
  // Results come in the order of the rows' ids.
  found.sort((a, b) => a.record.seq - b.record.seq);
  const project = projectTerm(projectId);
  const rows = new Map<string, Record<string, Cell>>();
  for (const { entry, record, arrived } of found) {
    const { kind, subject } = entry;
    const text = storableText(plainText(cutAt(entry.text, TEXT_CHARS)));
    const key = `${kind}:${indexedPath(entry.key)}`;
    rows.set(`${record.stream}/${key}`, {
      projectId,
      stream: record.stream,
      key,
      kind,
      subject,
      recordId: record.id,
      at: listTime(entry.at, arrived),
      terms: [project, kindTerm(kind), ...(entry.terms ?? indexTerms(text))].join(' '),
      text,
    });
  }
  const conflict = { key: ['projectId', 'stream', 'key'], update: ['recordId', 'terms', 'text'] };
  return { table: 'SearchEntry', rows: [...rows.values()], conflict };
}
