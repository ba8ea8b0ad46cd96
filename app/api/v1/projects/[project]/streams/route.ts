import { streamsQuerySchema } from '@/lib/protocol/sync';
import { namedStreams } from '@/lib/server/features/queries/streams';
import { projectRoute } from '@/lib/server/http/auth/route';

export const GET = projectRoute(
  { permission: 'read', schema: streamsQuerySchema },
  ({ project, input }) => namedStreams(project.id, input),
);
