import { PAUSE_KINDS } from '@/lib/domain/asks';
import { LOOKED_BACK, refusalsIn, REFUSING, UNANSWERED } from '@/lib/domain/concerns/refused';
import type { Refusal } from '@/lib/domain/concerns/refused';
import type { History } from '@/lib/domain/review';
import type { Journal } from './journal';

export function historyOf(journal: Journal, stream: string): History {
  return {
    run: journal.get('run', stream),
    checkpoints: journal.list('checkpoint', { stream }),
    approvals: journal.list('approval', { stream }),
  };
}

/** The work that people have lately said no to or left unanswered, in any folder of the repository. */
export function recentRefusals(journal: Journal, owner: string): Refusal[] {
  const newest = { order: 'newest', limit: LOOKED_BACK } as const;
  const refused = [
    ...journal.list('approval', { ...newest, where: { status: REFUSING, kind: PAUSE_KINDS } }),
    ...journal.list('run', { ...newest, where: { status: 'aborted' } }),
    ...journal.list('run', { ...newest, where: { status: UNANSWERED, owner } }),
  ];
  return [...new Set(refused.map(({ stream }) => stream))].flatMap((stream) => {
    const run = journal.get('run', stream);
    return run ? refusalsIn({ ...historyOf(journal, stream), run }) : [];
  });
}
