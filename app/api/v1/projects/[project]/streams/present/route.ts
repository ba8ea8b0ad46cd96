import { nothingSchema } from '@/lib/protocol/api';
import { presentStreams } from '@/lib/server/features/queries/streams';
import { projectRoute } from '@/lib/server/http/auth/route';

export const GET = projectRoute({ permission: 'read', schema: nothingSchema }, ({ project }) =>
  presentStreams(project.id),
);
