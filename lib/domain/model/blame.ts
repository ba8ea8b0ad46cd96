// What is known of how one file's lines came to be. A journal and a server both tell it this way.
import { z } from 'zod';
import * as v from './values';

const lines = z.array(z.string());

/** Lines have no line ends. In `above` and `below`, a lone line break is the edge of the file. */
const passageSchema = z.object({ above: lines, removed: lines, added: lines, below: lines });
export type Passage = z.infer<typeof passageSchema>;

/** What one checkpoint did to the file. */
const writingSchema = z.object({
  checkpointId: v.id,
  attemptId: v.id.optional(),
  /** False for what people did while the run was not at work. */
  isOwn: z.boolean(),
  from: v.time,
  to: v.time,
  branch: v.name.optional(),
  oldPath: v.path.optional(),
  /** Commits that arrived meanwhile. What they hold is not the run's. */
  arrived: z.array(v.name).optional(),
  /** Absent if the file's content is not to be had. */
  passages: z.array(passageSchema).optional(),
});
export type Writing = z.infer<typeof writingSchema>;

/** The file's part of a diff that was approved under the merge rule. */
const approvedDiffSchema = z.object({
  approvedBy: z.array(v.name),
  passages: z.array(passageSchema),
  /** In place of passages: the content that people approved without reading it. */
  hash: v.blobHash.optional(),
});
export type ApprovedDiff = z.infer<typeof approvedDiffSchema>;

const attemptStorySchema = z.object({
  id: v.id,
  stage: v.name,
  turn: v.count.optional(),
  agent: v.name.optional(),
  model: v.name.optional(),
  prompt: v.text.optional(),
});
export type AttemptStory = z.infer<typeof attemptStorySchema>;

export const runStorySchema = z.object({
  id: v.id,
  title: v.text,
  agent: v.name,
  person: v.text,
  owner: v.name,
  /** All that carry its work, or once did. */
  commits: z.array(v.name),
  writings: z.array(writingSchema),
  attempts: z.array(attemptStorySchema),
  /** Newest first. */
  approved: z.array(approvedDiffSchema),
  /** Why its latest approval does not meet the merge rule, if it does not. */
  shortfall: v.text.optional(),
});
export type RunStory = z.infer<typeof runStorySchema>;
