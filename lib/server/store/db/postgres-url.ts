// Reads a PostgreSQL address as libpq does. The pg driver gives `sslmode` meanings of its own.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { unescape } from 'node:querystring';
import type { ConnectionOptions } from 'node:tls';
import { messageOf, WaypostError } from '@/lib/domain/errors';
import { setting } from '../../config';

export interface PostgresAddress {
  /** Without what is read here. */
  connectionString: string;
  /** The ways to connect, in the order to try them. `false` is without TLS. */
  attempts: (ConnectionOptions | false)[];
  schema?: string;
}

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const READ_HERE = /^(schema|ssl|ssl(mode|rootcert|cert|key|password|crl)|uselibpqcompat)=/;
const USUAL_FILES = {
  sslrootcert: 'root.crt',
  sslcrl: 'root.crl',
  sslcert: 'postgresql.crt',
  sslkey: 'postgresql.key',
};
/** The driver's own `ssl=`, which earlier releases took. */
const MODE_OF_SSL: Record<string, string> = {
  true: 'verify-full',
  1: 'verify-full',
  false: 'disable',
  0: 'disable',
};

/** The address itself is never quoted, since it may hold a password. */
function invalid(problem: string, hint: string): WaypostError {
  return new WaypostError('invalid', `The PostgreSQL address ${problem}.`, hint);
}

function tlsAttempts(given: Map<string, string>): PostgresAddress['attempts'] {
  const value = (name: string): string | undefined =>
    given.get(name) || setting(`PG${name.toUpperCase()}`);
  function file(name: keyof typeof USUAL_FILES): string | undefined {
    const path = value(name) ?? [homedir(), '.postgresql', USUAL_FILES[name]].join('/');
    if (!value(name) && !existsSync(/* turbopackIgnore: true */ path)) return undefined;
    try {
      return readFileSync(/* turbopackIgnore: true */ path, 'utf8');
    } catch (error) {
      throw invalid(`has an ${name} that cannot be read: ${messageOf(error)}`, 'Check the path.');
    }
  }

  const ssl = given.get('ssl');
  const system = value('sslrootcert') === 'system';
  const mode =
    given.get('sslmode') ||
    (ssl && (MODE_OF_SSL[ssl] ?? ssl)) ||
    value('sslmode') ||
    (system || value('sslnegotiation') === 'direct' ? 'verify-full' : 'prefer');
  if (!MODES.includes(mode) && mode !== 'no-verify')
    throw invalid(`has the sslmode "${mode}"`, `Use one of ${MODES.join(', ')}.`);
  if (system && mode !== 'verify-full')
    throw invalid(`has sslrootcert=system with sslmode=${mode}`, 'Use sslmode=verify-full.');
  if (mode === 'disable') return [false];

  const ca = system || mode === 'no-verify' ? undefined : file('sslrootcert');
  const cert = file('sslcert');
  const tls: ConnectionOptions = {
    ...(ca && { ca, crl: file('sslcrl') }),
    ...(cert && { cert, key: file('sslkey'), passphrase: given.get('sslpassword') }),
    rejectUnauthorized: Boolean(ca) || mode.startsWith('verify-'),
    // A public authority signs for anyone, so without a root of one's own the name must match.
    ...(ca && mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  if (mode === 'allow') return [false, tls];
  return mode === 'prefer' ? [tls, false] : [tls];
}

export function parsePostgresUrl(url: string): PostgresAddress {
  const [, base = url, query = ''] = /^([^?]*)\?(.*)$/s.exec(url) ?? [];
  const pairs = query.split('&').filter(Boolean);
  const given = new Map(
    pairs.map((pair) => [pair.replace(/=.*/s, ''), unescape(pair.replace(/^[^=]*=?/, ''))]),
  );
  const schema = given.get('schema') || undefined;
  if (schema && (/["\0]/.test(schema) || Buffer.byteLength(schema) > 63))
    throw invalid('has a schema that cannot be used', 'Use up to 63 bytes, with no double quote.');
  const host = given.get('host') || unescape(/\/\/(?:.*@)?([^/]*)/.exec(base)?.[1] ?? '');
  const isSocket = (host || setting('PGHOST'))?.startsWith('/');
  const others = pairs.filter((pair) => !READ_HERE.test(pair));
  return {
    connectionString: others.length > 0 ? `${base}?${others.join('&')}` : base,
    attempts: isSocket ? [false] : tlsAttempts(given),
    schema,
  };
}
