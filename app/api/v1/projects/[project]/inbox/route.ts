import { inboxQuerySchema } from '@/lib/protocol/inbox';
import { inboxPage } from '@/lib/server/features/queries/inbox';
import { projectRoute } from '@/lib/server/http/auth/route';

export const GET = projectRoute({ permission: 'read', schema: inboxQuerySchema }, (access) =>
  inboxPage(access, access.input.for),
);
