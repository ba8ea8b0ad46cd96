// npm run demo: the dashboard on SQLite, a sample conversation, and a pipeline that pauses for you.
// npm run dev is the same with --dev: the pages come from their source, and reload as it is edited.
// Everything that it makes is under .demo/. Only Node's own modules can be imported before the install.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { converse, pushByForce } from './demo-conversation.mjs';
import { ensureInstalled } from './prerequisites.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const cli = join(root, 'dist/cli/waypost.cjs');
const folder = join(root, '.demo', String(process.pid));
const shop = join(folder, 'shop');
// The conversation has a copy of its own, so that its work is no part of the pipeline's review.
const secondShop = join(folder, 'shop-shipping');
const dev = process.argv.includes('--dev');
const REVIEWER = 'reviewer@example.com';
const DEVELOPER = 'developer@example.com';

// The person's own data, server, database and proxy stay out of it.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(WAYPOST_|GIT_|CLAUDE|DATABASE_URL$|PORT$)|_proxy$/i.test(name),
);
const own = { WAYPOST_HOME: join(folder, 'home'), WAYPOST_DATA: join(folder, 'server') };
const env = { ...Object.fromEntries(inherited), ...own };

const children = new Set();
let stopping = false;

function start(args, options) {
  const child = spawn(process.execPath, args, { cwd: shop, env, ...options });
  children.add(child);
  return child.once('exit', () => children.delete(child));
}

async function stop(code) {
  if (stopping) return;
  stopping = true;
  // The runner first, so that the server hears that its run was interrupted.
  for (const child of [...children].reverse()) {
    if (child.kill('SIGTERM')) await once(child, 'exit');
  }
  process.exit(code);
}

async function waypost(...args) {
  const running = promisify(execFile)(process.execPath, [cli, '--json', ...args], {
    cwd: shop,
    env,
  });
  running.child.stdin.end();
  return JSON.parse((await running).stdout);
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function newClone(cwd, branch) {
  fs.cpSync(join(root, 'examples/shop'), cwd, { recursive: true });
  const waitForEver = { execution: { stages: { prompts: { timeout: 0 } } } };
  fs.writeFileSync(join(cwd, 'waypost.config.json'), `${JSON.stringify(waitForEver, null, 2)}\n`);
  await waypost('--workspace', cwd, 'guard', 'add', 'history');

  const git = (...args) => promisify(execFile)('git', args, { cwd, env });
  try {
    await git('init', `--initial-branch=${branch}`);
    await git('config', 'user.name', 'Demo Developer');
    await git('config', 'user.email', DEVELOPER);
    await git('add', '--all');
    await git('commit', '--no-verify', '--no-gpg-sign', '--message=Add the shop');
  } catch {
    // Waypost needs no git. The run then shows no branch.
  }
}

async function copySample() {
  fs.mkdirSync(dirname(folder), { recursive: true });
  for (const earlier of fs.readdirSync(dirname(folder))) {
    if (Number(earlier) !== process.pid && isRunning(Number(earlier))) continue;
    fs.rmSync(join(dirname(folder), earlier), { recursive: true, force: true, maxRetries: 3 });
  }
  await newClone(shop, 'main');
  await newClone(secondShop, 'free-shipping');

  const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
  const variables = Object.entries(own).map(([name, value]) => `${name}=${quoted(value)}`);
  const launcher = [
    '#!/bin/sh',
    'unset WAYPOST_URL WAYPOST_TOKEN WAYPOST_PROJECT WAYPOST_PUBLIC_URL DATABASE_URL',
    'unset http_proxy HTTP_PROXY https_proxy HTTPS_PROXY',
    `export ${variables.join(' ')}`,
    `cd ${quoted(shop)} && exec ${quoted(process.execPath)} ${quoted(cli)} "$@"`,
  ];
  fs.writeFileSync(join(folder, 'waypost'), `${launcher.join('\n')}\n`, { mode: 0o755 });
}

/** Resolves with its address once it is ready. */
function serve() {
  const log = join(folder, 'server.log');
  const stdio = ['ignore', 'pipe', dev ? 'inherit' : fs.openSync(log, 'w')];
  // Detached, so that Ctrl-C reaches it through `stop`, after the runner.
  const server = start(
    [
      cli,
      'serve',
      '--json',
      '--port',
      dev ? (process.env.PORT ?? '0') : '0',
      ...(dev ? ['--dev'] : []),
    ],
    { stdio, detached: true },
  );
  server.once('exit', () => {
    if (!stopping)
      console.error(`The server stopped.\n${dev ? '' : fs.readFileSync(log, 'utf8').slice(-4000)}`);
    void stop(1);
  });
  return new Promise((resolve) => {
    let [printed, url] = ['', undefined];
    server.stdout.setEncoding('utf8').on('data', (text) => {
      if (url) return void process.stdout.write(text);
      url = /"url": ?"(.+?)"[^]*\}\n/.exec((printed += text))?.[1];
      if (url) resolve(url);
    });
  });
}

