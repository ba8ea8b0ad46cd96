// Answers `waypost blame`: what each run did to a file, and which of its lines people approved.
import { attemptIdsOf, storyOf, writingsOf, type ReadText } from '@/lib/domain/blame/story';
import { groupBy } from '@/lib/domain/collections';
import type { RunHistory } from '@/lib/domain/concerns/refused';
import { isWaypostError } from '@/lib/domain/errors';
import type { Records, StepSide } from '@/lib/domain/model';
import type { ApprovedDiff, Passage, RunStory } from '@/lib/domain/model/blame';
import { LIMITS } from '@/lib/domain/model/limits';
import type { BlameRequest, BlameResponse } from '@/lib/protocol/blame';
import { inGroups } from '../../concurrency';
import { sha256 } from '../../hash';
import { takesContents } from '../../store/blobs/contents';
import { database, inProject } from '../../store/db';
import { getRecords, recordsOf } from '../../store/records/read';
import { TABLES } from '../../store/records/tables';
import { breathe } from '../../threads/breathe';
import { runTask } from '../../threads/task';
import { listedFiles } from '../diffs/listings';
import { Remembered } from '../diffs/remembered';
import { readText } from '../diffs/text';
import { passagesTask } from '../diffs/text-tasks';
import { approvedSteps, judgingIn, runsOf, type Project } from '.';
import { countingReviews, shortfallOf, type Judging } from './reviews';

/** Of each of a file's names, the newest. */
const RUNS = 1000;
/** Once the newer runs' lines come to this much, the older are left out. */
const ANSWER_CHARS = LIMITS.bodyBytes;
const REMEMBERED_RUNS = 2000;
/** Work that wrote more is not kept in memory. */
const REMEMBERED_CHARS = 32 * 1024;

type Findings = Pick<RunStory, 'writings' | 'approved' | 'shortfall'>;

/** Most of a file's runs are long over, and would be compared anew for everyone who asks. */
const remembered = new Remembered<Findings & { chars: number }>(REMEMBERED_RUNS);

async function byRun<K extends 'checkpoint' | 'approval'>(
  projectId: string,
  kind: K,
  ids: string[],
): Promise<Map<string, Records[K][]>> {
  const records: Records[K][][] = [];
  for (const group of inGroups(ids)) {
    const rows = await database().query<{ data: string }>(
      `SELECT "data" FROM "${TABLES[kind]}"
       WHERE ${inProject()} AND "stream" IN (${group.map(() => '?').join()})`,
      [projectId, ...group],
    );
    records.push(recordsOf(kind, rows));
  }
  return groupBy(
    records.flat().sort((a, b) => a.seq - b.seq),
    ({ stream }) => stream,
  );
}

async function textOf(projectId: string, blob?: string): Promise<string | undefined> {
  const found = blob ? await readText(projectId, blob, LIMITS.shownBytes) : undefined;
  return found?.kind === 'text' ? Buffer.from(found.text, 'latin1').toString() : undefined;
}

/** A masked copy serves for all lines but those with a secret. */
function textsIn(projectId: string): ReadText {
  const find = listedFiles(projectId);
  return async ({ listing }, path) => {
    if (!listing) return undefined;
    try {
      const file = await find(listing, path);
      if (file?.type !== 'file') return '';
      return await textOf(projectId, file.blob ?? file.masked?.blob);
    } catch (error) {
      if (isWaypostError(error) && ['invalid', 'not_found'].includes(error.code)) return undefined;
      throw error;
    }
  };
}

const compare = (before: string, after: string): Promise<Passage[]> =>
  runTask(passagesTask, before, after);

async function examine(
  projectId: string,
  history: RunHistory,
  { paths, judging, read }: { paths: ReadonlySet<string>; judging: Judging; read: ReadText },
): Promise<Findings> {
  const reviews = await countingReviews(projectId, history, judging);
  const sideText = async (side?: StepSide): Promise<string | undefined> =>
    side ? textOf(projectId, side.hash) : '';
  const approved: ApprovedDiff[] = [];
  for (const step of await approvedSteps(projectId, reviews, paths)) {
    const { approvedBy } = reviews.find(({ approval }) => approval.id === step.approvalId) ?? {};
    if (!approvedBy || !step.shown || !step.after || step.keepsContent) continue;
    if (step.shown === 'hash') approved.push({ approvedBy, passages: [], hash: step.after.hash });
    else {
      const [before, after] = await Promise.all([sideText(step.before), sideText(step.after)]);
      if (before !== undefined && after !== undefined)
        approved.push({ approvedBy, passages: await compare(before, after) });
    }
  }
  const writings = await writingsOf(history.run, history.checkpoints, paths, read, compare);
  return { writings, approved, shortfall: shortfallOf(history, reviews, judging) };
}

export async function findStories(project: Project, request: BlameRequest): Promise<BlameResponse> {
  const { id: projectId } = project;
  const [{ members, ...judging }, { ids, more }, hasContents] = await Promise.all([
    judgingIn(project),
    runsOf(projectId, { paths: request.paths, of: 'all', runs: RUNS }),
    takesContents(projectId),
  ]);
  const [found, checkpoints, approvals] = await Promise.all([
    getRecords(projectId, 'run', ids),
    byRun(projectId, 'checkpoint', ids),
    byRun(projectId, 'approval', ids),
  ]);
  const runs = new Map(found.map((run) => [run.id, run]));
  const asked = { paths: new Set(request.paths), judging, read: textsIn(projectId) };
  const roles = members.map(({ id, role }) => [id, role]);
  const setting = sha256(
    JSON.stringify([projectId, request.paths, judging.rule, roles, hasContents]),
  );
  const examined: (Findings & { history: RunHistory })[] = [];
  let charsLeft = ANSWER_CHARS;
  for (const run of ids.flatMap((id) => runs.get(id) ?? [])) {
    if (charsLeft <= 0) break;
    await breathe();
    const history = {
      run,
      checkpoints: checkpoints.get(run.id) ?? [],
      approvals: approvals.get(run.id) ?? [],
    };
    const key = sha256(setting + JSON.stringify(history));
    const { chars, ...findings } = await remembered.get(key, async () => {
      const fresh = await examine(projectId, history, asked);
      const isWhole = fresh.writings.every(({ passages }) => passages);
      const { length } = JSON.stringify(fresh);
      if (!isWhole || length > REMEMBERED_CHARS) remembered.forget(key);
      return { ...fresh, chars: length };
    });
    charsLeft -= chars;
    examined.push({ ...findings, history });
  }
  const attemptIds = attemptIdsOf(examined.flatMap(({ writings }) => writings));
  const attempts = groupBy(
    await getRecords(projectId, 'attempt', attemptIds),
    ({ stream }) => stream,
  );
  return {
    runs: examined.map(({ history, writings, ...rest }) => ({
      ...storyOf(history, writings, attempts.get(history.run.id) ?? []),
      ...rest,
    })),
    more: more.length > 0 || examined.length < runs.size,
  };
}
