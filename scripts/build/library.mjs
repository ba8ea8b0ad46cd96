// Bundles `import … from 'waypost'` into dist/library, with one file of types.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';
import { root } from './inputs.mjs';

const outdir = join(root, 'dist/library');
rmSync(outdir, { recursive: true, force: true });

await build({
  absWorkingDir: root,
  entryPoints: ['lib/index.ts'],
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  // Bundled CommonJS packages load Node's own modules with `require`.
  banner: {
    js: `import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);`,
  },
  logLevel: 'warning',
});

const types = await rollup({
  input: join(root, 'lib/index.ts'),
  external: [/^node:/],
  plugins: [
    dts({
      respectExternal: true,
      compilerOptions: { incremental: false, baseUrl: root, paths: { '@/*': ['./*'] } },
    }),
  ],
  onwarn({ code, message }) {
    // Users would get `any` in its place.
    if (code === 'UNRESOLVED_IMPORT') throw new Error(message);
  },
});
await types.write({
  file: join(outdir, 'index.d.ts'),
  format: 'es',
  banner: '/// <reference types="node" />',
});
