// npm run bench -- [name…] [--quick]: runs bench/<name>.bench.ts, each in a process of its own.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
// It doubles Node's own start-up, which would flatter every ratio.
delete process.env.NODE_EXTRA_CA_CERTS;
// Everything measured is on loopback, which a proxy would otherwise be asked for.
process.env.no_proxy = process.env.NO_PROXY = '*';

const flags = process.argv.slice(2).filter((arg) => arg.startsWith('--'));
const wanted = process.argv.slice(2).filter((arg) => !arg.startsWith('--'));
const known = readdirSync('bench').flatMap((file) => file.match(/^(.+)\.bench\.ts$/)?.[1] ?? []);
const unknown = wanted.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(', ')}.`);
  process.exit(2);
}

const node = (...args) => spawnSync(process.execPath, args, { stdio: 'inherit' }).status === 0;
if (!flags.includes('--no-build') && !node('scripts/build.mjs')) process.exit(1);

function measure(name) {
  const [script, report] = [`.cache/bench/${name}.mjs`, `.cache/bench/${name}.json`];
  buildSync({
    stdin: {
      resolveDir: '.',
      contents: `
        import { writeFileSync } from 'node:fs';
        import run from './bench/${name}.bench.ts';
        import { removeSandboxes } from './test/support/sandbox.ts';
        writeFileSync('${report}', JSON.stringify(await run().finally(removeSandboxes)));
        process.exit(0);`,
    },
    outfile: script,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  rmSync(report, { force: true });
  console.error(`Measuring ${name}…`);
  if (node(script, ...flags) && existsSync(report)) return JSON.parse(readFileSync(report, 'utf8'));
  process.exitCode = 1;
  return [{ work: name, measured: 'did not finish', result: '', met: false }];
}

const rows = (wanted.length > 0 ? wanted : known).flatMap(measure);
const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(`\n${cpus().length} × ${cpus()[0].model}, ${memory}, Node ${process.version}\n`);
console.log('| Work | Waypost | Beside | Result | Target | Met |\n|---|---|---|---|---|---|');
for (const { work, measured, beside = '', result, target = '', met } of rows) {
  const verdict = met === undefined ? '' : met ? 'yes' : '**no**';
  console.log(`| ${[work, measured, beside, result, target, verdict].join(' | ')} |`);
}
