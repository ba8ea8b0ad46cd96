const KIB = 1024;
const MIB = 1024 * KIB;

/** Sizes that both sides know. docs/operations.md states them for operators. */
export const LIMITS = {
  /** One JSON request. */
  bodyBytes: 8 * MIB,
  /** One event, serialised. */
  eventBytes: 4 * MIB,
  batchEvents: 500,
  nesting: 32,
  /** The JSON values, at any depth, in one event and in any request but a push. */
  eventValues: 200_000,
  requestValues: 25_000,
  /** In one profile. */
  /** How many of a run's latest rounds its record lists. */
  rounds: 200,
  stages: 1000,
  /** One artifact or shared file. */
  blobBytes: 2048 * MIB,
  /** What the server keeps of one attempt's log. The local file is always whole. */
  logChars: 64 * MIB,
  logChunkChars: 64 * KIB,
  /** A task, prompt, output, comment or handoff. */
  textChars: 256 * KIB,
  nameChars: 512,
  pathChars: 4096,
  /** Changed paths named in a checkpoint's event. The snapshot itself has no such limit. */
  changedPaths: 2000,
  /** The largest file whose lines a diff shows. */
  shownBytes: 2 * MIB,
  shownLines: 50_000,
  /** The files that one review takes by their hashes. */
  hashedFiles: 200,
  /** In each list of what a snapshot leaves out. */
  namedPaths: 100,
  /** In each of a checkpoint's lists of commits, and in its list of what git did. */
  commits: 1000,
  gitMoves: 50,
  /** The newest commits that a run lists as carrying its work, and its pull requests. */
  runCommits: 100,
  pullRequests: 20,
  /** The tool calls, and the subagents, that one turn lists. */
  calls: 1000,
  /** All the text in each of those two lists. */
  turnListChars: 4 * MIB,
  /** A tool call's command line, and the end of its output. */
  callChars: 2000,
  /** The fine saves that one event thins. */
  thinnedAtOnce: 500,
  /** The guards of a project or a settings file, and the patterns in each of a guard's lists. */
  guards: 100,
  guardPatterns: 200,
  /** The answers that a question offers, and the questions in one prompt. */
  choices: 20,
  /** The messages and answers that one event reports as heard. */
  heardAtOnce: 1000,
  /** An artifact that people can edit in the browser, and how many of them one pause offers. */
  documentBytes: 256 * KIB,
  documents: 100,
  /** A project's own prices, and the dollars that a million tokens may cost. */
  prices: 200,
  pricePerMillion: 10_000,
} as const;

/** Recurses no deeper than `levels`, so a hostile value cannot overflow the stack. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return children.some((child) => nestsDeeperThan(child, levels - 1));
}

/** Of a value whose depth has been checked. */
export function countValues(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 1;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return children.reduce<number>((sum, child) => sum + countValues(child), 1);
}
