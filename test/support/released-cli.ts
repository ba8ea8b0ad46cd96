// The CLI as it was released, built from the repository's history at first use.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join, resolve } from 'node:path';

export const VERSION_1 = '7e6043e';

/** Early releases used better-sqlite3, which takes minutes to compile. Today's driver stands in. */
function lendSqlite(folder: string): void {
  const from = (path: string): string => JSON.stringify(resolve(path));
  const packages = {
    'better-sqlite3': `export { Sqlite as default } from ${from('lib/sqlite/index.ts')};`,
    '@prisma/adapter-better-sqlite3': `
      import { sqliteAdapter } from ${from('lib/server/store/db/sqlite-adapter.ts')};
      export function PrismaBetterSqlite3({ url }) { return sqliteAdapter(url); }`,
  };
  for (const [name, code] of Object.entries(packages)) {
    fs.mkdirSync(join(folder, 'node_modules', name), { recursive: true });
    fs.writeFileSync(join(folder, 'node_modules', name, 'index.js'), code);
  }
}

/** Undefined in a checkout that lacks the commit, such as a shallow one. */
export function releasedCli(commit = VERSION_1): string | undefined {
  const folder = resolve('.cache/releases', commit);
  const cli = join(folder, 'dist/cli/waypost.cjs');
  if (fs.existsSync(cli)) return cli;
  const building = `${folder}.${process.pid}`;
  let sources: Buffer;
  try {
    const paths = ['lib', 'prisma', 'scripts', 'package.json', 'tsconfig.json'];
    sources = execFileSync('git', ['archive', commit, ...paths], {
      maxBuffer: 2 ** 28,
      stdio: 'pipe',
    });
  } catch {
    return undefined;
  }
  fs.mkdirSync(building, { recursive: true });
  execFileSync('tar', ['-x', '-C', building], { input: sources });
  lendSqlite(building);
  execFileSync(process.execPath, ['scripts/build-cli.mjs'], { cwd: building, stdio: 'pipe' });
  try {
    fs.renameSync(building, folder);
  } catch {
    // Another test was first.
    fs.rmSync(building, { recursive: true });
  }
  return cli;
}
