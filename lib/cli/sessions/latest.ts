import type { Records, Subject } from '@/lib/domain/model';
import { matchReference } from '@/lib/local/store/workspace/references';
import { findAnywhere } from '@/lib/local/work/older';
import type { Context } from '../terminal';

/**
 * Pulls what the team has done, for a command that shows it. A server that is away only warns,
 * and the reason is returned.
 */
export async function pullLatest(context: Context): Promise<string | undefined> {
  if (!context.workspace.link) return undefined;
  const { refresh } = await import('@/lib/local/sync/refresh');
  const problem = await refresh(context.workspace);
  if (problem) context.warn(`${problem} This is what was known here before.`);
  return problem;
}

/** For a write, which waits for the server only if it names something that is not here yet. */
export async function resolveOrPull<S extends Subject>(
  context: Context,
  subject: S,
  reference: string,
): Promise<Records[S]> {
  const isHere = matchReference(context.workspace, subject, reference).length > 0;
  const away = isHere ? undefined : await pullLatest(context);
  return findAnywhere(context.workspace, subject, reference, away);
}
