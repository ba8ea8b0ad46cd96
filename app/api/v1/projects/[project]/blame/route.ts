import { blameRequestSchema } from '@/lib/protocol/blame';
import { findStories } from '@/lib/server/features/evidence/stories';
import { projectRoute } from '@/lib/server/http/auth/route';

export const POST = projectRoute(
  { permission: 'read', schema: blameRequestSchema },
  ({ project, input }) => findStories(project, input),
);
