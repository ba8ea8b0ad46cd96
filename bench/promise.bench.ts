import { playMany } from '../test/promise/model/play';
import { QUICK, type Row } from './support/measure';

export default async function (): Promise<Row[]> {
  const count = QUICK ? 2000 : 100_000;
  const { passes, calls, violations } = playMany(count);
  for (const violation of violations.slice(0, 5)) console.error(violation);
  const figure = (value: number) => value.toLocaleString('en-US');
  return [
    {
      work: `The approval promise, ${figure(count)} sequences`,
      measured: `${figure(passes)} attempts behind a pause, ${figure(calls)} guarded calls`,
      result: `${violations.length} violations`,
      target: '0',
      met: violations.length === 0,
    },
  ];
}
