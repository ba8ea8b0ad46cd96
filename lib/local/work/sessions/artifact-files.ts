// The files under a session's `artifacts/`.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, isAbsolute, join, posix, relative, resolve } from 'node:path';
import { codeOf, WaypostError } from '@/lib/domain/errors';
import type { Artifact } from '@/lib/domain/model';
import { oneLine } from '@/lib/domain/text';
import type { Workspace } from '../../store/workspace/workspace';
import { isInside, reachedFrom, resolveInside } from '../../system/paths';

export interface ArtifactPlace {
  /** From `artifacts/`, with `/` between folders. */
  path: string;
  file: string;
}

/** `typed` starts from `artifacts/`. The full path of a file in there is understood too. */
export function locateArtifact(root: string, folder: string, typed: string): ArtifactPlace {
  const base = join(folder, 'artifacts');
  const given = typed.replaceAll('\\', '/');
  const full = reachedFrom(root, resolve(root, given));
  const path = posix.normalize(
    isInside(base, full) ? relative(base, full).replaceAll('\\', '/') : given,
  );
  const refuse = (problem: string, hint: string): WaypostError =>
    new WaypostError('invalid', `The artifact path "${oneLine(typed, 200)}" ${problem}.`, hint);
  const example = 'Give the path of a file from there, such as gates/test.log.';
  if (path === '.' || path.endsWith('/') || /\p{Cc}/u.test(path)) {
    throw refuse('does not name a file', example);
  }
  try {
    const escapes = isAbsolute(path) || /^([a-z]:|\.\.(\/|$))/i.test(path);
    const file = escapes ? undefined : resolveInside(base, path);
    if (!file) throw refuse("leaves the session's artifacts folder", example);
    if (fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
      throw refuse('is a folder', 'Name a file in it.');
    }
    return { path, file };
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') throw refuse('goes through a file', 'Choose another path.');
    if (codeOf(error) === 'ENAMETOOLONG') throw refuse('is too long', 'Choose a shorter one.');
    throw error;
  }
}

/** As `locateArtifact`, and also takes `artifacts/plan.md`, as messages cite it, for `plan.md`. */
export function locateExisting(root: string, folder: string, typed: string): ArtifactPlace {
  const place = locateArtifact(root, folder, typed);
  const inner = /^artifacts\/(.+)/.exec(place.path)?.[1];
  return inner && !fs.existsSync(place.file) ? locateArtifact(root, folder, inner) : place;
}

/** A copy rather than a link, so that editing the file cannot change the stored version. */
export function copyBlobTo(workspace: Workspace, blob: string, folder: string, file: string): void {
  const temporary = join(folder, '.incoming');
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.copyFileSync(workspace.blobs.path(blob), temporary, fs.constants.COPYFILE_FICLONE);
  fs.renameSync(temporary, file);
}

async function hashOfFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of fs.createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/** Puts an artifact's content in the folder, but never over content that is kept nowhere else. */
export async function placeArtifact(
  workspace: Workspace,
  folder: string,
  { path, blob, stream }: Artifact,
): Promise<void> {
  if (!workspace.blobs.has(blob)) return;
  let file: string;
  try {
    ({ file } = locateArtifact(workspace.root, folder, path));
  } catch {
    // A teammate's path that cannot exist here stays in the index only.
    return;
  }
  if (fs.existsSync(file)) {
    const versions = workspace.journal.list('artifact', { stream, where: { path } });
    const earlier = versions.map((version) => version.blob).filter((other) => other !== blob);
    if (earlier.length === 0 || !earlier.includes(await hashOfFile(file))) return;
  }
  copyBlobTo(workspace, blob, folder, file);
}
