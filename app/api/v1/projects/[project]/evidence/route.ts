import { evidenceRequestSchema } from '@/lib/protocol/evidence';
import { findEvidence } from '@/lib/server/features/evidence';
import { projectRoute } from '@/lib/server/http/auth/route';

export const POST = projectRoute(
  { permission: 'read', schema: evidenceRequestSchema },
  ({ project, input }) => findEvidence(project, input),
);
