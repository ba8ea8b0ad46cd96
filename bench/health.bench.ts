// How long `/api/health` waits while a production server handles the worst input that it takes.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { createInstallation } from '../test/support/installation';
import { CASES, type Server } from './support/health-cases';
import { ms, percentile, type Row } from './support/measure';

const TARGET_MS = 100;
/** `--only=<words>` keeps the rows that have them. */
const only = process.argv.find((arg) => arg.startsWith('--only='))?.slice(7) ?? '';

// On a thread of its own, since making the input would delay it. A probe is due every 5 ms, and
// counts from then: a silent server would otherwise get few probes, and look well.
const PROBER = `
  const { parentPort, workerData: url } = require('node:worker_threads');
  const { get } = require('node:http');
  let isOver = false;
  parentPort.once('message', () => (isOver = true));
  const probe = () => new Promise((resolve) => get(url, (answer) => answer.resume().on('end', resolve)));
  (async () => {
    await probe();
    parentPort.postMessage('ready');
    const times = [];
    for (let due = performance.now(); !isOver; ) {
      await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
      const sent = performance.now();
      await probe();
      for (; due <= sent; due += 5) times.push(performance.now() - due);
    }
    parentPort.postMessage(times);
  })();`;

async function probed(url: string, work: string, act: () => Promise<unknown>): Promise<Row> {
  const prober = new Worker(PROBER, { eval: true, workerData: `${url}/api/health`, execArgv: [] });
  await once(prober, 'message');
  const start = performance.now();
  await act();
  const took = performance.now() - start;
  // What was due during the last stall must still be asked.
  await new Promise((resolve) => setTimeout(resolve, 20));
  prober.postMessage('over');
  const [times] = (await once(prober, 'message')) as [number[]];
  await prober.terminate();
  const p99 = percentile(times, 99);
  return {
    work,
    measured: `answered in ${ms(took)}`,
    result: `p99 ${ms(p99)}`,
    target: `p99 under ${TARGET_MS} ms`,
    met: p99 < TARGET_MS,
  };
}

export default async function (): Promise<Row[]> {
  const installation = await createInstallation();
  try {
    const server: Server = { ...(await installation.serve()), project: installation.project };
    const rows: Row[] = [];
    for (const [work, prepare] of Object.entries(CASES)) {
      if (!new RegExp(only).test(work)) continue;
      // A small input first, so that loading the route's code is not in the figure.
      await (
        await prepare(server, 0.02)
      )();
      rows.push(await probed(server.server.url, work, await prepare(server, 1)));
    }
    return rows;
  } finally {
    await installation.remove();
  }
}
