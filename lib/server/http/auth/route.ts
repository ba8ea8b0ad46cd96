// The wrappers that every route goes through. The order is fixed: identity, project, permission,
// rate, and only then the input. Access is then held as a lease until the answer has been sent.
import type { z } from 'zod';
import { codeOf, WaypostError } from '@/lib/domain/errors';
import { LIMITS } from '@/lib/domain/model/limits';
import { PROJECT_ID_HEADER, STANDING_HEADER } from '@/lib/protocol/standing';
import type { WaitOptions } from '../../events/watch';
import {
  noSuchProject,
  notSignedIn,
  personAccess,
  tokenAccess,
  unknownToken,
} from '../../features/accounts/access';
import type { Access, PersonAccess } from '../../features/accounts/access';
import { refuseEarlierLink } from '../../features/accounts/ended';
import { networkOf } from '../../features/accounts/network';
import { demand, type Permission } from '../../features/accounts/permissions';
import { projectsOf } from '../../features/accounts/projects';
import { hashSecret } from '../../features/accounts/secrets';
import { stampOf, type Standing } from '../../features/accounts/standing';
import type { User } from '../../features/accounts/users';
import { readCookie, signedInUser } from './cookies';
import { errorResponse } from './failure';
import { parseInput, readBytes, readJson } from './input';
import { Lease, type Terms } from './lease';
import { leasedDownload, leasedUpload } from './leased-streams';
import { clientAddress, demandSameOrigin } from './origin';
import { limitRequest } from './rate';

/** The path's segments by name. A catch-all segment is joined with `/`. */
export type Params = Record<string, string>;

export type Route = (request: Request, context: { params: Promise<unknown> }) => Promise<Response>;

interface InputOptions<S> {
  maxBytes?: number;
  /** Checks the query of a GET, HEAD or DELETE, and otherwise the JSON body. */
  schema: S;
  /**
   * `stream` leaves the body to the handler, as `upload()`, and the schema checks the query.
   * With `bytes` the input is the body as it came, for a handler that reads it on another thread.
   */
  body?: 'stream' | 'bytes';
}

interface Received<S extends z.ZodType> {
  input: z.output<S>;
  params: Params;
  /** Without its body and signal, which would outlast the caller's access. */
  request: Pick<Request, 'method' | 'headers'>;
  upload(): AsyncIterable<Uint8Array>;
  /** For a long poll. It ends early when the caller leaves or loses access. */
  waitFor(seconds: number): WaitOptions;
}

type AccessFor<P extends Permission> = P extends 'view' | 'write' | 'admin' ? PersonAccess : Access;

const isRead = ({ method }: Request): boolean => method === 'GET' || method === 'HEAD';

async function readInput<S extends z.ZodType>(
  request: Request,
  { schema, body, maxBytes = LIMITS.bodyBytes }: InputOptions<S>,
): Promise<z.output<S>> {
  if (body === 'bytes') return schema.parse(await readBytes(request, maxBytes));
  const value =
    body === 'stream' || isRead(request) || request.method === 'DELETE'
      ? Object.fromEntries(new URL(request.url).searchParams)
      : await readJson(request, maxBytes);
  return parseInput(schema, value);
}

/** Other schemes are left alone: a proxy in front may ask for a password of its own. */
function bearer(request: Request): string | undefined {
  const authorization = request.headers.get('authorization') ?? '';
  return /^Bearer\b/i.test(authorization) ? authorization : undefined;
}

async function browserUser(request: Request): Promise<User> {
  const user = await signedInUser();
  if (!user) throw notSignedIn();
  if (!isRead(request)) demandSameOrigin(request.headers);
  return user;
}

async function accessOf(request: Request, slug: string | undefined): Promise<Access> {
  const authorization = bearer(request);
  if (authorization) {
    const access = await tokenAccess(authorization);
    if (slug !== undefined && slug !== access.project.slug) throw noSuchProject();
    await refuseEarlierLink(access.project, request.headers.get(PROJECT_ID_HEADER));
    return access;
  }
  if (slug === undefined) throw notSignedIn();
  const access = await personAccess(await browserUser(request), slug);
  if (!access) throw noSuchProject();
  return access;
}

/** For anyone. The handler's value is sent as JSON, a `Response` as it is, and nothing as 204. */
export function publicRoute(handler: (request: Request, params: Params) => unknown): Route {
  return async (request, context) => {
    try {
      const segments = Object.entries((await context.params) ?? {});
      const params = Object.fromEntries(
        segments.map(([name, value]) => [name, [value].flat().join('/')]),
      );
      const result = await handler(request, params);
      if (result instanceof Response) return result;
      if (result === undefined) return new Response(null, { status: 204 });
      // The answer to a write is short, and compressing it costs more than sending it.
      const caching = isRead(request) ? 'no-store' : 'no-store, no-transform';
      return Response.json(result, { headers: { 'cache-control': caching } });
    } catch (error) {
      return errorResponse(error);
    }
  };
}

