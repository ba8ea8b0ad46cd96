// Faults of real CLI processes. Each story has a project of its own on one server.
import type { TestServer } from '../../support/server';
import type { Tally } from '../tally';
import { killedGuards, killedHooks, killedRuns, killedSyncs, killedWorkers } from './kills';
import { setScene } from './laptop';
import { fullDisk, releasedBeside, takeOverOffline } from './mishaps';

export const STORIES = {
  'killed runs': killedRuns,
  'killed workers': killedWorkers,
  'killed syncs': killedSyncs,
  'killed hooks': killedHooks,
  'killed guards': killedGuards,
  'a full disk': fullDisk,
  'a take-over while the owner is offline': takeOverOffline,
  'the released CLI beside the new one': releasedBeside,
};

export type StoryName = keyof typeof STORIES;

export async function tellStory(
  name: StoryName,
  { server, tally, seed, size }: { server: TestServer; tally: Tally; seed: number; size: number },
) {
  const scene = await setScene(server, tally, seed, size === 1 ? 1 : Infinity);
  await STORIES[name](scene, size).catch((error: Error) =>
    tally.violations.push(`${name}, with seed ${seed}: ${error.stack}`),
  );
}
