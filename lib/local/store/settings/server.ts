// The server that a repository's settings offer. Nothing is sent there until a person agrees.
import { serverUrl } from '../workspace/link';
import type { Workspace } from '../workspace/workspace';
import { loadSettings, SETTINGS_FILE } from '.';

/** A project on a server. Without one, the person chooses it in the browser. */
export interface Destination {
  url: string;
  project?: string;
}

export const addressOf = ({ url, project }: Destination): string =>
  project ? `${url}/${project}` : url;

export async function offeredServer(workspace: Workspace): Promise<Destination | undefined> {
  const { url, project } = (await loadSettings(workspace)).settings.server;
  return url ? { url: serverUrl(url), project: project || undefined } : undefined;
}

/** What to tell someone whose workspace is not linked. */
export async function howToJoin(workspace: Workspace): Promise<{ offer?: string; hint: string }> {
  // Settings that cannot be read offer nothing, and `doctor` says why.
  const offered = await offeredServer(workspace).catch(() => undefined);
  if (!offered) return { hint: 'To work with a team: waypost join <url>' };
  const offer = addressOf(offered);
  return { offer, hint: `${SETTINGS_FILE} offers ${offer}. To join it: waypost join` };
}
