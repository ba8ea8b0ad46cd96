// A workspace's server and project, and the tokens. Both live under WAYPOST_HOME, so nothing in a
// cloned repository can say where a token is sent.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { WaypostError } from '@/lib/domain/errors';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';
import type { Env } from './locate';

export interface StoredLink {
  url: string;
  project: string;
  /** Tells it from a later project with the same slug. Earlier releases kept none. */
  projectId?: string;
  /** Whether snapshots' file contents are sent: this workspace's wish, if the project takes them. */
  shareFiles: boolean;
  /** The project's own choices, as last seen. */
  projectSharing?: { files: boolean; prompts: boolean; commands?: boolean };
}

export interface Link {
  url: string;
  project: string;
  /** Null for a link that an earlier release made, and absent while the project has not answered. */
  projectId?: string | null;
  /** Absent when nobody has logged in to this server for this project. */
  token?: string;
  shareFiles: boolean;
  sharePrompts: boolean;
  shareCommands: boolean;
}

export interface Login {
  url: string;
  project: string;
  token: string;
  person?: string;
}

function readJson<T>(path: string, hint: string): T | undefined {
  const text = readTextFile(path);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as T);
  } catch (cause) {
    throw new WaypostError('damaged', `${path} is not valid JSON.`, hint, { cause });
  }
}

export const isLoopback = (host: string): boolean =>
  /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])(:|\/|$)/.test(host);

/** A server's address with no trailing slash. One typed without a scheme is HTTPS, unless loopback. */
export function parseServerUrl(typed: string): string | undefined {
  const full = typed.includes('://') ? typed : `${isLoopback(typed) ? 'http' : 'https'}://${typed}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.origin : undefined;
}

export function serverUrl(typed: string): string {
  const url = parseServerUrl(typed);
  if (url) return url;
  const hint = 'Give one like https://waypost.example.com';
  throw new WaypostError('usage', `"${typed}" is not a server address.`, hint);
}

/** Newest first. */
export function readLogins(home: string): Login[] {
  const hint = 'Delete it and run `waypost login` again.';
  return readJson<{ logins: Login[] }>(join(home, 'tokens.json'), hint)?.logins ?? [];
}

export function writeLogins(home: string, logins: Login[]): void {
  const text = `${JSON.stringify({ version: 1, logins }, null, 2)}\n`;
  writeFileAtomic(join(home, 'tokens.json'), text, { mode: 0o600, durable: true });
}

export function readStoredLink(dataDir: string): StoredLink | undefined {
  return readJson(join(dataDir, 'link.json'), 'Delete it and run `waypost link` again.');
}

export function writeStoredLink(dataDir: string, link: StoredLink | undefined): void {
  const path = join(dataDir, 'link.json');
  if (link) writeFileAtomic(path, `${JSON.stringify(link, null, 2)}\n`, { durable: true });
  else rmSync(path, { force: true });
}

/** The project's id and choices for a link that comes from the environment and so has no file. */
export const sharingFile = (dataDir: string): string => join(dataDir, 'sharing.json');

/**
 * The journal's key for when it last heard that the project stopped keeping words. Turns from
 * before may hold words that the server dropped, and nothing that is sent later may quote them.
 */
export const WORDS_ENDED = 'words-ended';

export function resolveLink(home: string, dataDir: string, env: Env): Link | undefined {
  const stored = readStoredLink(dataDir);
  const url = env.WAYPOST_URL ? serverUrl(env.WAYPOST_URL) : stored?.url;
  const project = env.WAYPOST_PROJECT || (stored?.url === url ? stored?.project : undefined);
  if (!url || !project) return undefined;
  const same = stored?.url === url && stored.project === project ? stored : undefined;
  const sharing = same
    ? { ...same.projectSharing, projectId: same.projectId ?? null }
    : readJson<StoredLink['projectSharing'] & Pick<Link, 'projectId'>>(
        sharingFile(dataDir),
        'Delete it.',
      );
  const wish = sharingByEnvironment(env) ?? same?.shareFiles;
  const login = (): Login | undefined =>
    readLogins(home).find((each) => each.url === url && each.project === project);
  return {
    url,
    project,
    projectId: sharing?.projectId,
    // A token from the environment goes only to the address from the environment.
    token: (env.WAYPOST_URL && env.WAYPOST_TOKEN) || login()?.token,
    shareFiles: (wish ?? false) && (sharing?.files ?? true),
    sharePrompts: sharing?.prompts ?? false,
    shareCommands: sharing?.commands ?? false,
  };
}

/** The address of a page of the linked project, such as `runs/4bf7d4e0`. */
export function pageUrl(link: Pick<Link, 'url' | 'project'>, path = ''): string {
  return `${link.url}/${link.project}${path && `/${path}`}`;
}

/** Whether contents are shared whatever was stored, if the environment says. */
export function sharingByEnvironment({ WAYPOST_SHARE_FILES: wish }: Env): boolean | undefined {
  return wish ? /^(1|true|yes)$/i.test(wish) : undefined;
}
