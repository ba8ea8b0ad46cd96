import { pushRequestSchema } from '@/lib/protocol/sync';
import { requireGeneration } from '@/lib/server/events/feed';
import { receiveEvents } from '@/lib/server/features/intake/receive';
import { projectRoute } from '@/lib/server/http/auth/route';

export const POST = projectRoute(
  // Nesting is checked for each event, so that one deep event does not block its batch.
  { permission: 'push', schema: pushRequestSchema, maxNesting: Infinity },
  async (access) => {
    await requireGeneration(access.project.id, access.input.generation);
    const results = await receiveEvents(access, access.input.events);
    const [first] = results;
    if (!first || results.some(({ seq }) => seq !== undefined)) return { results };
    const error = {
      code: first.status === 'gone' ? 'gone' : 'invalid',
      message: `No event was stored. ${first.reason}`,
      hint: '"results" has the cause for each event.',
    };
    return Response.json({ error, results }, { status: 422 });
  },
);
