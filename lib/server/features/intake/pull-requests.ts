import { changeLink } from '@/lib/domain/pull-requests';
import { requireRecord } from '../../store/records/read';
import { recordFacts } from './facts';
import type { Author } from './write';

/** Doing either twice changes nothing more. */
export async function setPullRequest(
  author: Author,
  { runId, address, remove }: { runId: string; address: string; remove?: boolean },
): Promise<void> {
  const run = await requireRecord(author.project.id, 'run', runId);
  const { drafts } = changeLink(run, address, { remove });
  if (drafts.length > 0) await recordFacts(author, drafts);
}
