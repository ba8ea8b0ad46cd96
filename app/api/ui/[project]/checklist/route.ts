import { nothingSchema } from '@/lib/protocol/api';
import { progressOf } from '@/lib/server/features/queries/checklist';
import { clientAddress } from '@/lib/server/http/auth/origin';
import { projectRoute } from '@/lib/server/http/auth/route';

export const GET = projectRoute(
  { permission: 'view', schema: nothingSchema },
  ({ project, user, request }) => progressOf(project, user.id, clientAddress(request.headers)),
);
