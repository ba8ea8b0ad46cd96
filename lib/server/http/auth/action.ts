// The wrappers that every server action goes through. An action answers with a value, never by
// throwing: in production Next hides an error's message from the browser.
import { randomUUID } from 'node:crypto';
import { headers } from 'next/headers';
import type { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import { screening } from '../../events/screening';
import { noSuchProject, personAccess, type PersonAccess } from '../../features/accounts/access';
import { demand, type Permission } from '../../features/accounts/permissions';
import type { User } from '../../features/accounts/users';
import { signedInUser } from './cookies';
import { failureOf, type Failure } from './failure';
import { parseInput } from './input';
import { once } from './once';
import { demandSameOrigin } from './origin';
import { plainWords } from './plain-words';
import { limitRequest } from './rate';

export type ActionResult<T = void> = { ok: true; value: T } | { ok: false; error: Failure };
/** A request that comes again with its `key` does nothing twice. `Form` and the dialogs give one. */
export type Action<I, T = void> = (input: I, key?: string) => Promise<ActionResult<T>>;
export type ProjectAction<I, T = void> = (
  project: string,
  input: I,
  key?: string,
) => Promise<ActionResult<T>>;

interface Request<S extends z.ZodType> {
  input: z.output<S>;
  /** The same for each try of one request. Make it the id of what the request creates. */
  requestId: string;
}

const KEY = /^[0-9a-f]{32}$/;

function read<S extends z.ZodType>(schema: S, input: unknown): z.output<S> {
  return parseInput(schema, input, undefined, plainWords);
}

async function handle<S extends z.ZodType, T>(
  {
    user,
    project,
    schema,
    given,
    key,
  }: { user: User; project?: string; schema: S; given: unknown; key: unknown },
  handler: (request: Request<S>) => Promise<T>,
): Promise<T> {
  const input = read(schema, given);
  if (typeof key !== 'string' || !KEY.test(key)) return handler({ input, requestId: randomUUID() });
  const request = [user.id, project, (await headers()).get('next-action'), input];
  return once(key, request, (requestId) => handler({ input, requestId }));
}

async function settle<T>(work: () => Promise<T>): Promise<ActionResult<T>> {
  try {
    demandSameOrigin(await headers());
    return { ok: true, value: await work() };
  } catch (error) {
    return { ok: false, error: failureOf(error) };
  }
}

async function caller(): Promise<User> {
  const user = await signedInUser();
  if (!user) {
    throw new WaypostError('unauthorized', 'You are signed out.', 'Reload the page to sign in.');
  }
  await limitRequest(`user:${user.id}`);
  return user;
}

export function projectAction<S extends z.ZodType, T>(
  { permission, schema }: { permission: Exclude<Permission, 'push'>; schema: S },
  handler: (context: PersonAccess & Request<S>) => Promise<T>,
): ProjectAction<z.input<S>, T> {
  return async (project, given, key) =>
    settle(async () => {
      const user = await caller();
      const access = typeof project === 'string' && (await personAccess(user, project));
      if (!access) throw noSuchProject();
      demand(access, permission);
      return handle({ user, project, schema, given, key }, (request) =>
        screening(request.input, () => handler({ ...access, ...request })),
      );
    });
}

/** For a signed-in person, about no one project. */
export function userAction<S extends z.ZodType, T>(
  { schema }: { schema: S },
  handler: (context: { user: User } & Request<S>) => Promise<T>,
): Action<z.input<S>, T> {
  return async (given, key) =>
    settle(async () => {
      const user = await caller();
      return handle({ user, schema, given, key }, (request) => handler({ user, ...request }));
    });
}

/** For the ways in, whose input is itself the credential. */
export function publicAction<S extends z.ZodType, T>(
  { schema }: { schema: S },
  handler: (context: { input: z.output<S> }) => Promise<T>,
): Action<z.input<S>, T> {
  return async (input) => settle(async () => handler({ input: read(schema, input) }));
}
