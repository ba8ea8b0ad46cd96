import { expect, test } from 'vitest';
import { ticksOf, timeScale } from './time-scale';

const span = (start: number, end: number) => ({ start: start * 1000, end: end * 1000 });

test('work and short waits are drawn to time', () => {
  const scale = timeScale(span(0, 100), [span(0, 20), span(50, 100)]);
  expect([20_000, 50_000, 100_000].map(scale.position)).toEqual([0.2, 0.5, 1]);
  expect(scale.folds).toEqual([]);
});

test("a night's wait is folded, and the work around it keeps its proportions", () => {
  const { position, timeAt, folds } = timeScale(span(0, 40_060), [
    span(0, 20),
    span(40_020, 40_060),
  ]);
  expect(folds).toEqual([span(20, 40_020)]);
  expect(position(20_000)).toBeGreaterThan(0.25);
  expect((1 - position(40_020_000)) / position(20_000)).toBeCloseTo(2);
  expect(timeAt(position(40_030_000))).toBeCloseTo(40_030_000);
});

test('the axis names a fold by its length, and reads no time from within it', () => {
  const whole = span(0, 40_060);
  const ticks = ticksOf(timeScale(whole, [span(0, 30), span(40_030, 40_060)]), whole);
  expect(ticks.filter(({ isFold }) => isFold)).toEqual([
    { position: 0.5, ms: 40_000_000, isFold: true },
  ]);
  expect(ticks.filter(({ ms, isFold }) => !isFold && ms > 30_000 && ms < 40_030_000)).toEqual([]);
});

test('a run that took no time has a scale too', () => {
  expect(timeScale(span(5, 5), [span(5, 5)]).position(5000)).toBe(0);
});
