// Asks people about the part of a branch that no approval covers. It is a run of two checkpoints:
// the commit as far as it is approved, and the commit.
import { randomUUID } from 'node:crypto';
import type { Version } from '@/lib/domain/diff/changes';
import { splitLines } from '@/lib/domain/diff/lines';
import { WaypostError } from '@/lib/domain/errors';
import type { Approval, FileVersion, HashedChange, SnapshotRef } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { shortId } from '@/lib/domain/references';
import { plural } from '@/lib/domain/text';
import { REVIEW_AGENT } from '@/lib/domain/verify/states';
import { editFiles, type Edits } from '../../snapshots/merge/edit';
import { withCommitted } from '../../snapshots/merge/from-commit';
import { fingerprint, NO_FILES, type FileSet } from '../../snapshots/repository/file-set';
import { writeStore } from '../../snapshots/repository/open';
import { addAside } from '../../snapshots/repository/references';
import { referTo } from '../../snapshots/save';
import type { Workspace } from '../../store/workspace/workspace';
import { submitDecision } from '../../sync/decisions';
import { reasonToWithhold, secretsToKeepBack } from '../../system/secrets';
import { contentsIn } from './branch';
import type { CheckedFile, Verification } from './verify';

const MODES = { file: 0o644, executable: 0o755, symlink: 0o777 };

const bare = (version?: FileVersion): FileVersion | undefined =>
  version && { kind: version.kind, hash: version.hash };

/** Why no page could show this change line by line, if none could. */
async function whyHidden(
  workspace: Workspace,
  { texts }: Verification,
  { change: { path, base, head }, reached }: CheckedFile,
): Promise<string | undefined> {
  if (base?.kind === 'submodule' || head?.kind === 'submodule')
    return head?.kind === 'submodule' ? `it is a submodule, at ${head.id}` : 'it was a submodule';
  if (base?.isInLfs || head?.isInLfs) return 'it is in Git LFS';
  if (!head || reached?.version?.hash === head.hash) return undefined;
  const { known } = await secretsToKeepBack(workspace.secrets);
  for (const version of [head, reached?.version ?? []].flat()) {
    const text = await texts.read(version.hash);
    if (text === undefined) return 'it is binary or too large';
    if (splitLines(text).length > LIMITS.shownLines) return 'it is too large';
    const withheld = await reasonToWithhold(path, [Buffer.from(text, 'latin1')], known);
    if (withheld) return withheld;
  }
  return undefined;
}

/** An open request about the same two sides, if there is one. */
type FindSame = (approvedTree: string, tree: string) => Approval | undefined;

function saveSides(
  workspace: Workspace,
  { git, head, texts }: Verification,
  remainder: readonly CheckedFile[],
  runId: string,
  findSame: FindSame,
): Promise<Approval | [approved: SnapshotRef, commit: SnapshotRef]> {
  return writeStore(workspace, async (store) => {
    const { objects } = store;
    const untouched = remainder.filter(({ reached }) => !reached?.via.length);
    const ids = new Map<string, string>();
    for await (const [{ hash }, content] of contentsIn(
      git,
      untouched.map(({ change }) => change.base),
    ))
      ids.set(hash, objects.write('blob', content));
    const versionOf = async ({ kind, hash }: FileVersion): Promise<Version | undefined> => {
      const text = ids.has(hash) ? undefined : await texts.read(hash);
      const id =
        text === undefined ? ids.get(hash) : objects.write('blob', Buffer.from(text, 'latin1'));
      if (kind === 'submodule' || !id) return undefined;
      return { type: kind === 'symlink' ? kind : 'file', mode: MODES[kind], id };
    };
    const edits: Edits = new Map();
    for (const { change, reached } of remainder)
      edits.set(change.rawPath, reached?.version && (await versionOf(reached.version)));

    const about = { kind: 'import' as const, runId, author: workspace.actor.name, skipped: [] };
    const add = (files: FileSet, message: string): ReturnType<typeof addAside> =>
      addAside(store, { ...about, ...files, message, createdAt: new Date().toISOString() });
    const files = await withCommitted(store, git, head, NO_FILES);
    const soFar = await editFiles(objects, files, edits);
    const same = findSame(fingerprint(soFar), fingerprint(files));
    if (same) return same;
    const approved = add(soFar, `Commit ${shortId(head)}, as far as it is approved`);
    const commit = add(files, `Commit ${shortId(head)}`);
    return [await referTo(store, approved, undefined), await referTo(store, commit, approved)];
  });
}

