// Real servers, with clients writing to them throughout.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { listProjects } from '@/lib/server/features/accounts/projects';
import { checkIntegrity } from '@/lib/server/features/maintenance/check';
import { readBlob } from '@/lib/server/store/blobs';
import { db } from '@/lib/server/store/db';
import { event, runStarted, taskCreated } from '../support/events';
import { Sandbox, waitFor } from '../support/sandbox';
import { startServer, type TestServer } from '../support/server';
import { projectOn } from './http';
import {
  enter,
  hashOf,
  hasServices,
  newInstallation,
  temporaryFolder,
  type Installation,
} from './support';

const RATE = 150;

/** Writes runs with an artifact each until stopped. `done` lists those that the server confirmed. */
async function startLoad(url: string, slug: string) {
  const project = await projectOn(url, slug);
  const done: string[] = [];
  let stopped = false;
  async function write() {
    while (!stopped) {
      const run = runStarted({ kind: 'session' });
      const blob = hashOf(run.stream);
      await project.push(run, event('artifact.saved', run.stream, { path: 'id', blob, bytes: 36 }));
      const { status } = await project.call(`/blobs/${blob}`, { method: 'PUT', body: run.stream });
      expect(status).toBe(204);
      done.push(run.stream);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
  const writers = Promise.all([write(), write()]);
  return { project, done, stop: () => ((stopped = true), writers) };
}

async function backUpUnderLoad(server: TestServer, source: Installation, target: Installation) {
  await enter(source);
  const load = await startLoad(server.url, 'busy');
  const projectId = load.project.id;
  const allEvents = () => db().event.findMany({ where: { projectId }, orderBy: { seq: 'asc' } });
  await waitFor(() => load.done.length >= 6);
  const confirmed = [...load.done];
  const folder = temporaryFolder();
  await server.admin('backup', folder);
  const atEnd = load.done.length;
  await waitFor(() => load.done.length > atEnd + 2);
  await load.stop();
  const live = await allEvents();
  const { generation } = await db().project.findUniqueOrThrow({ where: { id: projectId } });

  await new Sandbox().ok(['admin', 'restore', folder], { env: target });
  await enter(target);
  const restored = await allEvents();
  expect(restored).toEqual(live.slice(0, restored.length));
  expect(restored.length).toBeLessThan(live.length);
  for (const runId of confirmed)
    expect(String(await readBlob(projectId, hashOf(runId), 100))).toBe(runId);
  const project = await db().project.findUniqueOrThrow({ where: { id: projectId } });
  expect(project.seq).toBe(restored.length);
  expect(project.generation).not.toBe(generation);
  expect(await checkIntegrity(await listProjects())).toMatchObject({ ok: true, problems: [] });
}

test('a backup of SQLite taken under load restores to an exact earlier moment', async () => {
  const source = await newInstallation('sqlite');
  const server = await startServer({ dataDir: source.WAYPOST_DATA });
  await backUpUnderLoad(server, source, await newInstallation('sqlite')).finally(() =>
    server.stop(),
  );
});

describe.skipIf(!hasServices)('replicas on PostgreSQL and S3', () => {
  let installation: Installation;
  let replicas: TestServer[];
  const start = (env = {}) => startServer({ env: { ...installation, ...env } });

  beforeAll(async () => {
    installation = await newInstallation('postgres');
    // Together, so that both try to migrate the empty database.
    replicas = await Promise.all([1, 2].map(() => start({ WAYPOST_RATE_LIMIT: String(RATE) })));
    await enter(installation);
  });
  afterAll(() => Promise.all(replicas.map((replica) => replica.stop())));

  test('what is sent to one is heard and read on the other', async () => {
    const project = await projectOn(replicas[0]!.url, 'shared');
    const other = project.at(replicas[1]!.url);
    const waiting = other('/changes?wait=50');
    const task = taskCreated();
    await project.push(task);
    expect((await (await waiting).json()).events).toMatchObject([{ id: task.id }]);

    await project.call(`/blobs/${hashOf('a plan')}`, { method: 'PUT', body: 'a plan' });
    expect(await (await other(`/blobs/${hashOf('a plan')}`)).text()).toBe('a plan');
  });

  test('one of them runs each background job', async () => {
    // Deletions are swept twice a minute, so their count depends on the clock.
    const runs = async () => {
      const pages = await Promise.all(
        replicas.map(async ({ url }) => (await fetch(`${url}/api/metrics`)).text()),
      );
      return pages
        .join('')
        .match(/^waypost_job_runs_total(?!.job="deletions").*/gm)
        ?.sort();
    };
    await expect
      .poll(runs)
      .toEqual([
        'waypost_job_runs_total{job="collection",result="ok"} 1',
        'waypost_job_runs_total{job="retention",result="ok"} 1',
        'waypost_job_runs_total{job="thinning",result="ok"} 1',
      ]);
  });

  test('they share one rate limit', async () => {
    const project = await projectOn(replicas[0]!.url, 'hasty');
    const calls = replicas.flatMap(({ url }) =>
      Array.from({ length: RATE - 20 }, () => project.at(url)('')),
    );
    const statuses = (await Promise.all(calls)).map(({ status }) => status);
    expect(statuses.filter((status) => status === 200)).toHaveLength(RATE);
    expect(new Set(statuses)).toEqual(new Set([200, 429]));
  });

  test('a backup taken under load restores to an exact earlier moment', async () => {
    replicas.push(await start());
    await backUpUnderLoad(replicas.at(-1)!, installation, await newInstallation('postgres'));
  });
});
