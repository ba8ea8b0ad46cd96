// Who may send a message to a run's agent. It acts on that run's machine, with its person's rights.
import { hasRole } from './approval-rules';
import { personOf, presentDriver } from './identity';
import type { Role, Run } from './model';
import { isOpen } from './run-state';

/** The members whom a person lets send messages to their agents. */
export type TellersOf = (userId: string) => readonly string[];

/** A token has no role: `driver` is whom it stands for, and is absent at a workspace's own journal. */
export type Teller = { userId: string; role: Role } | { driver?: string };

export function whyNotOwnRun(driver: string | undefined, run: Run): string | undefined {
  return driver === undefined || driver === presentDriver(run)
    ? undefined
    : `A token reaches only its own person's runs, and this one is ${personOf(run)}'s.`;
}

/** Why this sender may not, or nothing if they may. Pages show it in place of the form. */
export function whyNotTeller(teller: Teller, run: Run, tellersOf: TellersOf): string | undefined {
  if (run.source && !run.takenUp) return 'This run was imported, so no agent is at work on it.';
  if (!isOpen(run)) return 'This run has ended, so no agent would read it.';
  if (!('role' in teller)) return whyNotOwnRun(teller.driver, run);
  const person = presentDriver(run);
  if (!hasRole(teller.role, 'member')) return 'Viewers cannot send an agent a message.';
  const isAllowed =
    hasRole(teller.role, 'admin') ||
    teller.userId === person ||
    (person !== undefined && tellersOf(person).includes(teller.userId));
  return isAllowed
    ? undefined
    : `Only ${personOf(run)}, admins and the members whom they allow can send this agent a message.`;
}

/** Whether a message or an abort has yet to reach the run's agent. */
export function owesAgent({ status, abortHeardAt, unheardIds, source, takenUp }: Run): boolean {
  if (source && !takenUp) return false;
  return status === 'aborted' ? !abortHeardAt : unheardIds !== undefined;
}

/** A branch's review has no agent, and neither has a pipeline that only runs commands. */
export function hasAgent({ review, plan }: Run): boolean {
  return !review && (plan?.stages.some(({ prompt }) => prompt !== undefined) ?? true);
}