function refuseOver(limit: number, count: number, which: string): void {
  if (count <= limit) return;
  throw new WaypostError(
    'too_large',
    `${plural(count, 'file')} ${which}, and one review takes ${limit} of those.`,
    'Check out an earlier commit of the branch, and ask about that first.',
  );
}

const openReviews = ({ journal }: Workspace): Approval[] =>
  journal.list('approval', { where: { status: 'open', kind: 'merge' } });

/** Ends this workspace's other open reviews of the same branch, and returns their runs' ids. */
export async function withdrawEarlierReviews(
  workspace: Workspace,
  { stream, seq }: Approval,
): Promise<string[]> {
  const { journal } = workspace;
  const branch = journal.get('run', stream)?.branch;
  const withdrawn: string[] = [];
  for (const open of branch ? openReviews(workspace) : []) {
    const run = journal.get('run', open.stream);
    if (open.seq >= seq || run?.owner !== workspace.id || run.branch !== branch) continue;
    const reason = `Replaced by review ${shortId(stream)}, since the branch has changed.`;
    const { ok } = await submitDecision(workspace, { type: 'run.abort', runId: run.id, reason });
    if (ok) withdrawn.push(run.id);
  }
  return withdrawn;
}

/** Nothing if every file is approved. Asking about the same remainder again gives the same request. */
export async function requestBranchReview(
  workspace: Workspace,
  verification: Verification,
  note?: string,
): Promise<Approval | undefined> {
  const remainder = verification.files.filter(({ state }) => state !== 'approved');
  if (remainder.length === 0) return undefined;
  if (!workspace.link?.shareFiles) {
    throw new WaypostError(
      'forbidden',
      'This workspace keeps file contents to itself, so reviewers would have nothing to read.',
      `Run: waypost link ${workspace.link?.project ?? '<project>'} --share-files`,
    );
  }
  refuseOver(LIMITS.changedPaths, remainder.length, 'are not approved');
  const hashed: HashedChange[] = [];
  for (const file of remainder) {
    const { change, reached } = file;
    const reason = await whyHidden(workspace, verification, file);
    if (reason)
      hashed.push({
        path: change.path,
        before: bare(reached?.version),
        after: bare(change.head),
        reason,
      });
  }
  refuseOver(LIMITS.hashedFiles, hashed.length, 'cannot be shown');
  const { journal } = workspace;
  const stream = randomUUID();
  const findSame: FindSame = (approvedTree, tree) =>
    openReviews(workspace).find((open) => {
      const [from, to] = journal.list('checkpoint', { stream: open.stream });
      const hasSameHashes = JSON.stringify(open.hashed ?? []) === JSON.stringify(hashed);
      return from?.snapshot?.tree === approvedTree && to?.snapshot?.tree === tree && hasSameHashes;
    });
  const sides = await saveSides(workspace, verification, remainder, stream, findSame);
  if (!Array.isArray(sides)) return sides;
  const [approved, snapshot] = sides;
  const { head: commit, baseRef } = verification;
  const context = workspace.runContext();
  const title = `Review of ${context.branch ?? shortId(commit)}`;
  const question =
    note ??
    `${plural(remainder.length, 'file')} of commit ${shortId(commit)} ${remainder.length === 1 ? 'has' : 'have'} changes against \`${baseRef}\` that no approval covers.`;

  return journal.transaction(() => {
    const same = findSame(approved.tree, snapshot.tree);
    if (same) return same;
    const [checkpointId, id] = [randomUUID(), randomUUID()];
    const started = {
      ...context,
      kind: 'session',
      agent: REVIEW_AGENT,
      review: true,
      title,
      commit: verification.base,
    } as const;
    workspace.record([
      { id: stream, type: 'run.started', stream, data: started },
      {
        type: 'checkpoint.saved',
        stream,
        data: { kind: 'start', message: 'Approved so far', snapshot: approved },
      },
      {
        id: checkpointId,
        type: 'checkpoint.saved',
        stream,
        data: { kind: 'manual', message: title, snapshot },
      },
      {
        id,
        type: 'approval.requested',
        stream,
        data: { kind: 'merge', checkpointId, question, hashed },
      },
    ]);
    return journal.get('approval', id);
  });
}
