// A handoff's pointers, tested against the snapshots that have been shared since.
import { isWaypostError } from '@/lib/domain/errors';
import { afterRename, MAX_CHECKED_BYTES } from '@/lib/domain/handoff/check-pointer';
import type { FileState, PointerVerdict } from '@/lib/domain/handoff/check-pointer';
import type { Checkpoint, Handoff, Pointer } from '@/lib/domain/model';
import { sha256 } from '../../hash';
import { db, type Prisma } from '../../store/db';
import { getRecord, recordsOf } from '../../store/records/read';
import { Patience } from '../../threads/task';
import { readSharedFile } from './listings';
import { pointerTask } from './text-tasks';

export interface PointerFiles {
  /** The handoff's own checkpoint. */
  written?: Checkpoint;
  /** The newest one that carries on the same work. */
  later?: Checkpoint;
  /** Old and new paths, oldest first. */
  renames: [string, string][];
}

export interface PointerComparison {
  verdict: PointerVerdict;
  then: FileState;
  now: FileState;
}

const RUNS_CONSIDERED = 20;
const CHECKPOINTS_READ = 20;
const POINTERS_CHECKED = 40;
const TOO_SLOW: PointerVerdict = { state: 'unknown', reason: 'comparing its file took too long' };

/**
 * Work goes on in the handoff's run, in a run of its task, or on its branch in a workspace that has
 * its files: the writer's, or one of whoever picked it up there. A teammate's clone of that branch
 * has none of the uncommitted work, so it would make a changed pointer look unchanged.
 */
async function laterWork(
  projectId: string,
  { taskId, pickedUp }: Handoff,
  written: Checkpoint,
): Promise<Prisma.CheckpointWhereInput[]> {
  const run = await getRecord(projectId, 'run', written.stream);
  const branch = written.git?.branch ?? run?.branch ?? null;
  const since = async (
    at: string,
    where: Prisma.RunWhereInput,
    account?: string,
  ): Promise<Prisma.CheckpointWhereInput> => {
    const runs = await db().run.findMany({
      where: { projectId, imported: false, ...where },
      select: { data: true },
      orderBy: [{ at: 'desc' }, { seq: 'desc' }],
      take: RUNS_CONSIDERED,
    });
    const own = recordsOf('run', runs).filter((one) => !account || one.account === account);
    return { stream: { in: own.map(({ id }) => id) }, at: { gte: new Date(at) } };
  };
  const taker = pickedUp?.by.account;
  return Promise.all([
    { stream: written.stream },
    since(written.at, { branch, owner: run?.owner ?? '' }),
    ...(taskId ? [since(written.at, { taskId })] : []),
    ...(taker ? [since(pickedUp.at, { branch }, taker)] : []),
  ]);
}

export async function pointerFiles(projectId: string, handoff: Handoff): Promise<PointerFiles> {
  const { checkpointId, pointers } = handoff;
  const written = checkpointId ? await getRecord(projectId, 'checkpoint', checkpointId) : undefined;
  if (!written?.listing || pointers.length === 0) return { written, renames: [] };
  const OR = await laterWork(projectId, handoff, written);
  const rows = await db().checkpoint.findMany({
    where: { projectId, OR, seq: { gt: written.seq }, listing: { not: null } },
    orderBy: { seq: 'desc' },
    take: CHECKPOINTS_READ,
  });
  const since = recordsOf('checkpoint', rows).reverse();
  const renames = since
    .flatMap(({ snapshot }) => snapshot?.changes ?? [])
    .flatMap(({ oldPath, path }): [string, string][] => (oldPath ? [[oldPath, path]] : []));
  return { written, later: since.at(-1), renames };
}

function stateOf(content: Buffer): FileState {
  const mark = content.subarray(0, 2).toString('hex');
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? 'utf-8';
  const text =
    content.length > MAX_CHECKED_BYTES ? '\0' : new TextDecoder(encoding).decode(content);
  if (!text.includes('\0')) return { kind: 'text', text };
  return { kind: 'opaque', version: sha256(content) };
}

async function readState(
  projectId: string,
  checkpoint: Checkpoint | undefined,
  path: string,
): Promise<FileState> {
  if (!checkpoint?.snapshot) return { kind: 'unknown', reason: 'the handoff has no snapshot' };
  try {
    const file = await readSharedFile(projectId, checkpoint.id, path);
    if (file.state === 'shared') return stateOf(file.content);
    return file.state === 'absent' ? { kind: 'missing' } : { kind: 'unknown', reason: file.reason };
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    return { kind: 'unknown', reason: 'the list of its files cannot be read' };
  }
}

export async function comparePointer(
  projectId: string,
  pointer: Pointer,
  { written, later, renames }: PointerFiles,
  patience = new Patience(),
): Promise<PointerComparison> {
  const then = await readState(projectId, written, pointer.path);
  // Only the machine can tell a mistyped path from one that is ignored, and so in no snapshot.
  if (then.kind === 'missing') {
    const verdict = {
      state: 'unknown',
      reason: "the file is not in the handoff's snapshot",
    } as const;
    return { verdict, then, now: then };
  }
  if (!later && then.kind !== 'unknown') {
    return {
      verdict: { state: 'unknown', reason: 'there is no later work to compare with' },
      then,
      now: then,
    };
  }
  const now = later ? await readState(projectId, later, pointer.path) : then;
  const path = renames.reduce((at, [from, to]) => (at === from ? to : at), pointer.path);
  const renamed =
    now.kind === 'missing' && path !== pointer.path && (await readState(projectId, later, path));
  const check = async (file: FileState): Promise<PointerVerdict> =>
    (await patience.try(pointerTask, pointer, then, file)) ?? TOO_SLOW;
  return renamed && renamed.kind !== 'missing'
    ? { verdict: afterRename(await check(renamed), path), then, now: renamed }
    : { verdict: await check(now), then, now };
}

/** One at a time, so that a page never holds more than two files. */
export async function checkSharedPointers(
  projectId: string,
  pointers: Pointer[],
  files: PointerFiles,
): Promise<PointerVerdict[]> {
  const verdicts: PointerVerdict[] = [];
  if (!files.later) return verdicts;
  const patience = new Patience();
  for (const pointer of pointers.slice(0, POINTERS_CHECKED)) {
    verdicts.push((await comparePointer(projectId, pointer, files, patience)).verdict);
  }
  return verdicts;
}
