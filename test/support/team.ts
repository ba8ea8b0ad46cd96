// Projects and people, written straight into the server's database: through `waypost admin` each
// story would start four more processes.
import { randomBytes, randomUUID } from 'node:crypto';
import type { Role } from '@/lib/domain/model/commands';
import type { Draft } from '@/lib/domain/model/events';
import { ensureUser } from '@/lib/server/features/accounts/operator';
import { createProject } from '@/lib/server/features/accounts/projects';
import { createToken } from '@/lib/server/features/accounts/tokens';
import type { User } from '@/lib/server/features/accounts/users';
import { OPERATOR } from '@/lib/server/features/audit/record';

export type TestProject = Awaited<ReturnType<typeof newProject>>;
export type Teammate = Omit<TestProject, 'as'>;

const unique = () => randomBytes(3).toString('hex');

/** `Demo Admin`, `Demo Member` or `Demo Viewer`, with an email that no other story has. */
export function newPerson(project: string, role: Role, name?: string): Promise<User> {
  name ??= `Demo ${role[0]!.toUpperCase()}${role.slice(1)}`;
  return ensureUser(`${role}-${unique()}@example.com`, { name, project, role });
}

export async function newProject(serverUrl: string, name = 'Shop') {
  const slug = `${name.toLowerCase().replace(/\W+/g, '-')}-${unique()}`;
  const { id } = await createProject({ slug, name }, OPERATOR);
  const admin = await newPerson(slug, 'admin');
  const developer = await newPerson(slug, 'member', 'Demo Developer');
  const project = { id, slug, name, url: `${serverUrl}/${slug}`, admin };
  /** The same project, with this person as its developer. */
  const as = async (user: User) => ({ ...project, ...(await laptopOf(serverUrl, project, user)) });
  return { ...(await as(developer)), as };
}

async function laptopOf(
  serverUrl: string,
  { id, slug }: { id: string; slug: string },
  developer: User,
) {
  const { token } = await createToken(id, { name: 'laptop', user: developer }, OPERATOR);

  /** Calls the project's API with the token: a POST if there is a body. Throws from 400 up. */
  async function api(path: string, body?: unknown): Promise<any> {
    const response = await fetch(`${serverUrl}/api/v1/projects/${slug}${path}`, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** Pushes events that must all be accepted, and returns their ids. */
  async function push(...drafts: Draft[]): Promise<string[]> {
    const actor = { kind: 'agent', name: 'claude' };
    const at = new Date().toISOString();
    const events = drafts.map((draft) => ({ id: randomUUID(), at, actor, ...draft }));
    const { results } = await api('/events', { events });
    const refused = results.find(({ status }: { status: string }) => status !== 'accepted');
    if (refused) throw new Error(`An event was not accepted: ${JSON.stringify(refused)}`);
    return events.map((event) => event.id);
  }

  return { developer, token, api, push };
}
