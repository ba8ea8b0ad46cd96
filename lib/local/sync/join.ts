// Getting a token with a code that a person confirms in the browser.
import { hostname } from 'node:os';
import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isWaypostError, WaypostError } from '@/lib/domain/errors';
import {
  collectionSchema,
  DEVICE_PAGE,
  deviceCodeSchema,
  SLOW_DOWN_SECONDS,
  SLUG,
  type DeviceCode,
} from '@/lib/protocol/joining';
import { addressOf, type Destination } from '../store/settings/server';
import { readLogins, serverUrl } from '../store/workspace/link';
import type { Workspace } from '../store/workspace/workspace';
import { isTemporary, ServerClient } from './client';
import { failBeforeLink, findProject, logIn, type FoundProject } from './login';

export interface PendingCode extends DeviceCode {
  /** On the address that the person agreed to, whatever the server says. */
  pageUrl: string;
}

/** Pages of the server itself, whose address names no project. */
const OWN_PAGES = /^(inbox|new|account|sign-in|login|invitation|setup)$/;

/** A server's address, or that of any page of a project. */
export function parseDestination(typed: string, named?: string): Destination {
  const url = serverUrl(typed);
  const segment = /^(?:\w+:\/\/)?[^/?#]+\/([^/?#]+)/.exec(typed)?.[1];
  return withProject({ url, project: OWN_PAGES.test(segment ?? '') ? undefined : segment }, named);
}

export function withProject({ url, project: own }: Destination, project = own): Destination {
  if (project === undefined || SLUG.test(project)) return { url, project };
  const hint = `Copy the project's address from the browser, such as ${url}/shop`;
  throw new WaypostError('usage', `"${project}" is not a project's name in an address.`, hint);
}

/** The project, if this machine has a token for it that still works. `refused` hears why one does not. */
export async function knownProject(
  home: string,
  { url, project }: Destination,
  refused: (why: WaypostError) => void,
): Promise<FoundProject | undefined> {
  const isKnown = readLogins(home).some((each) => each.url === url && each.project === project);
  if (!project || !isKnown) return undefined;
  return findProject(home, project, url).catch((error: unknown) => {
    if (!isWaypostError(error) || error.code !== 'unauthorized') return failBeforeLink(error);
    refused(error);
    return undefined;
  });
}

const post = (url: string, path: string, json: object): Promise<unknown> =>
  new ServerClient({ url, project: '' }).json(`/api/v1${path}`, { json, anonymous: true });

function cannotJoin({ url, project }: Destination): WaypostError {
  return new WaypostError(
    'invalid',
    `${url} gives no codes: it is an older Waypost server, or none at all.`,
    `Check the address. On an older server, make a token under Settings, Tokens, then run: waypost login ${url} && waypost join ${addressOf({ url, project: project ?? '<project>' })}`,
  );
}

export async function askForCode(workspace: Workspace, to: Destination): Promise<PendingCode> {
  const request = { project: to.project, machine: hostname(), folder: basename(workspace.root) };
  const answer = await post(to.url, '/device-codes', request).catch((error: unknown) => {
    if (isWaypostError(error) && /^(not_found|unauthorized)$/.test(error.code)) return undefined;
    return failBeforeLink(error);
  });
  const { data: code } = deviceCodeSchema.safeParse(answer);
  if (!code) throw cannotJoin(to);
  return { ...code, pageUrl: `${to.url}${DEVICE_PAGE}?code=${code.userCode}` };
}

/** Waits for the person, also while the server is away, and keeps the token. */
export async function collectLogin(
  home: string,
  to: Destination,
  { deviceCode, interval, expiresIn }: PendingCode,
): Promise<FoundProject> {
  const deadline = Date.now() + expiresIn * 1000;
  let seconds = interval;
  let token: string | undefined;
  for (;;) {
    await delay(seconds * 1000);
    try {
      if (!token) {
        const answer = await post(to.url, '/device-codes/token', { deviceCode });
        const { data: collection } = collectionSchema.safeParse(answer);
        if (!collection) throw cannotJoin(to);
        if (collection.status === 'slow_down') seconds += SLOW_DOWN_SECONDS;
        if (collection.status !== 'confirmed') continue;
        token = collection.token;
      }
      const { project } = await logIn(home, to.url, token);
      // The slug is printed, and goes into the settings.
      if (!SLUG.test(project)) throw cannotJoin(to);
      if (project === (to.project ?? project)) return await findProject(home, project, to.url);
      throw new WaypostError('conflict', `${to.url} gave a token for another project.`);
    } catch (error) {
      if (!isTemporary(error) || Date.now() > deadline) failBeforeLink(error);
      seconds = Math.min(seconds * 2, Math.max(seconds, 8));
    }
  }
}
