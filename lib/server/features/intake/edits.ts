// A reviewer's correction of a document, which only one of two can make to the same version.
import { alreadyDecided } from '@/lib/domain/decide-approval';
import type { Principal } from '@/lib/domain/verdict';
import { forEditing } from '@/lib/domain/diff/line-ends';
import { whyNotEditable, whyNotEditor } from '@/lib/domain/edits';
import { formatBytes } from '@/lib/domain/format';
import type { Artifact, Refusal } from '@/lib/domain/model';
import { getIn } from '@/lib/domain/model/ledger';
import { LIMITS } from '@/lib/domain/model/limits';
import type { Batch } from '../../events/batch';
import { screening, withoutSecrets } from '../../events/screening';
import { sha256 } from '../../hash';
import { putBlob, readBlob } from '../../store/blobs';
import { getRecord } from '../../store/records/read';
import { runTask } from '../../threads/task';
import { typedTask } from './typed-text';
import { complete, write, type Author } from './write';

export interface NewEdit {
  /** Becomes the new version's id, so that sending it again stores it once. */
  key: string;
  approvalId: string;
  /** The version that the editor started from. */
  artifactId: string;
  text: string;
}

export type EditResult = { ok: true; artifactId: string } | Refusal;

const invalid = (message: string, hint?: string): Refusal => ({
  ok: false,
  code: 'invalid',
  message,
  hint,
});

const isClean = (text: string): Promise<boolean> =>
  screening(text, async () => withoutSecrets(text) === text);

/** A document's exact text, if a browser can give back the same bytes. */
async function exactText(projectId: string, { blob, bytes }: Artifact): Promise<string | Refusal> {
  const content =
    bytes === 0 ? Buffer.alloc(0) : await readBlob(projectId, blob, LIMITS.documentBytes);
  if (!content || sha256(content) !== blob)
    return invalid('Its content is not on the server.', "Run `waypost sync` on the run's machine.");
  const text = content.toString();
  if (content.includes(0) || !Buffer.from(text).equals(content))
    return invalid('Only text in UTF-8 can be edited here.', "Edit it on the run's machine.");
  return (await isClean(text))
    ? text
    : invalid('This file holds a secret, so it cannot be edited here.');
}

/** What an editor starts from. */
export async function textToEdit(
  projectId: string,
  artifactId: string,
): Promise<{ ok: true; text: string } | Refusal> {
  const artifact = await getRecord(projectId, 'artifact', artifactId);
  if (!artifact) return invalid('There is no such artifact.', 'Its run may have been deleted.');
  const unfit = whyNotEditable(
    (await getRecord(projectId, 'run', artifact.stream))?.plan,
    artifact,
  );
  const text = unfit ? invalid(unfit) : await exactText(projectId, artifact);
  return typeof text === 'string' ? { ok: true, text: forEditing(text) } : text;
}

async function whyUnfit(text: string): Promise<Refusal | undefined> {
  if (Buffer.byteLength(text) > LIMITS.documentBytes)
    return invalid(`This is more than ${formatBytes(LIMITS.documentBytes)}.`, 'Shorten it.');
  if (text.includes('\0')) return invalid('This is not text: it holds a NUL character.');
  return (await isClean(text))
    ? undefined
    : invalid(
        'This seems to hold a secret, which the whole team could read.',
        'Take it out, and save again.',
      );
}

/** The version to replace, or the result if there is nothing to do. */
function weigh(batch: Batch, principal: Principal, edit: NewEdit): Artifact | EditResult {
  const { ledger, rules } = batch;
  if (principal.kind !== 'person')
    return { ok: false, code: 'forbidden', message: 'Only a signed-in person can edit a file.' };
  if (batch.find(edit.key)) {
    return ledger.get('artifact', edit.key)?.edit?.replaces === edit.artifactId
      ? { ok: true, artifactId: edit.key }
      : invalid('This key was already used for something else.');
  }
  const approval = ledger.get('approval', edit.approvalId);
  const artifact = approval && getIn(ledger, approval.stream, 'artifact', edit.artifactId);
  if (!approval || !artifact)
    return { ok: false, code: 'not_found', message: 'This pause has no such file.' };
  if (approval.status !== 'open') return alreadyDecided(approval);
  const run = ledger.get('run', approval.stream);
  return whyNotEditor(run, principal, rules, { approval, artifact }) ?? artifact;
}

export async function editArtifact(
  author: Author & { principal: Principal },
  edit: NewEdit,
): Promise<EditResult> {
  const { project, principal } = author;
  // First without the text, so that nothing is stored for someone who may not edit.
  const base = await write(project.id, { run: (batch) => weigh(batch, principal, edit) });
  if ('ok' in base) return base;
  const original = await exactText(project.id, base);
  if (typeof original !== 'string') return original;
  const text = await runTask(typedTask, original, edit.text);
  if (text === original) return { ok: true, artifactId: base.id };
  const unfit = await whyUnfit(text);
  if (unfit) return unfit;
  const { hash: blob, bytes } = await putBlob(project.id, Buffer.from(text));

  return write(project.id, {
    run(batch): EditResult {
      const still = weigh(batch, principal, edit);
      if ('ok' in still) return still;
      const { id: replaces, stream, path, inWorkspace } = still;
      const data = {
        path,
        blob,
        bytes,
        inWorkspace,
        edit: { approvalId: edit.approvalId, replaces },
      };
      batch.append(
        complete(author, { id: edit.key, type: 'artifact.saved', stream, data }, batch.now),
      );
      return { ok: true, artifactId: edit.key };
    },
  });
}
