// `POST /evidence`: what `waypost verify` compares a commit with.
import { z } from 'zod';
import { stepSchema } from '@/lib/domain/model/evidence';
import { costSchema } from '@/lib/domain/model/prices';
import * as v from '@/lib/domain/model/values';

export const evidenceRequestSchema = z.object({
  paths: z.array(v.path).max(1000),
  /** `approved`: the diffs of approvals that meet the merge rule. `all`: each run's whole change. */
  of: z.enum(['approved', 'all']),
  /** How many runs to look at for each path, newest first. */
  runs: z.int().min(1).max(100),
});
export type EvidenceRequest = z.infer<typeof evidenceRequestSchema>;

/** All but its approvals is the word of the run's machine. */
export const evidenceRunSchema = z.object({
  id: v.id,
  title: v.text,
  agent: v.name,
  person: v.text,
  cost: costSchema,
  gates: z.array(z.object({ name: v.name, result: z.enum(['pass', 'fail']) })),
  /** Those that meet the merge rule. */
  approvals: z.array(z.object({ id: v.id, approvedBy: z.array(v.name) })),
  /** Why its latest approval does not, if it does not. */
  shortfall: v.text.optional(),
});
export type EvidenceRun = z.infer<typeof evidenceRunSchema>;

export const evidenceResponseSchema = z.object({
  /** The merge rule, in words. */
  rule: v.text,
  /** Newest first. */
  steps: z.array(stepSchema),
  runs: z.array(evidenceRunSchema),
  /** The paths that older runs have changed too. */
  more: z.array(v.path),
});
export type Evidence = z.infer<typeof evidenceResponseSchema>;
