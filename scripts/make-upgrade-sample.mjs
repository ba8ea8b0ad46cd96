// node scripts/make-upgrade-sample.mjs <commit> [<folder>]
// Has a released commit pause a run, and stores all that it wrote in test/upgrade/fixtures/<commit>,
// for every later version to finish. The commit is built in the folder, unless it is built there already.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { root } from './build/inputs.mjs';
import { startPostgres } from './services/postgres.mjs';
import { findService } from './services/programs.mjs';

/** Journals hold absolute paths, so the work is done at one that says nothing about anybody. */
const PLACE = '/tmp/waypost-sample';

const FILES = {
  '.waypost/agents/ship.yaml': `stages:
  - name: plan
    run: echo Planning && echo plan >> stages.txt && echo '# Ten percent off' > plan.md
    artifacts: [plan.md]
    gate: test -s plan.md
    approval: true
  - name: ship
    run: echo ship >> stages.txt && cat plan.md > shipped.md
`,
  '.gitignore': '*.log\n',
  'src/prices.txt': 'tea 3\r\ncafé 4\r\n',
  'logo.bin': Buffer.from([0, 255, 1, 254]),
};

const [commit, given] = process.argv.slice(2);
if (!commit) {
  console.error('Name a released commit: node scripts/make-upgrade-sample.mjs 7e6043e');
  process.exit(2);
}
const target = join(root, 'test/upgrade/fixtures', commit);
if (fs.existsSync(target)) {
  console.error(`${target} exists already. A released sample must stay as it is.`);
  process.exit(1);
}
const built = resolve(given ?? join(tmpdir(), `waypost-${commit}`));
const cli = join(built, 'dist/cli/waypost.cjs');

function build() {
  fs.mkdirSync(built, { recursive: true });
  const input = execFileSync('git', ['archive', commit], { cwd: root, maxBuffer: 2 ** 28 });
  execFileSync('tar', ['-x', '-C', built], { input });
  // Next does not follow a link out of the project.
  fs.cpSync(join(root, 'node_modules'), join(built, 'node_modules'), {
    recursive: true,
    verbatimSymlinks: true,
  });
  const args = ['scripts/build.mjs', 'cli', 'web'];
  execFileSync(process.execPath, args, { cwd: built, stdio: 'inherit' });
}

/** A repository in `shop` and a WAYPOST_HOME in `waypost-home`, and a server's data in `server`. */
function setUp(name, settings = {}) {
  const folder = join(PLACE, name);
  const cwd = join(folder, 'shop');
  const env = {
    PATH: process.env.PATH,
    HOME: PLACE,
    NODE_OPTIONS: `--require ${join(PLACE, 'hostname.cjs')}`,
    WAYPOST_HOME: join(folder, 'waypost-home'),
    WAYPOST_DATA: join(folder, 'server'),
    WAYPOST_BACKGROUND_SYNC: '0',
    ...settings,
  };
  for (const [path, content] of Object.entries(FILES)) {
    fs.mkdirSync(dirname(join(cwd, path)), { recursive: true });
    fs.writeFileSync(join(cwd, path), content);
  }
  for (const args of ['init -q -b main --template=', 'add -A', 'commit -q -m Start'])
    execFileSync('git', args.split(' '), { cwd, env });

  function waypost(args, { exitCode = 0, input } = {}) {
    const options = { cwd, env, input, encoding: 'utf8' };
    try {
      return JSON.parse(execFileSync(process.execPath, [cli, '--json', ...args], options));
    } catch (error) {
      if (error.status !== exitCode) throw error;
    }
  }
  function pause() {
    waypost(['checkpoint', 'save', 'Before the discount']);
    waypost(['run', 'ship', 'Add a discount', '--no-wait'], { exitCode: 3 });
  }
  return { folder, env, waypost, pause };
}

/** The server has the paused run, and the laptop has one task more, which it has not sent. */
async function pauseOnServer({ env, waypost, pause }) {
  waypost(['admin', 'project', 'create', 'shop']);
  const { token } = waypost(['admin', 'token', 'create', 'shop']);
  const server = spawn(process.execPath, [cli, 'serve', '--port', '0', '--json'], { env });
  try {
    const { url } = JSON.parse((await once(server.stdout, 'data'))[0]);
    waypost(['login', url], { input: token });
    waypost(['link', 'shop', '--share-files']);
    pause();
    waypost(['sync']);
  } finally {
    server.kill();
    await once(server, 'exit');
  }
  waypost(['task', 'add', 'Round the totals']);
}

if (!fs.existsSync(join(built, 'dist/web'))) build();
fs.mkdirSync(PLACE);
try {
  fs.writeFileSync(join(PLACE, 'hostname.cjs'), `require('os').hostname = () => 'laptop';`);
  fs.writeFileSync(
    join(PLACE, '.gitconfig'),
    '[user]\nname = Demo Developer\nemail = developer@example.com\n',
  );

  const alone = setUp('alone');
  alone.pause();
  alone.waypost(['export', '-o', join(alone.folder, 'shop.waypost.tgz')]);

  const sqlite = setUp('sqlite');
  await pauseOnServer(sqlite);
  sqlite.waypost(['admin', 'backup', join(sqlite.folder, 'backup')]);

  const { url, stop } = await startPostgres();
  try {
    const postgres = setUp('postgres', { DATABASE_URL: url });
    await pauseOnServer(postgres);
    // Plain statements, so that the tests need no psql of the right version.
    const pgDump = join(dirname(fs.realpathSync(findService('initdb'))), 'pg_dump');
    const dump = execFileSync(pgDump, ['--inserts', '--no-owner', url], { encoding: 'utf8' });
    fs.writeFileSync(join(postgres.folder, 'dump.sql'), dump.replace(/^(\\|SET ).*\n/gm, ''));
  } finally {
    await stop();
  }

  fs.mkdirSync(target, { recursive: true });
  for (const name of ['alone', 'sqlite', 'postgres']) {
    const file = join(target, `${name}.tar.gz`);
    execFileSync('tar', ['--numeric-owner', '-czf', file, '-C', join(PLACE, name), '.']);
  }
  console.log(`Wrote ${target}`);
} finally {
  fs.rmSync(PLACE, { recursive: true, force: true });
}