/** For a terminal that has no token yet. Its address stands for it, and it may say little. */
export function strangerRoute<S extends z.ZodType>(
  { schema }: { schema: S },
  handler: (context: { input: z.output<S>; headers: Headers }) => unknown,
): Route {
  return publicRoute(async (request) => {
    const { headers } = request;
    demandSameOrigin(headers);
    await limitRequest(`address:${networkOf(clientAddress(headers))}`);
    return handler({ input: await readInput(request, { schema, maxBytes: 4096 }), headers });
  });
}

async function sessionTerms(
  stamp: string | null,
  check?: (standing: Standing) => void,
): Promise<Terms> {
  return {
    credential: { sessionHash: hashSecret((await readCookie('session')) ?? '') },
    check(standing) {
      if (!standing) throw notSignedIn();
      check?.(standing);
      if (stamp === null || stamp === stampOf(standing)) return;
      throw new WaypostError('conflict', 'Your access has changed.', 'Reload the page.');
    },
  };
}

async function projectTerms(
  request: Request,
  { project, principal, token }: Access,
  permission: Permission,
): Promise<Terms> {
  const check = (standing?: Standing): void => {
    if (!standing) throw unknownToken();
    const seat = standing.seats.find(({ id }) => id === project.id);
    if (!seat) throw noSuchProject();
    demand({ role: seat.role, principal }, permission);
  };
  if (token) return { credential: { tokenId: token.id }, check };
  return sessionTerms(request.headers.get(STANDING_HEADER), check);
}

/**
 * Runs a handler for as long as its caller has access. `identify` runs again after a slow body. A
 * change that has begun is left to finish, so that its sender learns what became of it.
 */
async function serve<C, S extends z.ZodType>(
  { request, params, options }: { request: Request; params: Params; options: InputOptions<S> },
  { caller, identify, terms }: { caller: C; identify: () => Promise<C>; terms: Terms },
  handler: (context: C & Received<S>) => unknown,
): Promise<unknown> {
  const lease = new Lease(terms);
  let mustConfirm = request.headers.has(STANDING_HEADER);
  let isDownloading = false;
  try {
    const input = await lease.during(readInput(request, options));
    const context: C & Received<S> = {
      ...(lease.isFresh ? caller : await identify()),
      input,
      params,
      request,
      upload: () => leasedUpload(request, lease),
      waitFor(seconds) {
        mustConfirm ||= seconds > 0;
        const signal = AbortSignal.any([request.signal, lease.signal]);
        return { timeoutMs: seconds * 1000, signal };
      },
    };
    if (!isRead(request)) return await handler(context);

    const result = await lease.during(handler(context));
    if (result instanceof Response && result.body && request.method === 'GET') {
      isDownloading = true;
      return new Response(leasedDownload(result.body, lease, request.signal), result);
    }
    if (mustConfirm || !lease.isFresh) await lease.confirm();
    return result;
  } finally {
    if (!isDownloading) lease.release();
  }
}

/** For the project in the path. A path that names none is about the token's own project. */
export function projectRoute<P extends Permission, S extends z.ZodType>(
  options: InputOptions<S> & { permission: P },
  handler: (context: AccessFor<P> & Received<S>) => unknown,
): Route {
  return publicRoute(async (request, params) => {
    const identify = async (): Promise<AccessFor<P>> => {
      const access = await accessOf(request, params.project);
      demand(access, options.permission);
      return access as AccessFor<P>;
    };
    const caller = await identify();
    await limitRequest(caller.token ? `token:${caller.token.id}` : `user:${caller.user?.id}`);
    const terms = await projectTerms(request, caller, options.permission);
    return serve({ request, params, options }, { caller, identify, terms }, handler).catch(
      async (error: unknown) => {
        // A deletion that overtook the request is told as it would be to the next one.
        if (caller.token && ['unauthorized', 'not_found'].includes(codeOf(error) ?? ''))
          await identify();
        throw error;
      },
    );
  });
}

/** For a signed-in person, about no one project. It ends if any of their memberships changes. */
export function userRoute<S extends z.ZodType>(
  options: InputOptions<S>,
  handler: (context: { user: User } & Received<S>) => unknown,
): Route {
  return publicRoute(async (request, params) => {
    const identify = async (): Promise<{ user: User }> => ({ user: await browserUser(request) });
    const caller = await identify();
    const userId = caller.user.id;
    await limitRequest(`user:${userId}`);
    const terms = await sessionTerms(
      request.headers.get(STANDING_HEADER) ?? stampOf({ userId, seats: await projectsOf(userId) }),
    );
    return serve({ request, params, options }, { caller, identify, terms }, handler);
  });
}

/** Relative, so that it holds on any port and behind any proxy. */
export function redirectTo(path: string): Response {
  return new Response(null, {
    status: 303,
    headers: { location: path, 'cache-control': 'no-store' },
  });
}
