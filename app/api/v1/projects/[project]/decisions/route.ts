import { decisionRequestSchema } from '@/lib/protocol/sync';
import { requireGeneration } from '@/lib/server/events/feed';
import { screening } from '@/lib/server/events/screening';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { projectRoute } from '@/lib/server/http/auth/route';

export const POST = projectRoute(
  { permission: 'decide', schema: decisionRequestSchema },
  async ({ input, ...access }) => {
    await requireGeneration(access.project.id, input.generation);
    // Several agents may share a token. A signed-in person decides only in their own name.
    const actor = (access.token && input.actor) ?? access.actor;
    return screening(input, () => runDecision({ ...access, actor }, input.command));
  },
);
