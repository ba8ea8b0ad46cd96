import { z } from 'zod';
import * as v from './values';

export const inboxEntrySchema = z.object({
  kind: z
    .enum([
      'approval',
      'guard',
      'question',
      'prompt',
      'asking',
      'failed',
      'disconnected',
      'paused',
      'handoff',
      'lesson',
    ])
    .describe('`asking` is an agent at its own prompt, which only its terminal can answer.'),
  id: v.id.describe("The approval's, ask's, run's, handoff's or lesson's."),
  runId: v.id.optional(),
  since: v.time,
  title: z.string(),
  about: z.string(),
  person: z.string(),
  page: z.string().describe("Its page, below the project's address."),
});

export type InboxEntry = z.infer<typeof inboxEntrySchema>;
