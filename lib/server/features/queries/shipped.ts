// The runs behind a commit or a pull request, found through the search index.
import { parsePullRequest } from '@/lib/domain/pull-requests';
import { database, db } from '../../store/db';
import { positionBefore } from '../../store/records/cursor';
import {
  CARRIES_TERM,
  projectTerm,
  pullRequestTerm,
  queryTerms,
} from '../../store/records/search-terms';

const ENTRIES = 200;

async function entries(
  projectId: string,
  terms: { all: string[]; prefix?: string },
  keyStart: string,
): Promise<{ id: number; stream: string }[]> {
  const query = { ...terms, projectId, scope: projectTerm(projectId), any: [] };
  const ids = await database().events.newestMatches(query, positionBefore(undefined), ENTRIES);
  const rows = await db().searchEntry.findMany({
    where: { id: { in: ids } },
    select: { id: true, projectId: true, stream: true, key: true },
  });
  // A word of a subject may begin as an id does.
  return rows.filter(
    (row) => row.projectId === projectId && row.key.toLowerCase().startsWith(keyStart),
  );
}

/** By a commit's id or its beginning, also if the commit has been replaced. */
export async function commitEntries(projectId: string, text: string): ReturnType<typeof entries> {
  const prefix = text.toLowerCase();
  if (!/^[0-9a-f]{4,64}$/.test(prefix)) return [];
  return entries(projectId, { all: [CARRIES_TERM], prefix }, `commit:${prefix}`);
}

/** By an address, or by `#12` or `!12`. */
export async function pullRequestEntries(
  projectId: string,
  text: string,
): ReturnType<typeof entries> {
  const address = parsePullRequest(text);
  const number = address?.number ?? /^[#!](\d{1,9})$/.exec(text)?.[1];
  if (number === undefined) return [];
  const all = [pullRequestTerm(Number(number)), ...queryTerms(address?.repository ?? '')];
  return entries(projectId, { all }, `pull_request:${address?.url.toLowerCase() ?? ''}`);
}
