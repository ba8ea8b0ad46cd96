import { z } from 'zod';
import { AUDIENCES } from '@/lib/domain/inbox';
import { inboxEntrySchema } from '@/lib/domain/model/inbox';
import * as v from '@/lib/domain/model/values';

export const inboxQuerySchema = z.strictObject({
  for: z.enum(AUDIENCES).optional().describe('`you` by default, or `everyone` for a viewer.'),
});

export const inboxResponseSchema = z.object({
  items: z.array(inboxEntrySchema),
  others: v.count.describe('How many more wait for other people.'),
});
export type InboxResponse = z.infer<typeof inboxResponseSchema>;
