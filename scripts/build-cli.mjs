// Bundles the CLI into dist/cli. Start-up time shapes this script: Node loads CommonJS faster than
// ES modules, but esbuild only splits ES modules. So it splits first and converts each chunk after,
// and a command then parses only the code that it imports. lib/cli/loader.ts loads the chunks.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, transform } from 'esbuild';
import './generate-prisma.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = join(root, 'dist/cli');
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** Larger chunks are libraries of which a command runs little, so compiling them whole gains nothing. */
const MAX_PRECOMPILED_CHARS = 200_000;

/** Gives one package another module in place of one that it imports. */
function substitute(importer, filter, contents) {
  const namespace = `for-${importer}`;
  return {
    name: namespace,
    setup({ onResolve, onLoad }) {
      onResolve({ filter, namespace: 'file' }, (found) =>
        found.importer.split(/[\\/]/).includes(importer)
          ? { path: found.path, namespace }
          : undefined,
      );
      onLoad({ filter: /./, namespace }, () => ({ contents }));
    },
  };
}

const plugins = [
  // It loads this at once, for subcommands that are programs of their own. Waypost has none.
  substitute(
    'commander',
    /^node:child_process$/,
    `exports.spawn = (...args) => require('child_process').spawn(...args);`,
  ),
];

/** With every function compiled, not only those that run at once. */
function bytecodeOf(filename, code) {
  setFlagsFromString('--no-lazy');
  const script = new Script(code, { filename });
  // V8 takes bytecode only under the flags that were set when it was written.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: { main: 'lib/cli/main.ts' },
  outdir,
  outExtension: { '.js': '.cjs' },
  chunkNames: '[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['pg-native'],
  plugins,
  define: { 'process.env.WAYPOST_VERSION': JSON.stringify(version) },
  write: false,
  metafile: true,
  logLevel: 'warning',
});

const chunks = await Promise.all(
  outputFiles.map(async (file) => {
    const { code } = await transform(file.text, {
      format: 'cjs',
      platform: 'node',
      target: 'node20',
      minifyWhitespace: true,
      lineLimit: 200,
      supported: { 'dynamic-import': false },
      define: { 'import.meta.url': '__moduleUrl', 'import.meta.dirname': '__dirname' },
    });
    const header = code.includes('__moduleUrl')
      ? `var __moduleUrl = require('node:url').pathToFileURL(__filename).href;`
      : '';
    const wrapper = '(function (exports, require, module, __filename, __dirname) {';
    return { name: basename(file.path), code: `${wrapper}'use strict';${header}\n${code}\n});\n` };
  }),
);

const loader = await transform(readFileSync(join(root, 'lib/cli/loader.ts'), 'utf8'), {
  loader: 'ts',
  format: 'cjs',
  target: 'node12',
});

const bytecode = join(outdir, `bytecode-${process.version}-${process.arch}`);
rmSync(outdir, { recursive: true, force: true });
mkdirSync(bytecode, { recursive: true });
for (const { name, code } of chunks) {
  writeFileSync(join(outdir, name), code);
  if (code.length <= MAX_PRECOMPILED_CHARS)
    writeFileSync(join(bytecode, name), bytecodeOf(name, code));
}
writeFileSync(join(outdir, 'waypost.cjs'), `#!/usr/bin/env node\n${loader.code}`, { mode: 0o755 });

// The server's threads. Tinypool starts each from entry/worker.js, beside the chunk that holds it.
await build({
  absWorkingDir: root,
  entryPoints: {
    worker: 'node_modules/tinypool/dist/entry/worker.js',
    thread: 'lib/server/http/thread.ts',
  },
  outdir: join(outdir, 'entry'),
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  // For the CommonJS packages among them.
  banner: {
    js: `const require = (await import('node:module')).createRequire(import.meta.url);`,
  },
  logLevel: 'warning',
});
writeFileSync(join(outdir, 'entry/package.json'), '{ "type": "module" }\n');

// What each chunk holds, for the test of what a quick command loads.
const contents = Object.entries(metafile.outputs).map(([path, { inputs }]) => [
  basename(path),
  Object.keys(inputs),
]);
mkdirSync(join(root, '.cache/build'), { recursive: true });
writeFileSync(join(root, '.cache/build/chunks.json'), JSON.stringify(Object.fromEntries(contents)));
