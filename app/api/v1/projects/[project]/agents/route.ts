import { connectedAgentsSchema } from '@/lib/protocol/joining';
import { noteAgents } from '@/lib/server/features/accounts/tokens';
import { projectRoute } from '@/lib/server/http/auth/route';

export const PUT = projectRoute(
  { permission: 'push', schema: connectedAgentsSchema },
  ({ token, input }) => token && noteAgents(token.id, input.agents),
);
