// Tells this machine's runs which commits carry their work. No git hook says when one is made, so
// this looks whenever it is called, and notes how far it got.
import { relative } from 'node:path';
import { isWaypostError } from '@/lib/domain/errors';
import type { Run } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { oneLine } from '@/lib/domain/text';
import { readStore } from '../../snapshots/repository/open';
import { sha256 } from '../../store/journal/blobs';
import { findGit, type GitDirs } from '../../store/workspace/git';
import { treeIdOf } from '../../store/workspace/locate';
import type { Workspace } from '../../store/workspace/workspace';
import { Git } from '../../system/git-command';
import { waitForLock } from '../../system/lock';
import { homeOf } from '../runs/home';
import { CommitChanges } from './commit-changes';
import { carries, isHostsCopy, replacedAmong, type Setting } from './match';
import { Repository, workTreeNames, type Commit, type Standing } from './repository';
import { RunWork, type Sources } from './run-work';

/** So many of the newest runs are looked at, for so long after their last activity. */
const RUNS = 200;
const WINDOW_MS = 30 * 24 * 60 * 60_000;
const BUDGET_MS = 10_000;
/** For a command that a person waits for, and that is about something else. */
export const WHILE_WAITING_MS = 2000;

interface Progress {
  /** Its files, and the repository's refs, when it was last looked at to the end. */
  files?: string;
  position?: string;
  /** The number of the last commit that was compared with it. */
  upTo: number;
  /** Its commits and their standings when they were last recorded. */
  settled?: string;
}

interface Memory {
  /** Commits are numbered as they are first seen, so that a run need only know one number. */
  numbers: Record<string, number>;
  count: number;
  runs: Record<string, Progress>;
}

interface Survey extends Setting, Sources {
  memory: Memory;
  /** In the order of their numbers. */
  candidates: (Commit & { number: number; wasPulled: boolean })[];
  standings: Map<string, Standing>;
}

const digest = (text: string): string => sha256(text).slice(0, 16);
const secondsOf = (time: string): number => Math.max(0, Math.floor(Date.parse(time) / 1000));

/** A save within a turn does not count: the turn's end will speak of it. */
const filesOf = ({ beforeFine, lastSnapshot, pullRequests = [] }: Run): string =>
  `${(beforeFine ?? lastSnapshot)?.checkpointId} ${pullRequests.length}`;

const isOwn = ({ id }: Workspace, run: Run): boolean =>
  run.owner === id && !!run.lastSnapshot && !run.review && (!run.source || !!run.takenUp);

/** A workspace in a folder of the repository speaks only for the runs whose paths start there. */
function isOfFolder({ workspace, store }: Sources, dirs: GitDirs, run: Run): boolean {
  const folder = relative(dirs.top, workspace.root);
  const treeId = store.find(run.lastSnapshot?.id ?? '')?.treeId ?? '';
  const home = homeOf(workspace, run.id);
  return (
    folder === '' ||
    (!!home?.worktree && relative(home.worktree.path, home.root) === folder) ||
    ['', ...workTreeNames(dirs)].some((name) => treeId.endsWith(treeIdOf(name, folder)))
  );
}

async function survey(
  repository: Repository,
  memory: Memory,
  since: number,
): Promise<Pick<Survey, 'candidates' | 'standings'>> {
  const made = await repository.madeHere(since);
  const ids = new Set(made.map(({ id }) => id));
  const standings = await repository.standings([...ids]);
  const pulled = (await repository.newest(since)).filter(({ id }) => !ids.has(id));
  const candidates = [...made.filter(({ id }) => standings.get(id) !== 'gone'), ...pulled]
    .map((commit) => ({
      ...commit,
      number: memory.numbers[commit.id] ?? ++memory.count,
      wasPulled: !ids.has(commit.id),
    }))
    .sort((a, b) => a.number - b.number);
  memory.numbers = Object.fromEntries(candidates.map(({ id, number }) => [id, number]));
  return { candidates, standings };
}

/** Records only what the run does not say already. */
function record({ workspace }: Survey, runId: string, current: Commit[], gone: string[]): void {
  workspace.journal.transaction(() => {
    const run = workspace.journal.get('run', runId);
    if (!run || !isOwn(workspace, run)) return;
    const commits = current
      .slice(-LIMITS.runCommits)
      .filter(({ id }) => !run.commits?.some((known) => known.id === id))
      .map(({ id, subject, seconds }) => ({
        id,
        subject: oneLine(subject, LIMITS.nameChars / 2),
        at: new Date(Math.min(seconds * 1000, Date.now())).toISOString(),
      }));
    const wasCurrent = (id: string): boolean => !!run.commits?.some((known) => known.id === id);
    const replaced = gone.filter(
      (id, index) =>
        wasCurrent(id) ||
        (index >= gone.length - LIMITS.runCommits && !run.replacedCommits?.includes(id)),
    );
    if (commits.length + replaced.length === 0) return;
    workspace.record([{ type: 'run.committed', stream: runId, data: { commits, replaced } }]);
  });
}

