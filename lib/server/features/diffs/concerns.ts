// What a review flags, from the file lists that the server holds.
import { PAUSE_KINDS } from '@/lib/domain/asks';
import { concernsOf, subjectOf } from '@/lib/domain/concerns/concerns';
import type { Compared, Concern, Span, Subject } from '@/lib/domain/concerns/concerns';
import {
  clearsRefusal,
  LOOKED_BACK,
  refusalsIn,
  refusedWorkIn,
  REFUSING,
  UNANSWERED,
} from '@/lib/domain/concerns/refused';
import type { FileLists, RefusedWork, RunHistory } from '@/lib/domain/concerns/refused';
import { isWaypostError } from '@/lib/domain/errors';
import type { Approval, Run } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { plural } from '@/lib/domain/text';
import { mapConcurrently } from '../../concurrency';
import { takesContents } from '../../store/blobs/contents';
import { db } from '../../store/db';
import { getRecords, recordsOf, streamRecords } from '../../store/records/read';
import { isTooBusy } from '../../threads/task';
import { alikePaths, compareListings, sameContent } from './listings';
import { Remembered } from './remembered';
import { diffSummary } from './summary';
import { hasTooManyLines, readText } from './text';
import type { ChangedFile, Side } from './types';

/** Enough of a file to tell whether it is binary. */
const HEAD_BYTES = 8000;
/** Past this much, a file is not read to its end just to count its lines. */
const READ_BYTES = 32 * 1024 * 1024;
const TOO_LARGE = 'too large to compare';

// An open page is drawn again at each of its run's events.
const compared = new Remembered<Compared>(50);
const refused = new Remembered<RefusedWork[]>(50);

async function unseenIn(projectId: string, files: ChangedFile[]): Promise<Compared['changes']> {
  let budget = READ_BYTES;
  const whyNoLines = async (
    side: Side | undefined,
    isText: boolean,
  ): Promise<string | undefined> => {
    if (!side?.blob || side.type === 'folder') return undefined;
    if (side.bytes > LIMITS.shownBytes) return TOO_LARGE;
    const isWhole = side.bytes > LIMITS.shownLines && (budget -= side.bytes) >= 0;
    if (isText && !isWhole) return undefined;
    const content = await readText(projectId, side.blob, isWhole ? LIMITS.shownBytes : HEAD_BYTES);
    if (content.kind === 'binary') return 'binary';
    if (content.kind === 'unavailable') return 'its content is not on the server';
    const isLong = content.kind === 'text' ? hasTooManyLines(content.text) : isWhole;
    return isLong ? TOO_LARGE : undefined;
  };
  const why = async ({
    before,
    after,
    contentChanged,
    linesAdded,
  }: ChangedFile): Promise<string | undefined> => {
    if (!after || !contentChanged) return undefined;
    const withheld = after.withheld ?? before?.withheld;
    if (withheld) return `withheld, because ${withheld}`;
    if (after.masked ?? before?.masked) {
      return 'its secrets are masked';
    }
    const isText = linesAdded !== undefined;
    return (await whyNoLines(after, isText)) ?? whyNoLines(before, isText);
  };
  return mapConcurrently(files, async (file) => {
    const { path, oldPath, status } = file;
    return { path, oldPath, status, unseen: await why(file) };
  });
}

/** A list that is malformed or gone is a finding, and no reason to fail the page. */
async function orElse<T>(read: Promise<T>, instead: (problem: string) => T): Promise<T> {
  try {
    return await read;
  } catch (error) {
    if (isWaypostError(error) && !isTooBusy(error)) return instead(error.message);
    throw error;
  }
}

async function compareSpan(projectId: string, { from, to }: Span): Promise<Compared> {
  if (!to.listing || (from && !from.listing)) {
    const incomplete =
      'Not all of the run’s files have reached the server, so what changed in them is neither shown nor checked. On its machine, run: waypost sync';
    return { changes: [], incomplete };
  }
  const compare = async (): Promise<Compared> => {
    const { files, truncated } = await diffSummary(projectId, to.id, from?.id);
    const cut = `More than ${plural(files.length, 'file')} changed. The rest are neither shown nor checked.`;
    return { changes: await unseenIn(projectId, files), incomplete: truncated ? cut : undefined };
  };
  const key = `${projectId} ${from?.listing} ${to.listing} ${await takesContents(projectId)}`;
  return orElse(compared.get(key, compare), (incomplete) => ({
    changes: [],
    incomplete,
  }));
}

