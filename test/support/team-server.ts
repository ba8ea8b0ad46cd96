// A running server with projects to link to, for tests that drive the CLI.
import { randomBytes, randomUUID } from 'node:crypto';
import type { TestServer } from './server';

export type RemoteProject = Awaited<ReturnType<typeof addProject>>;

export async function addProject(server: TestServer, ...flags: string[]) {
  const project = `shop-${randomBytes(3).toString('hex')}`;
  await server.admin('project', 'create', project, ...flags);
  const { token } = await server.admin('token', 'create', project);
  const get = (path: string) =>
    fetch(`${server.url}/api/v1/projects/${project}${path}`, {
      headers: { authorization: `Bearer ${token}` },
    });
  const events = async (): Promise<any[]> =>
    ((await (await get('/changes?logs=true&limit=1000')).json()) as any).events;
  return { url: server.url, project, token, get, events };
}

/** A member of the project, signed in as a browser would be. */
export async function signIn(server: TestServer, project: string, role = 'member') {
  const email = `reviewer-${project}@example.com`;
  await server.admin('user', 'create', email, '--project', project, '--role', role);
  const { headers } = await fetch((await server.admin('sign-in-link', email)).url, {
    redirect: 'manual',
  });
  const cookie = headers
    .getSetCookie()
    .map((each) => each.split(';')[0])
    .join('; ');
  return {
    /** Resolves with the verdict, and throws for any status but 200. */
    async decide(command: object): Promise<any> {
      const response = await fetch(`${server.url}/api/v1/projects/${project}/decisions`, {
        method: 'POST',
        headers: { cookie, origin: server.url, 'content-type': 'application/json' },
        body: JSON.stringify({ command: { key: randomUUID(), ...command } }),
      });
      if (!response.ok) throw new Error(`Status ${response.status}: ${await response.text()}`);
      return response.json();
    },
  };
}
