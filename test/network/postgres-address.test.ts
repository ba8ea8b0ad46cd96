// What a PostgreSQL address means, on a server of its own that has TLS.
import { chownSync, mkdtempSync, copyFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { createProject } from '@/lib/server/features/accounts/operator';
import { backUp } from '@/lib/server/features/maintenance/transfer/backup';
import { restore } from '@/lib/server/features/maintenance/transfer/restore';
import { withDatabase } from '@/lib/server/features/maintenance/transfer/tables';
import { closeDatabase, db } from '@/lib/server/store/db';
import { connectPostgres } from '@/lib/server/store/db/postgres-connect';
import { makeCertificate } from '../support/certificates';
import { waitFor } from '../support/sandbox';
import { createPostgresDatabase, hasPostgres, runSql, startPostgres } from '../support/services';

describe.skipIf(!hasPostgres)("PostgreSQL's address", () => {
  const folder = mkdtempSync(join(tmpdir(), 'waypost-tls-'));
  const own = makeCertificate(folder);
  const other = makeCertificate(folder, 'other');
  let postgres: Awaited<ReturnType<typeof startPostgres>>;

  function address(user: string, query = '', host = 'localhost'): string {
    const { port } = new URL(postgres.url);
    return `postgres://${user}:secret@${host}:${port}/postgres?${query}`;
  }

  async function outcome(url: string): Promise<string> {
    try {
      const { client } = await connectPostgres(url);
      const { rows } = await client.query(
        'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()',
      );
      await client.end();
      return rows[0].ssl ? 'encrypted' : 'plain';
    } catch (error) {
      return (error as Error).message;
    }
  }

  beforeAll(async () => {
    process.env.HOME = folder;
    postgres = await startPostgres();
    const [{ data_directory: data }] = await runSql(postgres.url, 'SHOW data_directory');
    const { uid, gid } = statSync(data);
    for (const [from, name] of [
      [own.key, 'server.key'],
      [own.cert, 'server.crt'],
    ] as const) {
      copyFileSync(from, join(data, name));
      chownSync(join(data, name), uid, gid);
    }
    const rules = ['hostssl all secure', 'hostnossl all open', 'host all either,waypost'];
    writeFileSync(join(data, 'pg_hba.conf'), rules.map((rule) => `${rule} all md5\n`).join(''));
    for (const sql of [
      ...['secure', 'open', 'either'].map((name) => `CREATE USER ${name} PASSWORD 'secret'`),
      'CREATE SCHEMA AUTHORIZATION secure',
      'ALTER SYSTEM SET ssl = on',
      'SELECT pg_reload_conf()',
    ])
      await runSql(postgres.url, sql);
    await waitFor(async () => (await outcome(address('secure'))) === 'encrypted', 'TLS');
  });
  afterEach(() => void vi.unstubAllEnvs());
  afterAll(async () => {
    await closeDatabase();
    await postgres.stop();
    rmSync(folder, { recursive: true });
  });

  test.each([
    ['either', '', 'encrypted'],
    ['either', 'sslmode=disable', 'plain'],
    ['secure', 'sslmode=disable', 'no pg_hba.conf entry'],
    ['either', 'sslmode=allow', 'plain'],
    ['secure', 'sslmode=allow', 'encrypted'],
    ['either', 'sslmode=prefer', 'encrypted'],
    ['open', 'sslmode=prefer', 'plain'],
    ['either', 'sslmode=require', 'encrypted'],
    ['open', 'sslmode=require', 'no pg_hba.conf entry'],
    ['either', `sslmode=require&sslrootcert=${other.cert}`, 'certificate'],
    ['either', `sslmode=verify-ca&sslrootcert=${other.cert}`, 'certificate'],
    ['either', 'sslmode=verify-ca', 'certificate'],
    ['either', `sslmode=verify-full&sslrootcert=${own.cert}`, 'encrypted'],
    ['either', 'sslrootcert=system', 'certificate'],
    ['either', 'sslmode=no-verify', 'encrypted'],
    ['either', 'sslmode=verify-full&sslrootcert=/no/such.crt', 'sslrootcert that cannot be read'],
    ['either', 'sslmode=required', 'has the sslmode "required"'],
  ])('%s with %s: %s', async (user, query, expected) => {
    expect(await outcome(address(user, query))).toContain(expected);
  });

  test('only verify-full minds the host name, and the variables stand in for the address', async () => {
    vi.stubEnv('PGSSLROOTCERT', own.cert);
    vi.stubEnv('PGSSLMODE', 'verify-full');
    expect(await outcome(address('either', '', '127.0.0.1'))).toContain('does not match');
    expect(await outcome(address('either', 'sslmode=verify-ca', '127.0.0.1'))).toBe('encrypted');
  });

  test('a server without TLS is refused only where it is required, and a wrong password is named', async () => {
    const { url, drop } = await createPostgresDatabase();
    expect(await outcome(`${url}?sslmode=prefer`)).toBe('plain');
    expect(await outcome(`${url}?sslmode=require`)).toContain('does not support SSL');
    await drop();
    for (const user of ['secure', 'open'])
      expect(await outcome(address(user).replace('secret', 'wrong'))).toContain(
        'password authentication failed',
      );
  });

  test("a backup goes from a user's own schema to a named one, and each keeps to itself", async () => {
    const use = async (url: string, data: string) => {
      await closeDatabase();
      Object.assign(process.env, { DATABASE_URL: url, WAYPOST_DATA: join(folder, data) });
    };
    await use(address('secure', 'sslmode=require'), 'first');
    await createProject('shop');
    await backUp(join(folder, 'backup'));
    await use(`${postgres.url}?schema=Second%20one`, 'second');
    await restore(join(folder, 'backup'));
    await createProject('blog');
    expect(await db().auditEntry.count()).toBe(2);
    const counts = await runSql(
      postgres.url,
      `SELECT (SELECT count(*) FROM secure."Project")::int AS own,
         (SELECT count(*) FROM "Second one"."Project")::int AS named,
         (SELECT count(*) FROM pg_tables WHERE schemaname = 'public')::int AS public`,
    );
    expect(counts).toEqual([{ own: 1, named: 2, public: 0 }]);
  });

  test('data that is in public stays in use, or is pointed to', async () => {
    await withDatabase(postgres.url, ({ client }) =>
      client.project.create({ data: { id: 'old', slug: 'old', name: 'Old' } }),
    );
    await runSql(postgres.url, 'CREATE SCHEMA waypost');
    expect(await withDatabase(postgres.url, ({ client }) => client.project.count())).toBe(1);
    await runSql(postgres.url, `DELETE FROM public."_migrations" WHERE "name" >= '0010'`);
    expect(await outcome(`${postgres.url}?schema=team`)).toContain('kept its data in public');
  });
});
