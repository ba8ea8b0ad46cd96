import { budgetQuestion } from '@/lib/domain/budget';
import type { Run } from '@/lib/domain/model';
import { pricesOf } from '../store/settings/prices';
import { checkpointRun } from './checkpoints';
import { recordFacts, type HeldRun } from './driven-run';

/** Call it before an agent starts. True if the run must wait for more budget first. */
export async function pauseAtBudget(held: HeldRun, run: Run): Promise<boolean> {
  if (!run.plan?.budget) return false;
  const { workspace, id: stream } = held;
  const { journal } = workspace;
  const attempts = journal.list('attempt', { stream });
  const approvals = journal.list('approval', { stream, where: { kind: 'budget' } });
  const question = budgetQuestion(run, { attempts, approvals, prices: await pricesOf(workspace) });
  if (!question) return false;
  // A no ends the run, so what a failed or interrupted try got done is saved first.
  const saved = journal.latest('checkpoint', { stream, where: { attemptId: attempts.at(-1)?.id } });
  const checkpoint =
    saved ?? (await checkpointRun(held, { kind: 'manual', message: 'At the budget' }));
  if (checkpoint) {
    const data = { kind: 'budget', checkpointId: checkpoint.id, question, receipts: true } as const;
    recordFacts(held, { type: 'approval.requested', data });
  }
  return true;
}
