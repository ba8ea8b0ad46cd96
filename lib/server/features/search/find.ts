// Search as the pages offer it: what an id or a name stands for comes before what mentions it.
import type { Run } from '@/lib/domain/model';
import { oneLine } from '@/lib/domain/text';
import { personOf } from '@/lib/domain/identity';
import { db } from '../../store/db';
import { beginningWith, getRecords, recordsOf } from '../../store/records/read';
import { queryTerms } from '../../store/records/search-terms';
import { listRuns, runFilterValues, type RunFilter } from '../queries/history';
import { search, type SearchHit, type SearchOptions } from '.';

const ID = /^[\w-]{8,64}$/;
const PER_ID = 5;
const NAMES = 3;
const RUNS_BY_NAME = 5;

export interface Found {
  hits: SearchHit[];
  next?: string;
  /** The people and agents that the text names. */
  names: { key: 'person' | 'agent'; name: string }[];
}

function ownHit(
  kind: SearchHit['subject'],
  { id, at, title }: { id: string; at: string; title: string },
  snippet: string = id,
): SearchHit {
  return { kind, id, subject: kind, stream: id, title: oneLine(title, 200), snippet, at };
}

const runHit = (run: Run, snippet?: string): SearchHit =>
  ownHit('run', { ...run, at: run.startedAt }, snippet);

/** By a whole id, or by its first eight or more characters as a terminal prints them. */
async function byId(projectId: string, text: string): Promise<SearchHit[]> {
  if (!ID.test(text)) return [];
  const query = { where: { projectId, id: beginningWith(text) }, take: PER_ID };
  const [runs, tasks, handoffs, lessons, checkpoints, approvals] = await Promise.all([
    db().run.findMany(query),
    db().task.findMany(query),
    db().handoff.findMany(query),
    db().lesson.findMany(query),
    db().checkpoint.findMany(query),
    db().approval.findMany(query),
  ]);
  const parts = [
    ...checkpoints.map(({ id, stream }) => ({ id, stream, snippet: `Checkpoint ${id}` })),
    ...approvals.map(({ id, stream }) => ({ id, stream, snippet: `Approval ${id}` })),
  ];
  const streams = parts.map(({ stream }) => stream);
  const owners = await getRecords(projectId, 'run', streams);
  return [
    ...recordsOf('run', runs).map((run) => runHit(run)),
    ...recordsOf('task', tasks).map((task) => ownHit('task', task)),
    ...recordsOf('handoff', handoffs).map((handoff) => ownHit('handoff', handoff)),
    ...recordsOf('lesson', lessons).map((one) => ownHit('lesson', { ...one, title: one.headline })),
    ...parts.flatMap(({ id, stream, snippet }) =>
      owners.filter((run) => run.id === stream).map((run) => ({ ...runHit(run, snippet), id })),
    ),
  ];
}

/** The newest runs of the people and agents whose name has each of the words, whole. */
async function byName(projectId: string, text: string): Promise<Omit<Found, 'next'>> {
  const words = queryTerms(text);
  if (words.length === 0) return { hits: [], names: [] };
  const isNamed = (name: string): boolean => words.every((word) => queryTerms(name).includes(word));
  const [{ people, agents }, members] = await Promise.all([
    runFilterValues(projectId),
    db().user.findMany({
      where: { memberships: { some: { projectId } } },
      select: { id: true, name: true },
    }),
  ]);
  const names = [
    ...people.filter(isNamed).map((name) => ({ key: 'person' as const, name })),
    ...agents.filter(isNamed).map((name) => ({ key: 'agent' as const, name })),
  ].slice(0, NAMES);
  // A machine may call its person something other than their account does.
  const accounts = members.filter(({ name }) => isNamed(name) && !people.includes(name));
  const filters: RunFilter[] = [
    ...names.map(({ key, name }) => ({ [key]: name })),
    ...accounts.slice(0, NAMES).map(({ id }) => ({ personId: id })),
  ];
  const lists = await Promise.all(
    filters.map((filter) => listRuns(projectId, { ...filter, limit: RUNS_BY_NAME })),
  );
  const runs = new Map(lists.flatMap((list) => list.runs).map((run) => [run.id, run]));
  const hits = [...runs.values()]
    .sort((a, b) => b.listedAt.localeCompare(a.listedAt))
    .slice(0, RUNS_BY_NAME)
    .map((run) => runHit(run, `${personOf(run)} with ${run.agent}`));
  return { hits, names };
}

export async function find(
  projectId: string,
  text: string,
  options: SearchOptions,
): Promise<Found> {
  const found = await search(projectId, text, options);
  if (options.cursor) return { ...found, names: [] };
  const [identified, named] = await Promise.all([
    byId(projectId, text.trim()),
    byName(projectId, text),
  ]);
  const first = [...identified, ...named.hits].filter(
    ({ kind }) => options.kinds?.includes(kind) ?? true,
  );
  const rest = found.hits.filter(
    ({ kind, id }) => !first.some((hit) => hit.kind === kind && hit.id === id),
  );
  return { hits: [...first, ...rest], next: found.next, names: named.names };
}
