// A project with a token and a signed-in reviewer, served by one or more real processes. It imports
// no test runner, so benchmarks can use it too.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createProject } from '@/lib/server/features/accounts/projects';
import { createSession } from '@/lib/server/features/accounts/sessions';
import { createToken } from '@/lib/server/features/accounts/tokens';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { closeDatabase, db } from '@/lib/server/store/db';
import { startServer, type TestServer } from './server';

export type Installation = Awaited<ReturnType<typeof createInstallation>>;

/** On SQLite unless given a URL. Afterwards `db()` in this process is the installation's database. */
export async function createInstallation(postgresUrl?: string) {
  const dataDir = mkdtempSync(join(tmpdir(), 'waypost-installation-'));
  const databaseUrl = postgresUrl ?? `file:${dataDir}/waypost.db`;
  await closeDatabase();
  Object.assign(process.env, { WAYPOST_DATA: dataDir, DATABASE_URL: databaseUrl });

  const project = await createProject({ slug: 'shop' }, OPERATOR);
  const { token } = await createToken(project.id, { name: 'agents' }, OPERATOR);
  const reviewer = { id: 'reviewer', email: 'reviewer@example.com', name: 'Demo Reviewer' };
  const memberships = { create: { projectId: project.id, role: 'member' } };
  await db().user.create({ data: { ...reviewer, memberships } });
  const cookie = `waypost_session=${await createSession(reviewer.id)}`;
  const servers: TestServer[] = [];

  return {
    project,
    databaseUrl,
    /** Starts one more replica, with ways to call it as an agent and as the reviewer. */
    async serve() {
      const env = { DATABASE_URL: databaseUrl, WAYPOST_RATE_LIMIT: '0' };
      const server = await startServer({ dataDir, env });
      servers.push(server);
      const caller = (headers: Record<string, string>) => (path: string, body?: unknown) =>
        fetch(`${server.url}/api/v1/projects/${project.slug}${path}`, {
          method: body === undefined ? 'GET' : 'POST',
          headers,
          body: typeof body === 'string' ? body : JSON.stringify(body),
        });
      return {
        server,
        agent: caller({ authorization: `Bearer ${token}` }),
        reviewer: caller({ cookie, origin: server.url }),
        /** With `refresh`, what an open page fetches to draw itself again. */
        page: (path: string, { refresh = false } = {}) =>
          fetch(server.url + path + (refresh ? '?_rsc' : ''), {
            headers: { cookie, ...(refresh && { rsc: '1' }) },
            redirect: 'error',
          }),
      };
    },
    async remove() {
      await Promise.all(servers.map((server) => server.stop()));
      await closeDatabase();
      rmSync(dataDir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

/** The body of an answer that must be a success. */
export async function jsonOf(request: Promise<Response>): Promise<any> {
  const response = await request;
  if (response.ok) return response.json();
  throw new Error(`${response.url} answered ${response.status}: ${await response.text()}`);
}
