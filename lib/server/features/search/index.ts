import { subjectSchema, type Subject } from '@/lib/domain/model/values';
import { parsePullRequest } from '@/lib/domain/pull-requests';
import { cutAt, oneLine } from '@/lib/domain/text';
import type { SearchHit, SearchKind } from '@/lib/protocol/api';
import { database, db } from '../../store/db';
import type { TermQuery } from '../../store/db/event-store';
import { positionBefore } from '../../store/records/cursor';
import { getRecords } from '../../store/records/read';
import { kindTerm, projectTerm, queryTerms } from '../../store/records/search-terms';
import { storedPath } from '../queries/changed-paths';
import { commitEntries, pullRequestEntries } from '../queries/shipped';

export type { SearchHit, SearchKind };

const TITLE_CHARS = 200;
const SNIPPET_CHARS = 180;
const SNIPPET_LEAD = 40;
const EXACT_PATHS = 200;

export interface SearchOptions {
  kinds?: readonly SearchKind[];
  limit?: number;
  /** An earlier result's `next`. */
  cursor?: string;
}

interface EntryRow {
  id: number;
  kind: SearchKind;
  subject: Subject;
  stream: string;
  recordId: string;
  at: Date;
  text: string;
}

/** One line around the first word that matched. */
function snippetOf(text: string, terms: readonly string[]): string {
  const found = text.search(new RegExp(terms.join('|'), 'iu'));
  if (found <= SNIPPET_LEAD || text.length <= SNIPPET_CHARS) {
    return oneLine(cutAt(text, 4 * SNIPPET_CHARS), SNIPPET_CHARS);
  }
  const space = text.slice(found - SNIPPET_LEAD, found).search(/\s/);
  const rest = text.slice(space < 0 ? found : found - SNIPPET_LEAD + space);
  return `…${oneLine(cutAt(rest, 4 * SNIPPET_CHARS), SNIPPET_CHARS)}`;
}

async function titlesOf(
  projectId: string,
  rows: readonly EntryRow[],
): Promise<Map<string, string>> {
  const titles = new Map<string, string>();
  for (const subject of subjectSchema.options) {
    const ids = new Set(rows.filter((row) => row.subject === subject).map((row) => row.stream));
    for (const record of await getRecords(projectId, subject, [...ids])) {
      const title = 'headline' in record ? record.headline : record.title;
      titles.set(record.id, oneLine(cutAt(title, 4 * TITLE_CHARS), TITLE_CHARS));
    }
  }
  return titles;
}

async function hitsOf(projectId: string, ids: number[], words: string[]): Promise<SearchHit[]> {
  if (ids.length === 0) return [];
  const found = await database().query<EntryRow & { projectId: string }>(
    `SELECT "id", "projectId", "kind", "subject", "stream", "recordId", "at", "text"
     FROM "SearchEntry" WHERE "id" IN (${ids.join(', ')})`,
  );
  // A project's term is a short hash, which two projects could share.
  const rows = found
    .filter((row) => row.projectId === projectId)
    .sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  const titles = await titlesOf(projectId, rows);
  return rows.map((row) => ({
    kind: row.kind,
    id: row.recordId,
    subject: row.subject,
    stream: row.stream,
    title: titles.get(row.stream) ?? '',
    snippet: snippetOf(row.text, words),
    at: row.at.toISOString(),
  }));
}

async function pathEntries(projectId: string, text: string): Promise<{ id: number }[]> {
  const path = storedPath(text);
  const runs = await db().changedPath.findMany({
    where: { projectId, path },
    select: { stream: true },
    orderBy: { seq: 'desc' },
    take: EXACT_PATHS,
  });
  if (runs.length === 0) return [];
  return db().searchEntry.findMany({
    where: { projectId, stream: { in: runs.map(({ stream }) => stream) }, key: `path:${path}` },
    select: { id: true },
  });
}

/** The entries of the very file, commit or pull request that the text names. */
async function named(
  projectId: string,
  text: string,
  kinds: readonly SearchKind[],
): Promise<number[]> {
  const wants = (kind: SearchKind): boolean => kinds.length === 0 || kinds.includes(kind);
  const entries = [
    ...(wants('path') ? await pathEntries(projectId, text) : []),
    ...(wants('commit') ? await commitEntries(projectId, text) : []),
    ...(wants('pull_request') ? await pullRequestEntries(projectId, text) : []),
  ];
  return entries.map(({ id }) => id).sort((a, b) => b - a);
}

/**
 * Finds what has all of the words, newest first. The last word may be only a beginning, since
 * people search as they type. Case, accents and punctuation do not count. The runs behind a path, a
 * commit or a pull request come before all that only mention it, or began on it.
 */
export async function search(
  projectId: string,
  text: string,
  { kinds = [], limit = 20, cursor }: SearchOptions = {},
): Promise<{ hits: SearchHit[]; next?: string }> {
  const before = positionBefore(cursor);
  const address = parsePullRequest(text);
  const words = queryTerms(address?.url ?? text);
  const last = words.at(-1);
  if (last === undefined) return { hits: [] };
  const terms: TermQuery = {
    projectId,
    scope: projectTerm(projectId),
    all: words.slice(0, -1),
    any: kinds.map(kindTerm),
  };
  // One letter begins too many words to be of use.
  const isWhole = address !== undefined || /^[#!]\d+$/.test(text.trim());
  if (last.length > 1 && !isWhole) terms.prefix = last;
  else terms.all.push(last);

  // One place is left, so that the next page has a position to go on from.
  const first = (await named(projectId, text.trim(), kinds)).slice(0, limit - 1);
  const matches = await database().events.newestMatches(terms, before, limit + first.length + 1);
  const ids = [...(cursor ? [] : first), ...matches.filter((id) => !first.includes(id))];
  const page = ids.slice(0, limit);
  const hits = await hitsOf(projectId, page, words);
  return ids.length > limit ? { hits, next: String(page.at(-1)) } : { hits };
}
