// The cost of a lookup must not grow with the history. These tests ask the planners, so they need
// neither a large database nor a clock.
import { Sqlite } from '@/lib/sqlite';
import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { useDatabase } from '@/test/support/database';
import { pausedRun } from '@/test/support/events';
import { newProject } from '@/test/support/project';
import { hasPostgres, runSql } from '@/test/support/services';
import { waitForEvents } from '../../events/feed';
import { listRuns } from '../../features/queries/history';
import { getRecord, streamRecords } from '../records/read';
import { database } from '.';

describe('on sqlite', () => {
  useDatabase('sqlite');

  async function plansOf(work: () => Promise<unknown>): Promise<string> {
    const prepare = vi.spyOn(Sqlite.prototype, 'prepare');
    await work();
    const statements = prepare.mock.calls.map(([sql]) => sql);
    prepare.mockRestore();
    const plans = statements.map((sql) =>
      database().query<{ detail: string }>(
        `EXPLAIN QUERY PLAN ${sql}`,
        sql.match(/\?/g)!.map(() => '1'),
      ),
    );
    return (await Promise.all(plans))
      .flat()
      .map(({ detail }) => detail)
      .join('\n');
  }

  test('each filter of the history reads one index, already in order', async () => {
    const { id } = await newProject();
    for (const column of ['status', 'agent', 'person', 'branch', 'taskId']) {
      const plan = await plansOf(() => listRuns(id, { [column]: 'x', cursor: '5-5' }));
      expect(plan).toContain(`Run_${column}_at_seq (projectId=? AND ${column}=? AND at<?)`);
      expect(plan).not.toContain('TEMP B-TREE');
    }
  });

  test("one run's events, and the runs that changed a file, are found without reading the others", async () => {
    const project = await newProject();
    const runs = [pausedRun(), pausedRun()];
    await project.push(...runs.flatMap(({ events }) => events));
    const query = { after: 0, limit: 10, stream: runs[0]!.runId, logs: false };

    const feed = await plansOf(() => waitForEvents(project.id, query, { timeoutMs: 0 }));
    expect(feed.match(/(?<=SEARCH Event USING INDEX )\w+/g)).toEqual(
      Array(2).fill('Event_stream_seq'),
    );
    const byPath = await plansOf(() => listRuns(project.id, { path: 'src/limit.ts' }));
    expect(byPath).toMatch(/Run USING INDEX \w+ \(projectId=\? AND id=\?\)/);
  });
});

describe.skipIf(!hasPostgres)('on postgres', () => {
  useDatabase('postgres');

  test('a project that is newer than the statistics is not read whole for each lookup', async () => {
    const history = () => Array.from({ length: 400 }, () => pausedRun().events).flat();
    await (await newProject()).push(...history());
    await runSql(process.env.DATABASE_URL!, 'ANALYZE');
    const project = await newProject();
    const { events, runId } = pausedRun();
    await project.push(...history(), ...events);

    const sent = vi.spyOn(pg.Client.prototype, 'query');
    await project.push(events[0]);
    await getRecord(project.id, 'run', runId);
    await streamRecords(project.id, 'attempt', runId);
    const queries = sent.mock.calls.map(([query]) => query as unknown as pg.QueryConfig);
    sent.mockRestore();

    const client = new pg.Client(process.env.DATABASE_URL);
    await client.connect();
    onTestFinished(() => client.end());
    const lookups = queries.filter(({ text }) => /FROM "(Event|Run|Attempt)"/.test(text));
    expect(lookups).toHaveLength(4);
    for (const { text, values } of lookups) {
      const { rows } = await client.query(`EXPLAIN ANALYZE ${text}`, values);
      expect(JSON.stringify(rows)).not.toMatch(/Rows Removed by Filter: \d{3}/);
    }
  });
});
