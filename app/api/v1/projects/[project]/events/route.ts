import { z } from 'zod';
import { requireGeneration } from '@/lib/server/events/feed';
import { storePushed } from '@/lib/server/features/intake/receive';
import { readPush } from '@/lib/server/http/auth/pushed-events';
import { projectRoute } from '@/lib/server/http/auth/route';

export const POST = projectRoute(
  { permission: 'push', schema: z.instanceof(Uint8Array), body: 'bytes' },
  async ({ project, origin, input }) => {
    const { events, generation } = await readPush(input, origin);
    await requireGeneration(project.id, generation);
    const results = await storePushed(project.id, events);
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
