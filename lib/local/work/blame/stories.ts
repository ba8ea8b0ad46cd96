// What runs did to a file, from this machine's snapshots and from the server.
import { attemptIdsOf, storyOf, writingsOf, type ReadText } from '@/lib/domain/blame/story';
import { lastOfEach } from '@/lib/domain/collections';
import { isBinary } from '@/lib/domain/diff/lines';
import { codeOf, isWaypostError } from '@/lib/domain/errors';
import type { RunStory } from '@/lib/domain/model/blame';
import type { BlameResponse } from '@/lib/protocol/blame';
import type { Store } from '../../snapshots/repository/store';
import type { Workspace } from '../../store/workspace/workspace';
import { ServerClient } from '../../sync/client';

const NAMES_AT_ONCE = 50;

export interface Told extends BlameResponse {
  /** Why the server said nothing, if there is one. */
  problem?: string;
}

export async function fromServer({ link }: Workspace, names: ReadonlySet<string>): Promise<Told> {
  if (!link) return { runs: [], more: false };
  const json = { paths: [...names].slice(0, NAMES_AT_ONCE) };
  try {
    return await new ServerClient(link).json<BlameResponse>('/blame', { json });
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    const problem =
      codeOf(error) === 'not_found'
        ? 'The server is too old to say who wrote a line, or has no such project.'
        : error.message;
    return { runs: [], more: false, problem };
  }
}

async function textsIn(store: Store): Promise<ReadText> {
  const { FileReader } = await import('../../snapshots/repository/file-set');
  return async ({ snapshot }, path) => {
    const listed = snapshot && store.find(snapshot.id);
    if (!listed) return undefined;
    try {
      const content = await (
        await FileReader.open(store.objects, await store.load(listed))
      ).read(path);
      return content && isBinary(content) ? undefined : (content?.toString() ?? '');
    } catch (error) {
      if (isWaypostError(error)) return undefined;
      throw error;
    }
  };
}

/** Newest first. Its prompts are those that this machine may read. */
export async function fromJournal(
  workspace: Workspace,
  names: ReadonlySet<string>,
): Promise<RunStory[]> {
  const { journal } = workspace;
  const naming = [...names].flatMap((name) => journal.list('checkpoint', { mentions: name }));
  const runs = [...new Set(naming.map(({ stream }) => stream))]
    .flatMap((id) => journal.get('run', id) ?? [])
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  if (runs.length === 0) return [];
  const [{ readStore }, { withLocalWords }] = await Promise.all([
    import('../../snapshots/repository/open'),
    import('../sessions/turn-words'),
  ]);
  return readStore(workspace, async (store) => {
    const read = await textsIn(store);
    const stories: RunStory[] = [];
    for (const run of runs) {
      const checkpoints = journal.list('checkpoint', { stream: run.id });
      const writings = await writingsOf(run, checkpoints, names, read);
      const attempts = attemptIdsOf(writings)
        .flatMap((id) => journal.get('attempt', id) ?? [])
        .map((attempt) => withLocalWords(workspace, attempt));
      if (writings.length > 0) stories.push(storyOf({ run, checkpoints }, writings, attempts));
    }
    return stories;
  });
}

/** This machine has what it has not sent, and what it may not share. Only the server has approvals. */
export function joined(here: RunStory[], there: RunStory[]): RunStory[] {
  const local = new Map(here.map((run) => [run.id, run]));
  const both = there.map((run): RunStory => {
    const own = local.get(run.id);
    if (!own) return run;
    local.delete(run.id);
    const readable = run.writings.filter(({ passages }) => passages);
    const writings = [...run.writings, ...own.writings, ...readable];
    const exact = own.writings.filter(({ passages }) => passages);
    const told = run.attempts.filter(({ prompt }) => prompt);
    return {
      ...run,
      commits: [...new Set([...run.commits, ...own.commits])],
      writings: lastOfEach([...writings, ...exact], (one) => `${one.checkpointId} ${one.oldPath}`),
      attempts: lastOfEach([...run.attempts, ...own.attempts, ...told], ({ id }) => id),
    };
  });
  return [...local.values(), ...both];
}