async function setUpTeam(url) {
  const words = ['--share-prompts', '--share-commands'];
  await waypost('admin', 'project', 'create', 'shop', '--name', 'Shop', ...words);
  const addUser = (email, name, ...flags) =>
    waypost('admin', 'user', 'create', email, '--name', name, '--project', 'shop', ...flags);
  await addUser(REVIEWER, 'Demo Reviewer', '--role', 'admin', '--owner');
  await addUser(DEVELOPER, 'Demo Developer');
  const { token } = await waypost('admin', 'token', 'create', 'shop', '--user', DEVELOPER);
  await waypost('login', url, '--token', token);
  for (const dir of [shop, secondShop])
    await waypost('--workspace', dir, 'link', 'shop', '--share-files');
}

/** An earlier session: it ran the tests, left a note on the task and wrote a handoff. */
async function investigate() {
  const agent = (...args) => waypost('--by', 'investigator', ...args);
  const { id: task } = await waypost('task', 'add', 'Some totals are a cent too low');
  const step = ['find-the-cent', 'investigate', 'reproduce'];
  await agent('task', 'claim', task);
  await agent('step', 'start', ...step, 'investigator', 'Find the missing cent', '--task', task);
  // The tests fail, which is the finding.
  await agent('gate', step[0], 'run', 'tests', '--', 'npm', 'test').catch(() => {});
  await agent('step', 'done', ...step, 'Three tests fail on amounts that end in half a cent');
  await agent(
    'note',
    '--done=Traced it to toFixed(2), which rounds 1.005 down',
    '--open=All four calls are still there',
    '--next=Replace them with one rounding helper',
  );
  await agent(
    'handoff',
    'write',
    'half-cents',
    '--title=Half cents round down',
    '--goal=Every total is right to the cent',
    '--pointer=src/cart.js:6 — rounds each line',
    '--pointer=src/tax.js:3 — rounds the tax',
    '--decision=Keep prices as numbers: whole cents would change every caller',
    '--question=Should a refund round half a cent away from zero?',
  );
  await agent('runs', 'finish', step[0]);
  return task;
}

async function demo() {
  ensureInstalled(root);
  const build = start(['scripts/build.mjs', ...(dev ? ['cli'] : [])], {
    cwd: root,
    stdio: 'inherit',
  });
  if ((await once(build, 'exit'))[0] !== 0)
    throw new Error('The build failed. Its output is above.');

  console.log('\nStarting the dashboard, with a sample project…');
  env.PATH = [dirname(process.execPath), env.PATH].join(delimiter);
  await copySample();
  const url = await serve();
  await setUpTeam(url);
  const transcripts = join(folder, 'transcripts');
  const [task, agent] = await Promise.all([
    investigate(),
    converse({ cli, cwd: secondShop, env, transcripts }),
  ]);
  await waypost('--workspace', secondShop, 'sync');
  pushByForce(agent, (child) =>
    children.add(child.once('exit', () => children.delete(child))),
  ).catch((error) => stopping || console.error(error.message));
  const { url: link } = await waypost('admin', 'sign-in-link', REVIEWER);
  console.log(`\nSign in with this link, which works once:\n\n  ${link}\n`);
  console.log(
    'The run below will pause. Open it from the inbox, read the diff, and press Approve.\n',
  );

  const args = ['run', 'ship', 'Round half cents up everywhere', '--streaming', '--task', task];
  await once(start([cli, ...args], { stdio: ['ignore', 'inherit', 'inherit'] }), 'exit');
  if (stopping) return;
  const launcher = relative(process.env.INIT_CWD ?? '.', join(folder, 'waypost'));
  console.log(`
The dashboard stays up at ${url} until you press Ctrl-C.
Its inbox also has a guarded command and a handoff to review, and Runs has a sample conversation to read.
In another terminal, try:
  ${launcher} brief
  ${launcher} run --restore last
  ${launcher} admin sign-in-link ${REVIEWER}`);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void stop(0));
process.on('exit', () => children.forEach((child) => child.kill()));
demo().catch((error) => {
  if (!stopping) console.error(error.message);
  return stop(1);
});
