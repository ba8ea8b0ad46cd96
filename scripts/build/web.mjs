// Builds the dashboard, and turns Next's standalone output into a folder that `npm pack` can carry.
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  mkdirSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { filesUnder, root, runNode } from './inputs.mjs';

const standalone = join(root, '.next/standalone');
const target = join(root, 'dist/web');

/**
 * Turbopack loads an external package through a link named `<package>-<hash>`, and tarballs carry
 * no links. So the server's code gets the packages' own names back.
 */
function replaceLinkedPackages() {
  const folder = join(standalone, '.next/node_modules');
  if (!existsSync(folder)) return;
  const links = readdirSync(folder).flatMap((name) =>
    name.startsWith('@') ? readdirSync(join(folder, name)).map((sub) => `${name}/${sub}`) : [name],
  );
  const names = new Map(links.map((link) => [link, link.replace(/-[0-9a-f]{16}$/, '')]));
  for (const [link, name] of names) {
    const linked = realpathSync(join(root, '.next/node_modules', link));
    if (linked !== realpathSync(join(root, 'node_modules', name))) {
      throw new Error(`The dashboard uses a second version of ${name}, in ${linked}.`);
    }
  }
  for (const file of filesUnder(join(standalone, '.next/server'))) {
    if (!file.endsWith('.js')) continue;
    const code = readFileSync(file, 'utf8');
    let replaced = code;
    for (const [link, name] of names) replaced = replaced.replaceAll(link, name);
    if (replaced !== code) writeFileSync(file, replaced);
  }
  rmSync(folder, { recursive: true });
}

runNode('node_modules/next/dist/bin/next', 'build');
replaceLinkedPackages();

// Only these two are kept: Next also copies any `.env` file, and sources that tracing guessed at.
for (const name of readdirSync(standalone)) {
  if (name !== '.next' && name !== 'node_modules') {
    rmSync(join(standalone, name), { recursive: true });
  }
}
for (const file of filesUnder(join(standalone, '.next'))) {
  if (file.endsWith('.nft.json')) rmSync(file);
}
cpSync(join(root, '.next/static'), join(standalone, '.next/static'), { recursive: true });
cpSync(join(root, 'public'), join(standalone, 'public'), { recursive: true });
// The fonts' licence asks that it go wherever they do.
for (const font of readdirSync(join(root, 'node_modules/@fontsource-variable'))) {
  const licence = join(root, 'node_modules/@fontsource-variable', font, 'LICENSE');
  cpSync(licence, join(standalone, 'licenses', `${font}.txt`));
}

// Next reads its settings again at start, where those of the build do not apply.
const { default: config } = await import(pathToFileURL(join(root, 'next.config.mjs')).href);
const { output: _output, outputFileTracingRoot: _root, ...settings } = config;
writeFileSync(
  join(standalone, 'next.config.mjs'),
  `export default ${inspect(settings, { depth: null })};\n`,
);
const routes = filesUnder(join(root, 'app'))
  .filter((file) => /^(page|route)\.tsx?$/.test(basename(file)))
  .map((file) =>
    `/${relative(join(root, 'app'), dirname(file))}`.replaceAll(sep, '/').replace(/\/\(\w+\)/g, ''),
  );
const publicFiles = readdirSync(join(root, 'public')).map((name) => `/${name}`);
writeFileSync(join(standalone, 'routes.json'), JSON.stringify([...routes, ...publicFiles]));

rmSync(target, { recursive: true, force: true });
mkdirSync(join(root, 'dist'), { recursive: true });
renameSync(standalone, target);
