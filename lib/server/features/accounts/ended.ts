// What is said to a token, a browser or a workspace whose project or account has been deleted.
import { WaypostError } from '@/lib/domain/errors';
import { UNKNOWN_PROJECT_ID } from '@/lib/protocol/standing';
import { db } from '../../store/db';
import type { Project } from './projects';
import { hashSecret } from './secrets';

export type Deleted = 'project' | 'account';

/** A 401, at which every release's CLI keeps what it has not sent. `deleted` tells it from others. */
function refusal(deleted: Deleted, message: string, next: string): WaypostError {
  const error = new WaypostError('unauthorized', message, `Nothing here was lost. ${next}`);
  return Object.assign(error, { deleted });
}

const day = (at: Date): string => at.toISOString().slice(0, 10);

async function deletionOf(
  secret: string,
): Promise<{ kind: string; slug: string | null; at: Date } | undefined> {
  const where = { secretHash: hashSecret(secret) };
  return (await db().endedCredential.findUnique({ where, include: { deletion: true } }))?.deletion;
}

export async function whyTokenEnded(secret: string): Promise<WaypostError | undefined> {
  const deletion = await deletionOf(secret);
  if (!deletion) return undefined;
  const { kind, slug, at } = deletion;
  const next = 'To work on with no server: waypost unlink.';
  return kind === 'project'
    ? refusal(
        'project',
        `The project ${slug} was deleted on ${day(at)}.`,
        `${next} To send this work to another project: waypost join <its address>`,
      )
    : refusal(
        'account',
        `This token's account was deleted on ${day(at)}.`,
        `${next} With a new account: waypost join`,
      );
}

export async function isOfDeletedAccount(sessionSecret: string | undefined): Promise<boolean> {
  return sessionSecret !== undefined && (await deletionOf(sessionSecret)) !== undefined;
}

/**
 * A workspace knows its project by slug, and would use a token that its machine got for a new
 * project of that slug. A server that was set up anew knows of no deletion, and gets the history.
 */
export async function refuseEarlierLink(
  { id, slug }: Project,
  linkedId: string | null,
): Promise<void> {
  if (linkedId === null || linkedId === id) return;
  const where = { slug, id: linkedId === UNKNOWN_PROJECT_ID ? undefined : linkedId };
  const earlier = await db().deletion.findFirst({ where, orderBy: { at: 'desc' } });
  if (!earlier) return;
  throw refusal(
    'project',
    `This workspace was linked to an earlier project ${slug}, which was deleted on ${day(earlier.at)}.`,
    `To send all of its history to the new ${slug}: waypost link ${slug}. To keep it here: waypost unlink`,
  );
}

/** Only its members are told. To anyone else it is like any project that is not theirs. */
export async function wasDeletedFor(userId: string, slug: string): Promise<boolean> {
  const latest = await db().deletion.findFirst({ where: { slug }, orderBy: { at: 'desc' } });
  return latest?.traces.includes(JSON.stringify(userId)) ?? false;
}
