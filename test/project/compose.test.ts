import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { findService } from '../../scripts/services/programs.mjs';
import { Sandbox } from '../support/sandbox';

const compose = findService('docker-compose');

/** The image and the compose file settle these. */
const FIXED = /^(DATABASE_URL|PG[A-Z]+|PORT|WAYPOST_(DATA|HOME|HOST)|XDG_DATA_HOME)$/;

const SETTINGS = globSync('lib/server/**/*.ts', { ignore: ['**/*.test.ts', '**/generated/**'] })
  .flatMap((file) => readFileSync(file, 'utf8').match(/(?<=[sS]etting\(')[A-Z\d_]+/g) ?? [])
  .filter((name) => !FIXED.test(name));

// `npm test` installs it, and under CI fails if it cannot. `config` needs no Docker engine.
describe.skipIf(!compose)('compose.yaml', () => {
  const config = (dotEnv: string[]) => {
    const box = new Sandbox({
      'compose.yaml': readFileSync('compose.yaml'),
      '.env': dotEnv.join('\n'),
    });
    const options = { cwd: box.root, env: box.env as NodeJS.ProcessEnv, encoding: 'utf8' as const };
    return spawnSync(compose!, ['config', '--format', 'json'], options);
  };

  test("passes on each of the server's settings, and the proxy", () => {
    expect(SETTINGS).toEqual(expect.arrayContaining(['WAYPOST_OIDC_ISSUER', 'AWS_ACCESS_KEY_ID']));
    const names = [...SETTINGS, 'HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY', 'https_proxy'];
    const given = Object.fromEntries(names.map((name) => [name, `of-${name}`]));
    const lines = Object.entries(given).map((entry) => entry.join('='));
    const { stdout, stderr } = config(['POSTGRES_PASSWORD=placeholder', ...lines]);
    expect(stderr).toBe('');
    expect(JSON.parse(stdout).services.waypost.environment).toMatchObject({
      ...given,
      DATABASE_URL: 'postgres://waypost:placeholder@postgres/waypost',
    });
  });

  test('asks for a password', () => {
    const { status, stderr } = config([]);
    expect([status, stderr]).toEqual([1, expect.stringContaining('Set POSTGRES_PASSWORD in .env')]);
  });
});
