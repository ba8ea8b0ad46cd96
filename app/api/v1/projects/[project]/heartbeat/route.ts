import { heartbeatRequestSchema } from '@/lib/protocol/sync';
import { markSeen, markWorker } from '@/lib/server/features/intake/presence';
import { projectRoute } from '@/lib/server/http/auth/route';

export const POST = projectRoute(
  { permission: 'push', schema: heartbeatRequestSchema },
  async ({ input, ...access }) => {
    if (input.runs.length > 0) await markSeen(access.project.id, input.runs);
    if (input.worker) await markWorker(access, input.worker);
  },
);
