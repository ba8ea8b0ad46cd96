// What the server knows of how files came to change, for the check at the merge.
import { z } from 'zod';
import { LIMITS } from './limits';
import * as v from './values';

/** A file as git would commit it. `hash` is the SHA-256 of its content. */
export const fileVersionSchema = z.object({
  kind: z.enum(['file', 'executable', 'symlink', 'submodule']),
  hash: v.blobHash,
});
export type FileVersion = z.infer<typeof fileVersionSchema>;

/** A change that no page can show, which a branch review puts before people by its hashes. */
export const hashedChangeSchema = z.object({
  path: v.path,
  before: fileVersionSchema.optional(),
  after: fileVersionSchema.optional(),
  /** Why it cannot be shown. */
  reason: v.name,
});
export type HashedChange = z.infer<typeof hashedChangeSchema>;

export const hashedChangesSchema = z.array(hashedChangeSchema).max(LIMITS.hashedFiles);

const stepSideSchema = fileVersionSchema.partial({ hash: true }).extend({
  /** Of a file whose content was withheld, and so has no hash: its size, and its masked copy. */
  bytes: v.count.optional(),
  masked: v.blobHash.optional(),
});
export type StepSide = z.infer<typeof stepSideSchema>;

/** One file's part of one diff. */
export const stepSchema = z.object({
  runId: v.id,
  /** The approval whose diff it is part of, if that meets the merge rule. */
  approvalId: v.id.optional(),
  /** `read`: its lines were before the reviewers. `hash`: only its hashes were. */
  shown: z.enum(['read', 'hash']).optional(),
  path: v.path,
  oldPath: v.path.optional(),
  before: stepSideSchema.optional(),
  after: stepSideSchema.optional(),
  /** Only its name or its mode changed. */
  keepsContent: z.literal(true).optional(),
});
export type Step = z.infer<typeof stepSchema>;
