import { z } from 'zod';
import { pagesTurn } from '@/lib/server/events/turnstile';
import { projectsOf } from '@/lib/server/features/accounts/projects';
import { waitForAnyProject } from '@/lib/server/features/queries/positions';
import { userRoute } from '@/lib/server/http/auth/route';

const schema = z.object({
  after: z.coerce.number().int().nonnegative().default(0),
  wait: z.coerce.number().min(0).max(50).default(0),
});

/** The long poll of pages that span a person's projects. */
export const GET = userRoute({ schema }, async ({ user, input, waitFor }) => {
  const ids = (await projectsOf(user.id)).map(({ id }) => id);
  const options = waitFor(input.wait);
  const cursor = await waitForAnyProject(ids, input.after, options);
  if (cursor !== input.after) await pagesTurn(options);
  return { cursor, changed: [], more: cursor !== input.after };
});
