// The history's filters, as its address holds them.
import type { Query } from '@/components/shell/page-props';
import { spanOf } from '@/lib/domain/days';
import type { RunFilter } from '@/lib/server/features/queries/history';

export const FILTER_KEYS = [
  'live',
  'mine',
  'status',
  'agent',
  'person',
  'branch',
  'task',
  'when',
  'from',
  'to',
  'path',
  'commit',
  'pullRequest',
] as const;

export function filterOf(query: Query, readerId: string): RunFilter {
  const { status, agent, person, branch, task, path, commit, pullRequest, cursor } = query;
  const live = query.live === 'true' || undefined;
  const personId = query.mine === 'true' ? readerId : undefined;
  const columns = { status, agent, person, personId, branch, taskId: task };
  return { ...columns, ...spanOf(query), live, path, commit, pullRequest, cursor };
}
