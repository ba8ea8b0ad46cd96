// The long form of the fuzzing. WAYPOST_TEST_TARGETS names some of the targets, with commas between.
import { mkdirSync, writeFileSync } from 'node:fs';
import { CAPS, describeFinds, fuzz, removeBundle } from '../test/fuzz/fuzz';
import { QUICK, type Row } from './support/measure';

const SEED = Number(process.env.WAYPOST_TEST_SEED ?? 2026);

export default async function fuzzing(): Promise<Row[]> {
  const only = process.env.WAYPOST_TEST_TARGETS?.split(',');
  const seconds = QUICK ? 0.5 : only ? 10 : 4;
  const trials = await fuzz({ seed: SEED, seconds, only }).finally(removeBundle);
  const finds = trials.filter(({ problem }) => problem);
  for (const find of describeFinds(finds)) console.error(`${find}\n`);
  mkdirSync('.cache/fuzz', { recursive: true });
  writeFileSync('.cache/fuzz/finds.json', JSON.stringify(finds));
  return [...new Set(trials.map(({ target }) => target))].map((name) => {
    const found = finds.filter(({ target }) => target === name).length;
    return {
      work: `Fuzzing ${name}`,
      measured: `${trials.filter(({ target }) => target === name).length} inputs`,
      beside: `each within ${CAPS.cpuMs / 1000} s and ${CAPS.memoryMb} MB`,
      result: `${found} finds`,
      target: 'none',
      met: found === 0,
    };
  });
}
