import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { WaypostError } from '@/lib/domain/errors';
import type { Run } from '@/lib/domain/model';
import { stageId } from '@/lib/domain/model/ledger';
import type { StoredBlob } from '../../store/journal/blobs';
import type { Workspace } from '../../store/workspace/workspace';
import { copyBlobTo, locateArtifact, locateExisting } from './artifact-files';
import { sessionFolder } from './folder';
import { readProgress } from './progress';
import { fetchSession, sessionForWriting, sessionToBe } from './session';
import { reportOnStep, stageName, type StepAddress } from './steps';
import { updateView } from './view';

export interface SavedArtifact {
  path: string;
  bytes: number;
  /** From the workspace's root. */
  file: string;
}

export type ArtifactSource =
  { file: string } | { text: string } | { stream: AsyncIterable<Uint8Array> };

/** The attempt that is going on, which a gate or an artifact with no step of its own belongs to. */
export function runningAttemptId(workspace: Workspace, run: Run): string | undefined {
  const stage = workspace.journal.get('stage', stageId(run.id, run.currentStage ?? ''));
  return stage?.status === 'running' ? stage.lastAttemptId : undefined;
}

async function store(workspace: Workspace, source: ArtifactSource): Promise<StoredBlob> {
  if ('text' in source) return workspace.blobs.put(source.text);
  if ('stream' in source) return workspace.blobs.putStream(source.stream);
  const stat = statSync(source.file, { throwIfNoEntry: false });
  if (stat && !stat.isDirectory()) return workspace.blobs.putFile(source.file);
  const problem = stat ? 'is a folder, not a file' : 'does not exist';
  throw new WaypostError('not_found', `${source.file} ${problem}.`, 'Check the path after --from.');
}

export async function saveArtifact(
  workspace: Workspace,
  session: string,
  typedPath: string,
  source: ArtifactSource,
): Promise<SavedArtifact> {
  const folder = await sessionFolder(workspace, sessionToBe(workspace, session));
  const { path, file } = locateArtifact(workspace.root, folder, typedPath);
  const { blob, bytes } = await store(workspace, source);
  const run = workspace.journal.transaction(() => sessionForWriting(workspace, session));
  // Under the view's lock, so that the last of several writers has both the record and the file.
  await updateView(workspace, run, {
    first() {
      copyBlobTo(workspace, blob, folder, file);
      workspace.record([{ type: 'artifact.saved', stream: run.id, data: { path, blob, bytes } }]);
    },
  });
  return { path, bytes, file: relative(workspace.root, file) };
}

/** Keeps the content of files that are in the session's `artifacts/`, as they are now. */
export async function storeWrittenArtifacts(
  workspace: Workspace,
  session: string,
  typedPaths: string[],
): Promise<(StoredBlob & { path: string })[]> {
  const run = sessionToBe(workspace, session);
  const folder = await sessionFolder(workspace, run);
  const stored = [];
  for (const typed of typedPaths) {
    const { path, file } = locateExisting(workspace.root, folder, typed);
    const saved = workspace.journal.latest('artifact', { stream: run.id, where: { path } });
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) {
      stored.push({ path, ...(await workspace.blobs.putFile(file)) });
    } else if (saved) {
      stored.push({ path, blob: saved.blob, bytes: saved.bytes });
    } else {
      throw new WaypostError(
        'not_found',
        `There is no file ${relative(workspace.root, file)}.`,
        `Write it there, or copy it in: waypost artifact save ${session} ${path} --from <file>`,
      );
    }
  }
  return stored;
}

export async function linkArtifact(
  workspace: Workspace,
  address: StepAddress,
  typedPath: string,
): Promise<SavedArtifact> {
  stageName(address);
  const files = await storeWrittenArtifacts(workspace, address.session, [typedPath]);
  const { folder } = await reportOnStep(workspace, address, (stream, attemptId) =>
    files.map((file) => ({ type: 'artifact.saved', stream, data: { ...file, attemptId } })),
  );
  const { path, bytes } = files[0] as (typeof files)[number];
  return { path, bytes, file: relative(workspace.root, join(folder, 'artifacts', path)) };
}

export interface ListedArtifact {
  path: string;
  bytes: number;
  step?: string;
  /** False for a file that is only in the folder, which no brief or teammate knows of. */
  recorded: boolean;
}

export async function listArtifacts(
  workspace: Workspace,
  session: string,
  prefix = '',
): Promise<ListedArtifact[]> {
  const run = await fetchSession(workspace, session);
  const base = join(await updateView(workspace, run, { verify: true }), 'artifacts');
  const listed = new Map<string, ListedArtifact>();
  const written = run.kind === 'session' && existsSync(base);
  for (const entry of written ? readdirSync(base, { recursive: true, withFileTypes: true }) : []) {
    const file = join(entry.parentPath, entry.name);
    const path = relative(base, file).replaceAll('\\', '/');
    if (entry.isFile()) listed.set(path, { path, bytes: statSync(file).size, recorded: false });
  }
  for (const { path, bytes, stage } of readProgress(workspace.journal, run.id).artifacts) {
    listed.set(path, { path, bytes, step: stage, recorded: true });
  }
  const start = prefix.replaceAll('\\', '/').replace(/^\.\//, '');
  return [...listed.values()]
    .filter(({ path }) => path.startsWith(start))
    .sort((a, b) => a.path.localeCompare(b.path));
}
