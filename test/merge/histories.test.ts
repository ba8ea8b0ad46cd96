import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../promise/team';
import { newTally, playBranch } from './histories';

useServer();

const tally = newTally();
beforeAll(async () => {
  // In 45, a run's diff shows lines that it left alone as moved.
  for (const seed of [1, 2, 3, 45]) await playBranch(seed, tally);
}, 180_000);

test('verify never passes a line that no reviewer was shown, and seldom refuses one that was', () => {
  expect(tally.holes).toEqual([]);
  // Both answers must have come up, or this would prove nothing.
  expect(tally.shown).toBeGreaterThan(10);
  expect(tally.files - tally.shown).toBeGreaterThan(2);
  expect(tally.refused.length / tally.shown).toBeLessThan(0.1);
});

test('blame never credits a run with another’s line, and finds the run of 99% of theirs', () => {
  expect(tally.framed).toEqual([]);
  expect(tally.written).toBeGreaterThan(100);
  expect(tally.missed.length / tally.written, tally.missed.join('\n')).toBeLessThanOrEqual(0.01);
  expect(tally.misapproved).toEqual([]);
});
