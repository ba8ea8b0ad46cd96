// Prisma's driver adapter for lib/sqlite. It covers the column types that the migrations use.
import {
  ColumnTypeEnum,
  DriverAdapterError,
  type ArgType,
  type ColumnType,
  type MappedError,
  type SqlDriverAdapter,
  type SqlDriverAdapterFactory,
  type SqlQuery,
  type SqlQueryable,
  type SqlResultSet,
} from '@prisma/driver-adapter-utils';
import { codeOf, messageOf } from '@/lib/domain/errors';
import { Sqlite, type Statement } from '@/lib/sqlite';

const NAMES = { provider: 'sqlite', adapterName: 'waypost-sqlite' } as const;

const DECLARED: Record<string, ColumnType> = {
  TEXT: ColumnTypeEnum.Text,
  INTEGER: ColumnTypeEnum.Int32,
  BIGINT: ColumnTypeEnum.Int64,
  REAL: ColumnTypeEnum.Double,
  BOOLEAN: ColumnTypeEnum.Boolean,
  DATETIME: ColumnTypeEnum.DateTime,
  BLOB: ColumnTypeEnum.Bytes,
};

/** An expression has no declared type, so its first value tells. */
function typeOfValues(rows: unknown[][], column: number): ColumnType {
  const value = rows.find((row) => row[column] !== null)?.[column];
  if (typeof value === 'string') return ColumnTypeEnum.Text;
  if (typeof value === 'bigint') return ColumnTypeEnum.Int64;
  if (typeof value === 'number') return ColumnTypeEnum.UnknownNumber;
  return value ? ColumnTypeEnum.Bytes : ColumnTypeEnum.Int32;
}

function toPrisma(value: unknown, type: ColumnType | undefined): unknown {
  if (typeof value !== 'bigint' && typeof value !== 'number') return value;
  const number = Number(value);
  if (type === ColumnTypeEnum.DateTime) return new Date(number).toISOString();
  if (typeof value === 'bigint') return Number.isSafeInteger(number) ? number : String(value);
  // SQLite keeps a fraction even in a column of integers.
  const isWhole = type === ColumnTypeEnum.Int32 || type === ColumnTypeEnum.Int64;
  return isWhole ? Math.trunc(number) : number;
}

/** Times are compared as text, so their stored form must never change. */
const storedTime = (time: Date): string => time.toISOString().replace('Z', '+00:00');

function toSqlite(value: unknown, type: ArgType | undefined): unknown {
  if (value instanceof Date) return storedTime(value);
  if (typeof value !== 'string') return value;
  switch (type?.scalarType) {
    case 'int':
    case 'float':
    case 'decimal':
      return Number(value);
    case 'bigint':
      return BigInt(value);
    case 'datetime':
      return storedTime(new Date(value));
    case 'bytes':
      return Buffer.from(value, 'base64');
    default:
      return value;
  }
}

function kindOf(code: string, message: string): MappedError {
  const fields = message.match(/(?<=\.)\w+/g);
  const constraint = fields ? { fields } : undefined;
  if (/UNIQUE|PRIMARYKEY/.test(code)) return { kind: 'UniqueConstraintViolation', constraint };
  if (code.endsWith('NOTNULL')) return { kind: 'NullConstraintViolation', constraint };
  if (code.endsWith('FOREIGNKEY'))
    return { kind: 'ForeignKeyConstraintViolation', constraint: { foreignKey: {} } };
  if (code === 'SQLITE_BUSY') return { kind: 'SocketTimeout' };
  return { kind: 'sqlite', extendedCode: 1, message };
}

async function attempt<T>(work: () => T): Promise<T> {
  try {
    return work();
  } catch (error) {
    const [originalCode, originalMessage] = [codeOf(error), messageOf(error)];
    if (!originalCode) throw error;
    const kind = kindOf(originalCode, originalMessage);
    throw new DriverAdapterError({ originalCode, originalMessage, ...kind });
  }
}

function resultOf(statement: Statement<unknown[], unknown[]>, values: unknown[]): SqlResultSet {
  statement.bigInts().raw();
  const rows = statement.all(...values);
  const columns = statement.columns();
  const columnTypes = columns.map(
    ({ type }, index) => DECLARED[type?.toUpperCase() ?? ''] ?? typeOfValues(rows, index),
  );
  return {
    columnNames: columns.map(({ name }) => name),
    columnTypes,
    rows: rows.map((row) => row.map((value, index) => toPrisma(value, columnTypes[index]))),
  };
}

function queriesOn(connection: Sqlite): SqlQueryable {
  const using = <T>(
    { sql, args, argTypes }: SqlQuery,
    work: (statement: Statement<unknown[], unknown[]>, values: unknown[]) => T,
  ): Promise<T> =>
    attempt(() => {
      const values = args.map((value, index) => toSqlite(value, argTypes[index]));
      const statement = connection.prepare<unknown[], unknown[]>(sql);
      try {
        return work(statement, values);
      } finally {
        statement.close();
      }
    });
  return {
    ...NAMES,
    queryRaw: (query) => using(query, resultOf),
    executeRaw: (query) => using(query, (statement, values) => statement.run(...values).changes),
  };
}

function adapterOn(connection: Sqlite): SqlDriverAdapter {
  const queries = queriesOn(connection);
  const executeScript = (sql: string): Promise<void> => attempt(() => void connection.exec(sql));
  let lastEnded = Promise.resolve();
  return {
    ...queries,
    executeScript,
    // A connection has one transaction at a time. Prisma sends the COMMIT or ROLLBACK itself.
    async startTransaction() {
      const before = lastEnded;
      let markEnded = (): void => {};
      lastEnded = new Promise((resolve) => (markEnded = resolve));
      const end = async (): Promise<void> => markEnded();
      await before;
      await executeScript('BEGIN').catch((error: unknown) => {
        markEnded();
        throw error;
      });
      return { ...queries, options: { usePhantomQuery: false }, commit: end, rollback: end };
    },
    dispose: async () => connection.close(),
  };
}

export function sqliteAdapter(file: string): SqlDriverAdapterFactory {
  return { ...NAMES, connect: async () => adapterOn(new Sqlite(file)) };
}
