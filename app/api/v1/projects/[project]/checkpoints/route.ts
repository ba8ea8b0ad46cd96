import { checkpointRequestSchema } from '@/lib/protocol/api';
import { screening } from '@/lib/server/events/screening';
import { receiveCheckpoint } from '@/lib/server/features/intake/posted-checkpoint';
import { projectRoute } from '@/lib/server/http/auth/route';

export const POST = projectRoute(
  { permission: 'push', schema: checkpointRequestSchema },
  async ({ input, request, ...access }) => {
    const key = input.key ?? (request.headers.get('idempotency-key') || undefined);
    const { created, ...saved } = await screening({ ...input, artifacts: [] }, () =>
      receiveCheckpoint(access, { ...input, key }),
    );
    return Response.json(saved, { status: created ? 201 : 200 });
  },
);
