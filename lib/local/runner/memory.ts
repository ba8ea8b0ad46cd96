// Which session of its client a stage's agent can go on in. The ids lie in the run's home and in no
// event, so nothing that a server or another machine says can become a client's argument.
import { isDeepStrictEqual } from 'node:util';
import { isSentBack } from '@/lib/domain/going-back';
import type { Run, Stage } from '@/lib/domain/model';
import { placeAt } from '@/lib/domain/pauses';
import { placeOf } from '../snapshots/repository/place';
import { readRestoreRecord } from '../snapshots/restore/last-restore';
import { homeOf, setHome } from '../work/runs/home';
import type { HeldRun } from './driven-run';
import type { ClientSession } from './providers';

async function lastRestore({ workspace }: HeldRun): Promise<string | undefined> {
  const place = await placeOf(workspace).catch(() => undefined);
  return place && readRestoreRecord(place)?.safety;
}

/** Call it only for a turn that ran to its end. */
export async function rememberSession(
  held: HeldRun,
  stage: string,
  attemptId: string,
  session: ClientSession,
): Promise<void> {
  const { workspace, id } = held;
  const kept = { ...session, stage, attemptId, restore: await lastRestore(held) };
  workspace.journal.quickTransaction(() => {
    const home = homeOf(workspace, id);
    const others = home?.sessions?.filter((other) => other.stage !== stage) ?? [];
    if (home) setHome(workspace, id, { ...home, sessions: [...others, kept] });
  });
}

/** The session of the stage's last attempt, if the stage has something to mend and what it knows still holds. */
export async function sessionToContinue(
  held: HeldRun,
  run: Run,
  stage: Stage,
): Promise<ClientSession | undefined> {
  const { workspace, id, plan } = held;
  const { journal } = workspace;
  if (!isSentBack(stage) && stage.status !== 'failed') return undefined;
  const kept = homeOf(workspace, id)?.sessions?.find(
    ({ attemptId }) => attemptId === stage.lastAttemptId,
  );
  const last = kept && journal.get('attempt', kept.attemptId);
  if (!kept || !last) return undefined;

  const providers = [plan.stages[stage.index]?.provider ?? plan.provider, ...(plan.fallback ?? [])];
  if (!providers.some((provider) => isDeepStrictEqual(provider, kept.provider))) return undefined;
  // Its first prompt quoted what the earlier stages had put out by then.
  for (let index = 0; index < stage.index; index += 1) {
    const earlier = journal.get('attempt', placeAt(journal, run, index)?.stage.lastAttemptId ?? '');
    if (earlier && earlier.seq > last.seq) return undefined;
  }
  return (await lastRestore(held)) === kept.restore ? kept : undefined;
}
