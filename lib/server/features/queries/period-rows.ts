// SQL over the rows of one period, for Insights.
import { SLOT_MS } from '@/lib/domain/periods';
import { database, inProject } from '../../store/db';

/** Runs `sql`, in which `$rows` stands for the table's rows of the chosen period and agent. */
export type Select = <Row>(table: string, sql: string) => Promise<Row[]>;

/** Without `from`, the period is all of time. */
export function selector(projectId: string, from: Date | undefined, agent?: string): Select {
  const ofAgent = `AND "stream" IN (SELECT "id" FROM "Run" WHERE ${inProject()} AND "agent" = ?)`;
  const where = `WHERE ${inProject()} ${from ? 'AND "at" >= ?' : ''} ${agent ? ofAgent : ''}`;
  const values = [projectId, ...(from ? [from] : []), ...(agent ? [projectId, agent] : [])];
  return (table, sql) => database().query(sql.replace('$rows', `"${table}" ${where}`), values);
}

export const countIf = (condition: string): string => `count(CASE WHEN ${condition} THEN 1 END)`;
export const atMs = (): string => database().dialect.epochMs('"at"');
export const slot = (): string => `${atMs()} / ${SLOT_MS}`;
