import { WaypostError } from '@/lib/domain/errors';
import type { UnkeyedCommand } from '@/lib/domain/model';
import type { PersonAccess } from '@/lib/server/features/accounts/access';
import { runDecision } from '@/lib/server/features/intake/decisions';

/** For a decision whose refusal, which names the winner, shows like any other error. */
export async function decideOrFail(
  access: PersonAccess,
  command: UnkeyedCommand & { key?: string },
): Promise<void> {
  const result = await runDecision(access, command);
  if (result.ok) return;
  const { code, message, hint } = result;
  throw new WaypostError(code === 'lost' ? 'conflict' : code, message, hint);
}