async function settle(all: Survey, run: Run, credited: Commit[], at: Progress): Promise<void> {
  const { repository, standings, memory } = all;
  const unknown = credited.flatMap(({ id }) => (standings.has(id) ? [] : id));
  for (const [id, standing] of await repository.standings(unknown)) standings.set(id, standing);
  const numberOf = ({ id }: Commit): number => memory.numbers[id] ?? 0;
  const commits = credited.toSorted((a, b) => a.seconds - b.seconds || numberOf(a) - numberOf(b));
  const state = digest(commits.map(({ id }) => id + standings.get(id)).join());
  if (state === at.settled) return;
  const replaced = await replacedAmong(all, commits, standings);
  const current = commits.filter(({ id }) => !replaced.has(id));
  record(all, run.id, current, [...replaced]);
  at.settled = state;
}

async function linkRun(all: Survey, run: Run, at: Progress): Promise<void> {
  const { repository, changes, signal } = all;
  const work = new RunWork(all, run.id);
  const known = [...(run.replacedCommits ?? []), ...(run.commits ?? []).map(({ id }) => id)];
  const credited = await repository.read([...new Set([...known, ...work.made])]);
  const unjudged = all.candidates.filter(
    ({ id, number, seconds }) =>
      number > at.upTo &&
      seconds >= secondsOf(run.startedAt) &&
      !credited.some((commit) => commit.id === id),
  );
  // A clock's second cannot tell what came just before the run from what came in it.
  const before = run.commit ? await repository.under(unjudged, run.commit) : [];
  const fresh = unjudged.filter((commit) => !before.includes(commit));
  await changes.list(fresh.flatMap(({ id, wasPulled }) => (wasPulled ? [] : id)));
  for (const commit of fresh) {
    signal.throwIfAborted();
    const isEligible = !commit.wasPulled || (await isHostsCopy(all, run, commit, credited));
    if (isEligible && (await carries(all, work, commit, credited))) {
      credited.push(commit);
      // Recorded at once, since the time may be up before the rest is done.
      record(all, run.id, [commit], []);
      at.settled = undefined;
    }
    at.upTo = commit.number;
  }
  await settle(all, run, credited, at);
  at.upTo = all.memory.count;
}

async function linkRuns(
  workspace: Workspace,
  dirs: GitDirs,
  [recent, only]: [Run[], Run?],
  signal: AbortSignal,
): Promise<void> {
  const { journal } = workspace;
  const key = `commits.${relative(dirs.top, workspace.root)}`;
  const memory = journal.getMeta<Memory>(key) ?? { numbers: {}, count: 0, runs: {} };
  const git = new Git(workspace.root, workspace.env, signal);
  const repository = await Repository.open(git, dirs);
  const position = digest(repository.position);
  const due = (only ? [only] : recent).filter((run) => {
    const at = memory.runs[run.id];
    return at?.position !== position || at.files !== filesOf(run);
  });
  if (due.length === 0) return;
  const kept = [...recent, ...due];
  const since = Math.min(...kept.map(({ startedAt }) => secondsOf(startedAt)));
  const found = await survey(repository, memory, since);
  const progress = new Map(kept.map(({ id }) => [id, memory.runs[id] ?? { upTo: 0 }]));
  memory.runs = Object.fromEntries(progress);
  await readStore(workspace, async (store) => {
    const changes = new CommitChanges(git);
    const all = { ...found, workspace, store, git, signal, repository, changes, memory };
    for (const run of due) {
      const at = progress.get(run.id) as Progress;
      if (at.files !== filesOf(run))
        Object.assign(at, { files: filesOf(run), position: undefined, upTo: 0 });
      // One run's damage must not keep the others waiting.
      if (isOfFolder(all, dirs, run)) await linkRun(all, run, at).catch(unlessFatal);
      signal.throwIfAborted();
      at.position = position;
    }
  }).finally(() => journal.setMeta(key, memory));
}

function unlessFatal(error: unknown): void {
  if (!isWaypostError(error) && (error as Error).name !== 'TimeoutError') throw error;
}

/**
 * For the recent runs, or for `only` one of any age. Nothing depends on it, so a fault in git or in
 * the settings ends it quietly, as does the end of its time, and the next call goes on from there.
 */
export async function linkCommits(
  workspace: Workspace,
  { only, withinMs = BUDGET_MS }: { only?: Run; withinMs?: number } = {},
): Promise<void> {
  const dirs = findGit(workspace.root);
  if (!dirs || workspace.isSpooling || (only && !isOwn(workspace, only))) return;
  const recent = workspace.journal
    .list('run', { where: { owner: workspace.id }, order: 'newest', limit: RUNS })
    .filter((run) => isOwn(workspace, run) && Date.now() - Date.parse(run.updatedAt) < WINDOW_MS);
  if (!only && recent.length === 0) return;
  const signal = AbortSignal.timeout(withinMs);
  // Senders follow each other closely, and would all do the same work. One run's is too little to wait for.
  const lock = only ? undefined : await waitForLock(workspace.lockPath('commits'), withinMs);
  try {
    if (only ?? lock) await linkRuns(workspace, dirs, [recent, only], signal).catch(unlessFatal);
  } finally {
    lock?.release();
  }
}
