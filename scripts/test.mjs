// `npm test`: installs and starts what the checks need, runs them all, and ends with one count.
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { ensureChromium, ensureInstalled, ensurePrograms } from './prerequisites.mjs';
import { installProgram } from './services/programs.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const REPORTS = '.cache/test';
const PROGRAMS = {
  git: 'git',
  zsh: 'zsh',
  fish: 'fish',
  openssl: 'openssl',
  ps: 'procps',
  script: 'bsdutils',
  'firefox-esr': 'firefox-esr',
  tinyproxy: 'tinyproxy-bin',
};
const total = { passed: 0, failed: 0, skipped: 0 };
const summary = [];

function node(args, env) {
  return new Promise((resolve) => {
    spawn(process.execPath, args, { stdio: 'inherit', env: { ...process.env, ...env } })
      .on('error', () => resolve(false))
      .on('exit', (code) => resolve(code === 0));
  });
}

/** A check counts as one test, unless `count` reads its own numbers. A failed one always shows. */
async function check(name, args, { env, count } = {}) {
  const started = Date.now();
  console.log(`\n== ${name}`);
  const ok = await node(args, env);
  const report = `${REPORTS}/${name}.json`;
  const own = count && existsSync(report) && count(JSON.parse(readFileSync(report, 'utf8')));
  const { passed = 0, failed = 0, skipped = 0, flaky } = own || { passed: Number(ok && !count) };
  const failures = Math.max(failed, Number(!ok || passed === 0));
  total.passed += passed;
  total.failed += failures;
  total.skipped += skipped;
  summary.push(
    `${failures ? 'FAILED' : 'ok'.padEnd(6)} ${name} (${Math.round((Date.now() - started) / 1000)} s)`,
  );
  if (flaky) summary.push(`FLAKY  ${flaky} of ${name} passed only at the second try; see above.`);
  return failures === 0;
}

async function runChecks() {
  ensureInstalled('.');
  ensureInstalled('test/clients');
  await ensureChromium();
  for (const program of ensurePrograms(PROGRAMS)) {
    summary.push(`MISSING ${program}: install it for the tests that use it.`);
  }
  for (const program of ['actionlint', 'docker-compose', 'nginx']) {
    try {
      installProgram(program);
    } catch (error) {
      if (process.env.CI) throw error;
      summary.push(`MISSING ${program}: ${error.message}`);
    }
  }
  rmSync(REPORTS, { recursive: true, force: true });
  mkdirSync(REPORTS, { recursive: true });

  const built = await check('build', ['scripts/build.mjs']);
  await Promise.all([
    check('tsc', ['node_modules/typescript/bin/tsc']).then(() =>
      check('layers', ['node_modules/.bin/depcruise', 'lib', 'app', 'components', 'test']),
    ),
    check('eslint', ['node_modules/eslint/bin/eslint.js', '--max-warnings', '0', '.']).then(() =>
      check('prettier', [
        'node_modules/prettier/bin/prettier.cjs',
        '--check',
        '--log-level',
        'warn',
        '.',
      ]),
    ),
  ]);
  if (!built) return;

  const { startServices } = await import('./services/index.mjs');
  const { env, skipped, stop } = await startServices();
  summary.push(...skipped);
  try {
    await check(
      'vitest',
      [
        'node_modules/vitest/vitest.mjs',
        'run',
        '--reporter=default',
        '--reporter=json',
        `--outputFile.json=${REPORTS}/vitest.json`,
      ],
      {
        env,
        count: (report) => ({
          passed: report.numPassedTests,
          failed: report.numFailedTests,
          skipped: report.numPendingTests,
        }),
      },
    );
    await check(
      'playwright',
      ['node_modules/@playwright/test/cli.js', 'test', '--reporter=list,json'],
      {
        env: { ...env, PLAYWRIGHT_JSON_OUTPUT_FILE: `${REPORTS}/playwright.json` },
        count: ({ stats }) => ({
          passed: stats.expected + stats.flaky,
          flaky: stats.flaky,
          failed: stats.unexpected,
          skipped: stats.skipped,
        }),
      },
    );
  } finally {
    await stop();
  }
}

await runChecks().catch((error) => {
  summary.push(`FAILED set-up: ${error.message}`);
  total.failed += 1;
});
console.log(`\n${summary.join('\n')}\n`);
console.log(
  `${total.passed} passed, ${total.failed} failed${total.skipped ? `, ${total.skipped} skipped` : ''}`,
);
process.exitCode = total.failed > 0 ? 1 : 0;
