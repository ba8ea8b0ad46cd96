// Builds everything into dist/. A part whose inputs did not change is skipped.
//   node scripts/build.mjs [--force] [prisma] [sqlite] [cli] [library] [web]
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { fingerprint, root, runNode } from './build/inputs.mjs';

const SHARED = [
  'package-lock.json',
  'package.json',
  'tsconfig.json',
  'lib/domain',
  'lib/protocol',
  'lib/sqlite',
];

const PARTS = {
  prisma: {
    inputs: ['package-lock.json', 'prisma', 'scripts/generate-prisma.mjs'],
    output: 'lib/server/generated',
    build: () => runNode('scripts/generate-prisma.mjs'),
  },
  sqlite: {
    inputs: ['package-lock.json', 'scripts/build/sqlite.mjs'],
    output: 'dist/node_modules',
    build: () => runNode('scripts/build/sqlite.mjs'),
  },
  cli: {
    inputs: [...SHARED, 'lib', 'prisma', 'scripts/build-cli.mjs'],
    output: 'dist/cli/waypost.cjs',
    build: () => runNode('scripts/build-cli.mjs'),
  },
  library: {
    inputs: [...SHARED, 'lib/index.ts', 'lib/local', 'scripts/build/library.mjs'],
    output: 'dist/library/index.d.ts',
    build: () => runNode('scripts/build/library.mjs'),
  },
  web: {
    inputs: [
      ...SHARED,
      ...['app', 'components', 'public', 'lib/server', 'prisma'],
      ...['next.config.mjs', 'postcss.config.mjs', 'scripts/build/web.mjs'],
    ],
    output: 'dist/web/.next/BUILD_ID',
    build: () => runNode('scripts/build/web.mjs'),
  },
};

const { values, positionals } = parseArgs({
  options: { force: { type: 'boolean' } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !(name in PARTS));
if (unknown) {
  console.error(`There is no part "${unknown}". Choose from: ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}

const stamps = join(root, '.cache/build');
mkdirSync(stamps, { recursive: true });
for (const [name, part] of Object.entries(PARTS)) {
  // The other parts import the generated clients.
  if (positionals.length > 0 && !positionals.includes(name) && name !== 'prisma') continue;
  const stamp = join(stamps, name);
  const current = fingerprint(part.inputs);
  const built = existsSync(join(root, part.output)) && existsSync(stamp);
  // Progress goes to stderr: `npm pack --json` runs this script and owns stdout.
  if (built && !values.force && readFileSync(stamp, 'utf8') === current) {
    console.error(`${name}: up to date`);
    continue;
  }
  const started = Date.now();
  rmSync(stamp, { force: true });
  part.build();
  writeFileSync(stamp, current);
  console.error(`${name}: built in ${((Date.now() - started) / 1000).toFixed(1)} s`);
}
