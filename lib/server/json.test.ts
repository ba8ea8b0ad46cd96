import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nestsDeeperThan } from '@/lib/domain/model/limits';
import { flatten } from './json';

test('only a value that is too deep is changed, and it stays too deep', () => {
  const property = fc.property(fc.json({ maxDepth: 5 }), fc.nat(3), (json, levels) => {
    const bytes = Buffer.from(json);
    flatten(bytes, levels);
    if (!nestsDeeperThan(JSON.parse(json), levels)) return void expect(bytes.toString()).toBe(json);
    const left = JSON.parse(bytes.toString());
    expect([levels, levels + 1].map((most) => nestsDeeperThan(left, most))).toEqual([true, false]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('brackets, commas and quotes within a string count for nothing', () => {
  expect(flatten(Buffer.from(JSON.stringify(['[[,\\', '"{,'])), 1)).toBe(3);
});
