import { rmSync } from 'node:fs';
import { WaypostError } from '@/lib/domain/errors';
import type { ProjectInfo } from '@/lib/protocol/sync';
import { keepProjectGuards } from '../store/settings/guards';
import {
  readLogins,
  serverUrl,
  sharingFile,
  writeLogins,
  writeStoredLink,
} from '../store/workspace/link';
import type { Login } from '../store/workspace/link';
import type { Workspace } from '../store/workspace/workspace';
import { isTemporary, ServerClient, ServerError } from './client';

export interface FoundProject {
  login: Login;
  info: ProjectInfo;
}

/** The client's own hint is about work that waits to be sent, and there is none yet. */
export function failBeforeLink(error: unknown): never {
  if (!isTemporary(error) || error.code !== 'unreachable') throw error;
  const hint = error.remedy ?? 'Check the address, and that the server is running.';
  throw Object.assign(new ServerError(error.code, error.message, hint), { remedy: error.remedy });
}

/** Checks a token with its server, then keeps it. A token is for one project. */
export async function logIn(home: string, address: string, token: string): Promise<Login> {
  const url = serverUrl(address);
  if (!/^[\x21-\x7e]+$/.test(token)) {
    throw new WaypostError(
      'invalid',
      'That is not a token: it is empty, or has spaces or other text in it.',
      `Copy one from a project's settings on ${url}.`,
    );
  }
  const info = await new ServerClient({ url, project: '', token })
    .json<Partial<ProjectInfo>>('/api/v1/token')
    .catch(failBeforeLink);
  if (!info.project?.slug)
    throw new WaypostError('invalid', `${url} is not a Waypost server.`, 'Check the address.');
  const login = { url, project: info.project.slug, token, person: info.token?.person };
  const others = readLogins(home).filter(
    (each) => each.url !== url || each.project !== login.project,
  );
  writeLogins(home, [login, ...others]);
  return login;
}

/** Forgets the tokens for one server, or for all. Returns how many. */
export function logOut(home: string, address?: string): number {
  const logins = readLogins(home);
  const kept = address ? logins.filter(({ url }) => url !== serverUrl(address)) : [];
  if (kept.length < logins.length) writeLogins(home, kept);
  return logins.length - kept.length;
}

/** The newest login for a project, checked with its server. */
export async function findProject(
  home: string,
  project: string,
  address?: string,
): Promise<FoundProject> {
  const logins = readLogins(home).filter(({ url }) => !address || url === serverUrl(address));
  const matches = logins.filter((each) => each.project === project);
  const [login, other] = matches;
  if (!login) {
    const known = logins.map((each) => `${each.project} on ${each.url}`).join(', ');
    throw new WaypostError(
      'unauthorized',
      `This machine has no token for the project "${project}".${known && ` It has tokens for ${known}.`}`,
      `Make one in the project's settings, then run: waypost login ${address ?? '<url>'}`,
    );
  }
  if (other) {
    const servers = matches.map(({ url }) => url).join(' and ');
    throw new WaypostError(
      'ambiguous',
      `There is a project "${project}" on ${servers}.`,
      'Name one with --server <url>.',
    );
  }
  return { login, info: await new ServerClient(login).json<ProjectInfo>('') };
}

export function linkWorkspace(
  workspace: Workspace,
  { login, info }: FoundProject,
  shareFiles: boolean,
): void {
  writeStoredLink(workspace.homeDataDir, {
    url: login.url,
    project: login.project,
    projectId: info.project.id,
    shareFiles,
    projectSharing: info.sharing,
  });
  workspace.reloadLink();
  keepProjectGuards(workspace, info.guards);
}

export function unlinkWorkspace(workspace: Workspace): void {
  writeStoredLink(workspace.homeDataDir, undefined);
  rmSync(sharingFile(workspace.homeDataDir), { force: true });
  workspace.reloadLink();
}
