// Tries inputs one after another, and notes each before it does, since the next thing may be its end.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { crc32 } from 'node:zlib';
import { seeded } from '../support/random';
import type { Job } from './fuzz';
import { TARGETS } from './targets';

const job: Job = JSON.parse(process.argv[2]);
const report = (line: object) =>
  fs.appendFileSync(join(job.folder, 'report'), `${JSON.stringify(line)}\n`);

// A thread of its own can end a loop that never yields. It goes by processor time, which a busy
// machine does not stretch, and by resident memory, which has the buffers that the heap's limit lacks.
const turn = new Int32Array(new SharedArrayBuffer(4));
const WATCHDOG = `
  const { turn, caps } = require('node:worker_threads').workerData;
  const spent = () => { const { user, system } = process.cpuUsage(); return (user + system) / 1000; };
  let seen, cpu, wall;
  setInterval(() => {
    if (seen !== turn[0] || seen === 0) [seen, cpu, wall] = [turn[0], spent(), Date.now()];
    const cap = process.memoryUsage.rss() > caps.memoryMb * 2 ** 20 ? 'memory'
      : spent() - cpu > caps.cpuMs || Date.now() - wall > caps.wallMs ? 'time' : '';
    if (!cap) return;
    require('node:fs').writeSync(2, 'It passed the cap on ' + cap + '.');
    process.kill(process.pid, 'SIGKILL');
  }, 20);`;
new Worker(WATCHDOG, { eval: true, workerData: { turn, caps: job.caps } });

let position = 0;
for (const [name, { perSecond, generate, check, finds = {} }] of Object.entries(TARGETS)) {
  if (!(job.only?.includes(name) ?? !name.startsWith('broken'))) continue;
  const made = Array.from({ length: Math.ceil(perSecond * job.seconds) }, (_, n) => {
    const make = () => generate(seeded(crc32(`${job.seed} ${name} ${n}`)));
    return [`input ${n}`, make] as const;
  });
  for (const [label, make] of [...Object.entries(finds), ...made]) {
    if ((position += 1) <= job.after) continue;
    Atomics.store(turn, 0, 0);
    const input = make();
    const current = { target: name, label, position, input };
    fs.writeFileSync(join(job.folder, 'current'), JSON.stringify(current));
    Atomics.store(turn, 0, position);
    try {
      await check(input);
      if ('polluted' in {}) throw new Error("It changed every object's prototype.");
      report({ target: name });
    } catch (error) {
      report({ ...current, problem: String((error as Error).stack).slice(0, 1500) });
    }
  }
}
process.exit(0);
