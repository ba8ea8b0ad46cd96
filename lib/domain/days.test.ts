import { expect, test } from 'vitest';
import { isBackwards, spanOf, zoneBehind } from './days';

test("a day runs from midnight to midnight in the reader's zone, also when the clocks change", () => {
  const { from, to } = spanOf({ from: '2026-03-08', to: '2026-03-08', tz: 'America/New_York' });
  expect([from, to]).toEqual([new Date('2026-03-08T05:00Z'), new Date('2026-03-09T04:00Z')]);
});

test('a date that makes no sense is left out, and an unknown zone is UTC', () => {
  const { from, to } = spanOf({ from: '2026-13-45', to: '2026-01-01', tz: 'Nowhere' });
  expect([from, to]).toEqual([undefined, new Date('2026-01-02T00:00Z')]);
});

test("a preset counts back from the zone's own today", () => {
  const now = Date.parse('2026-06-10T20:00Z');
  expect(spanOf({ when: 'yesterday', tz: 'Asia/Tokyo' }, now)).toEqual({
    from: new Date('2026-06-09T15:00Z'),
    to: new Date('2026-06-10T15:00Z'),
  });
  expect(spanOf({ when: 'week', from: '2020-01-01' }, now)).toEqual({
    from: new Date('2026-06-04T00:00Z'),
    to: new Date('2026-06-11T00:00Z'),
  });
});

test('a zone may be given as minutes behind UTC', () => {
  const start = (minutes: number): Date | undefined =>
    spanOf({ from: '2026-01-02', tz: zoneBehind(minutes) }).from;
  expect(start(-330)).toEqual(new Date('2026-01-01T18:30Z'));
  expect(start(480)).toEqual(new Date('2026-01-02T08:00Z'));
});

test('days are backwards only when two real ones are, and no preset wins', () => {
  const days = { from: '2026-03-02', to: '2026-03-01' };
  expect(isBackwards(days)).toBe(true);
  for (const change of [{ when: 'today' }, { to: days.from }, { to: undefined }, { from: 'junk' }])
    expect(isBackwards({ ...days, ...change })).toBe(false);
});
