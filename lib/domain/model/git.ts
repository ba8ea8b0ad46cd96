// Where a checkpoint stands in its repository, and how it got there. All of it is the word of the
// run's machine, so it may arrange a review and never takes anything out of one.
import { z } from 'zod';
import { LIMITS } from './limits';
import * as v from './values';

export const commitId = z.string().regex(/^[0-9a-f]{40,64}$/, 'expected a commit id');
const commits = z.array(commitId).max(LIMITS.commits);

export const runCommitSchema = z.object({ id: commitId, subject: v.name, at: v.time });
export type RunCommit = z.infer<typeof runCommitSchema>;

export const gitMoveSchema = z.object({
  /** `clear` is a reset that left HEAD where it was, which a stash that is gone again also leaves. */
  kind: z.enum(['commit', 'pull', 'merge', 'rebase', 'checkout', 'reset', 'stash', 'clear']),
  /** The branch or commit that it went to or took in, or a commit's subject. */
  name: v.name.optional(),
});
export type GitMove = z.infer<typeof gitMoveSchema>;

/** What it takes to work out again which of a checkpoint's changes came with commits. */
const gitStepSchema = z.object({
  /** HEAD at the previous snapshot. Absent if there was no commit yet. */
  from: commitId.optional(),
  merging: commitId.optional(),
  /** The run's commits whose changes no earlier checkpoint holds. `amends` is the one it replaced. */
  commits: z.array(z.object({ id: commitId, amends: commitId.optional() })).max(LIMITS.commits),
  resets: z
    .array(z.object({ from: commitId, to: commitId }))
    .max(LIMITS.commits)
    .optional(),
});
export type GitStep = z.infer<typeof gitStepSchema>;

export const checkpointGitSchema = z.object({
  branch: v.name.optional(),
  commit: commitId.optional(),
  /** The other side of a merge that is not committed yet. */
  merging: commitId.optional(),
  /** The newest ancestor of `commit` that the run did not make. */
  base: commitId.optional(),
  /** The commits that the run has made so far, and their rewritten copies. */
  made: commits.optional(),
  /** Those of them that were left on another branch before any checkpoint held their changes. */
  aside: commits.optional(),
  /** The agent has just come into this work tree. What it changed in the last one stays there. */
  entered: z.literal(true).optional(),
  /** With a handoff: the teammate's checkpoint that was brought here, and that these files build on. */
  brought: v.id.optional(),
  /** Set in a sparse checkout, whose snapshot lacks files that nobody deleted. */
  sparse: z.boolean().optional(),
  /** The end of the work tree's reflog: its length, and a hash of its last line. */
  reflog: z.object({ bytes: v.count, last: v.name }).optional(),
  /** What git did since the run's previous snapshot, oldest first. */
  moves: z.array(gitMoveSchema).max(LIMITS.gitMoves).optional(),
  /** The snapshot's changes less what arrived with others' commits. Absent if nothing did. */
  own: v.snapshotRefSchema.omit({ id: true, tree: true, skipped: true }).optional(),
  /** Set with `own`. */
  step: gitStepSchema.optional(),
});
export type CheckpointGit = z.infer<typeof checkpointGitSchema>;
