// What an agent waits for in the middle of its work, and the guards that make it wait.
import { z } from 'zod';
import { LIMITS } from './limits';
import * as v from './values';

const patterns = z.array(v.path).max(LIMITS.guardPatterns).optional();

/** The commands, paths and tools that need a yes. Rules apply to it by its name. */
export const guardSchema = z.object({
  name: v.name,
  command: patterns,
  path: patterns,
  tool: patterns,
});
export type Guard = z.infer<typeof guardSchema>;

/** A tool call that has not run yet, as the person who decides on it sees it. Nothing is cut. */
export const heldCallSchema = z.object({
  tool: v.name,
  /** A shell tool's line. */
  command: v.text.optional(),
  /** Any other tool's input, as JSON or as the patch that it is. */
  input: v.text.optional(),
  /** The files that it would write. */
  paths: z.array(v.path).max(LIMITS.namedPaths).optional(),
  /** Where it would run: relative to the workspace, or absolute if outside it. */
  folder: v.path,
  branch: v.name.optional(),
});
export type HeldCall = z.infer<typeof heldCallSchema>;

const choices = z.array(v.text.min(1)).max(LIMITS.choices);

/** The fields of `approval.requested` that only an ask has. */
export const askFields = {
  /** `guard`: the names of all the guards that the call meets. */
  guards: z.array(v.name).min(1).max(LIMITS.guards).optional(),
  /** `guard` and `prompt`. */
  call: heldCallSchema.optional(),
  /** `question`: what is offered. A person may answer in words of their own too. */
  choices: choices.optional(),
  /** `prompt`: what the client asks, when that is not a permission. */
  questions: z
    .array(z.object({ question: v.text, choices, multiple: z.literal(true).optional() }))
    .max(LIMITS.choices)
    .optional(),
};

/** One for each of a prompt's `questions`. */
export const answersSchema = z.array(v.text).max(LIMITS.choices);
