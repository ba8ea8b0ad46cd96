import { expect, test } from 'vitest';
import { useServer } from '../promise/team';
import { playBranch, type Tally } from './histories';

useServer();

test('verify never passes a line that no reviewer was shown, and seldom refuses one that was', async () => {
  const tally: Tally = { files: 0, shown: 0, holes: [], refused: [] };
  for (let seed = 1; seed <= 4; seed++) await playBranch(seed, tally);
  expect(tally.holes).toEqual([]);
  // Both answers must have come up, or this would prove nothing.
  expect(tally.shown).toBeGreaterThan(10);
  expect(tally.files - tally.shown).toBeGreaterThan(2);
  expect(tally.refused.length / tally.shown).toBeLessThan(0.1);
}, 120_000);
