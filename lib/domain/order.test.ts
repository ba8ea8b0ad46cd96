import { expect, test } from 'vitest';
import { inOrder, type Place } from './order';

const MINUTE = 60_000;

/** The names in their one order, given in the order of arrival with the minute that each claims. */
function ordered(...arrivals: [name: string, minute: number, rest?: Partial<Place>][]): string[] {
  const places = arrivals.map(([name, minute, rest], seq) => ({
    ...{ name, seq, stream: 'task', at: new Date(minute * MINUTE).toISOString() },
    ...rest,
  }));
  return inOrder(places.reverse(), (place) => place).map(({ name }) => name);
}

const LAPTOP = { mayBeLate: true };

test('a note that syncs late stands where it was written', () => {
  expect(ordered(['a', 1], ['c', 3], ['d', 4], ['b', 2, LAPTOP])).toEqual(['a', 'b', 'c', 'd']);
});

test('a reply on the web follows a note from a laptop whose clock is ahead', () => {
  expect(ordered(['note', 9, LAPTOP], ['reply', 2])).toEqual(['note', 'reply']);
});

test('a note dated years ahead does not stay the latest', () => {
  expect(ordered(['wrong', 9e6, LAPTOP], ['next', 2, LAPTOP])).toEqual(['wrong', 'next']);
});

test('equal times keep the order of arrival, and other streams merge by time', () => {
  expect(ordered(['b', 2, LAPTOP], ['c', 2, LAPTOP], ['a', 1, { stream: 'run' }])).toEqual([
    'a',
    'b',
    'c',
  ]);
});
