// One connection to PostgreSQL, and what making it found out: whether to use TLS, and the schema.
import pg from 'pg';
import { codeOf, isWaypostError, messageOf, WaypostError } from '@/lib/domain/errors';
import { isUnavailable } from './errors';
import { parsePostgresUrl, type PostgresAddress } from './postgres-url';

export interface Connection {
  client: pg.Client;
  /** For more connections like it. */
  config: pg.ClientConfig;
  schema: string;
}

const CONNECT_TIMEOUT_MS = 15_000;
const NO_TLS = /does not support SSL/;
/** Releases before this migration ignored `?schema=`. */
const FIRST_WITH_SCHEMAS = '0010';

function unreachable(error: unknown): WaypostError {
  const why = messageOf(error) || String(codeOf(error));
  const hint = NO_TLS.test(why)
    ? 'Turn on TLS in PostgreSQL, or use sslmode=prefer.'
    : /certificate/.test(why)
      ? "Name the certificate's authority with sslrootcert=<file>, and use the host name that it was made for."
      : 'Check DATABASE_URL, and that the database exists.';
  const message = `Cannot reach the PostgreSQL database: ${why}.`;
  return new WaypostError('unreachable', message, hint, { cause: error });
}

async function open(
  { connectionString, attempts }: PostgresAddress,
  extra: pg.ClientConfig,
): Promise<Omit<Connection, 'schema'>> {
  const failures: unknown[] = [];
  for (const ssl of attempts) {
    const config = {
      connectionString,
      ssl,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      application_name: 'waypost',
    };
    try {
      // The query under way fails with the same error.
      const client = new pg.Client({ ...config, ...extra }).on('error', () => {});
      await client.connect().catch((error: unknown) => {
        client.connection.stream.destroy();
        throw error;
      });
      return { client, config };
    } catch (error) {
      failures.push(error);
      if (isUnavailable(error) || /timeout/.test(messageOf(error))) break;
    }
  }
  // That one of two ways is closed (28000 is pg_hba.conf's refusal) says less than the other's fault.
  const telling = failures.filter((error) => !NO_TLS.test(messageOf(error)));
  throw unreachable(
    telling.find((error) => codeOf(error) !== '28000') ?? telling[0] ?? failures[0],
  );
}

/** The first schema on the user's search path with an installation that the user may write to. */
async function installedSchema(client: pg.Client): Promise<string | undefined> {
  const { rows } = await client.query<{ name: string }>(
    `SELECT n.nspname AS name FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
     WHERE c.relname = '_migrations' AND n.nspname = ANY (current_schemas(false))
       AND has_table_privilege(c.oid, 'INSERT')
       AND EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = 'AgentToken')
     ORDER BY array_position(current_schemas(false), n.nspname) LIMIT 1`,
  );
  return rows[0]?.name;
}

/** An upgrade must not come up empty beside the data that the same address used to open. */
async function refuseIfStranded(client: pg.Client, named: string, old: string): Promise<void> {
  const table = (schema: string): string => `${pg.escapeIdentifier(schema)}."_migrations"`;
  const { rows } = await client.query<{ stranded: boolean }>(
    `SELECT to_regclass($1) IS NULL AND max("name") < $2 AS stranded FROM ${table(old)}`,
    [table(named), FIRST_WITH_SCHEMAS],
  );
  if (!rows[0]?.stranded) return;
  throw new WaypostError(
    'conflict',
    `The address names the schema ${named}, but an earlier release ignored that and kept its data in ${old}. Nothing was changed.`,
    `Use ?schema=${old} to go on with that data. To start a second installation in ${named}, upgrade that one first.`,
  );
}

async function findSchema(client: pg.Client, named: string | undefined): Promise<string> {
  const installed = await installedSchema(client);
  if (named && installed) await refuseIfStranded(client, named, installed);
  const { rows } = await client.query<{ name: string | null }>('SELECT current_schema() AS name');
  const schema = named ?? installed ?? rows[0]?.name;
  if (schema) return schema;
  throw new WaypostError(
    'invalid',
    "No schema on the PostgreSQL user's search path exists.",
    'Create one, or name one with ?schema= in DATABASE_URL.',
  );
}

/** Prisma names the schema in its statements, and raw SQL finds the same one by this. */
export async function enterSchema(client: pg.ClientBase, schema: string): Promise<void> {
  await client.query(`SET search_path = ${pg.escapeIdentifier(schema)}`);
}

export async function connectPostgres(
  url: string,
  extra: pg.ClientConfig = {},
): Promise<Connection> {
  const address = parsePostgresUrl(url);
  const { client, config } = await open(address, extra);
  try {
    const schema = await findSchema(client, address.schema);
    await enterSchema(client, schema);
    return { client, config, schema };
  } catch (error) {
    await client.end();
    throw isWaypostError(error) ? error : unreachable(error);
  }
}
