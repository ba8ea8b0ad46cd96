// `POST /blame`: what runs did to one file. The file as it is now never leaves its machine.
import { z } from 'zod';
import { runStorySchema } from '@/lib/domain/model/blame';
import * as v from '@/lib/domain/model/values';

export const blameRequestSchema = z.object({
  /** The names that the file has had. */
  paths: z.array(v.path).min(1).max(50),
});
export type BlameRequest = z.infer<typeof blameRequestSchema>;

export const blameResponseSchema = z.object({
  /** Newest first. */
  runs: z.array(runStorySchema),
  /** Older runs have changed it too. */
  more: z.boolean(),
});
export type BlameResponse = z.infer<typeof blameResponseSchema>;