function sharedLists(projectId: string): FileLists {
  return {
    async changed({ listing: from }, { listing: to }) {
      if (!from || !to) return [];
      const found = compareListings(projectId, from, to).then(({ changes }) => changes);
      return (await orElse(found, () => [])).flatMap(({ path, before, after }) =>
        sameContent(before, after) ? [] : path,
      );
    },
    alike: async ({ listing: one }, { listing: other }, paths) =>
      one && other ? orElse(alikePaths(projectId, one, other, paths), () => []) : [],
  };
}

async function refusedWork(
  projectId: string,
  run: Run,
  approval: Approval,
  { reviewed, begunOn }: Subject,
): Promise<RefusedWork[]> {
  if (!reviewed?.listing) return [];
  const newest = { select: { data: true }, take: LOOKED_BACK } as const;
  const answered = async (status: Approval['status']): Promise<Approval[]> =>
    recordsOf(
      'approval',
      await db().approval.findMany({
        where: { projectId, status, kind: { in: [...PAUSE_KINDS] } },
        orderBy: { seq: 'desc' },
        ...newest,
      }),
    );
  const runsThatAre = async (status: Run['status']): Promise<Run[]> =>
    recordsOf(
      'run',
      await db().run.findMany({
        where: { projectId, status },
        orderBy: [{ at: 'desc' }, { seq: 'desc' }],
        ...newest,
      }),
    );
  const [aborted, approved, refusing, unanswered] = await Promise.all([
    runsThatAre('aborted'),
    answered('approved'),
    Promise.all(REFUSING.map(answered)),
    Promise.all(UNANSWERED.map(runsThatAre)),
  ]);
  const beside = unanswered.flat().filter(({ owner }) => owner === run.owner);
  const streams = [...aborted, ...refusing.flat(), ...beside].map(({ stream }) => stream);
  const others = [...new Set(streams)].filter((stream) => stream !== run.id);
  if (others.length === 0) return [];
  const clearing = approved.filter((other) => clearsRefusal(run, approval, other));
  const [runs, cleared, shared] = await Promise.all([
    getRecords(projectId, 'run', others),
    getRecords(
      projectId,
      'checkpoint',
      clearing.map(({ checkpointId }) => checkpointId),
    ),
    db().checkpoint.count({ where: { projectId, stream: { in: others }, listing: { not: null } } }),
  ]);
  const find = async (): Promise<RefusedWork[]> => {
    const refusals = await mapConcurrently(runs, async (other) => {
      const checkpoints = await streamRecords(projectId, 'checkpoint', other.id);
      const approvals = await streamRecords(projectId, 'approval', other.id);
      return refusalsIn({ run: other, checkpoints, approvals });
    });
    return refusedWorkIn({ reviewed, begunOn }, refusals.flat(), cleared, sharedLists(projectId));
  };
  const states = runs.map(({ id, status }) => [id, status]).sort();
  const known = [
    streams,
    states,
    shared,
    begunOn?.listing,
    cleared.map(({ id, listing }) => [id, listing]).sort(),
  ];
  return refused.get(JSON.stringify([projectId, reviewed.id, known]), find);
}

export async function reviewConcerns(
  projectId: string,
  history: RunHistory,
  approval: Approval,
): Promise<{ subject: Subject; concerns: Concern[] }> {
  const subject = subjectOf(history, approval);
  const [own, inherited, found] = await Promise.all([
    subject.own && compareSpan(projectId, subject.own),
    subject.inherited && compareSpan(projectId, subject.inherited),
    refusedWork(projectId, history.run, approval, subject),
  ]);
  return { subject, concerns: concernsOf(subject, { own, inherited, refused: found }, approval) };
}
