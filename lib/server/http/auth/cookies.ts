import { cookies, headers } from 'next/headers';
import { hashSecret } from '../../features/accounts/secrets';
import {
  createSession,
  endSession,
  SESSION_SECONDS,
  userOfSession,
} from '../../features/accounts/sessions';
import type { User } from '../../features/accounts/users';
import { passDevice, type Holder } from '../../features/notifications/devices';
import { requestOrigin } from './origin';

type CookieName = 'session' | 'oidc' | 'device';

/** The longest that browsers keep a cookie. */
const DEVICE_SECONDS = 400 * 24 * 60 * 60;

/** Over TLS the `__Host-` prefix keeps a sibling subdomain from planting a cookie of its own. */
async function describe(name: CookieName): Promise<{ name: string; secure: boolean }> {
  const secure = requestOrigin(await headers()).startsWith('https:');
  return { name: `${secure ? '__Host-' : ''}waypost_${name}`, secure };
}

export async function readCookie(name: CookieName): Promise<string | undefined> {
  return (await cookies()).get((await describe(name)).name)?.value;
}

export async function writeCookie(name: CookieName, value: string, maxAge: number): Promise<void> {
  const cookie = { ...(await describe(name)), value, maxAge };
  (await cookies()).set({ ...cookie, httpOnly: true, sameSite: 'lax', path: '/' });
}

export async function signedInUser(): Promise<User | undefined> {
  const secret = await readCookie('session');
  return secret ? userOfSession(secret) : undefined;
}

export async function thisBrowser({ id: userId }: User): Promise<Holder> {
  return { userId, sessionHash: hashSecret((await readCookie('session')) ?? '') };
}

/** Outlasts the session, so that the next sign-in here finds the device whoever makes it. */
export function rememberDevice(id: string): Promise<void> {
  return writeCookie('device', id, DEVICE_SECONDS);
}

async function replaceSession(secret: string, maxAge: number, userId?: string): Promise<void> {
  const [previous, device] = [await readCookie('session'), await readCookie('device')];
  if (device) {
    await passDevice(device, userId ? { userId, sessionHash: hashSecret(secret) } : undefined);
    await rememberDevice(device);
  }
  if (previous) await endSession(previous);
  await writeCookie('session', secret, maxAge);
}

export async function signInBrowser(userId: string): Promise<void> {
  await replaceSession(await createSession(userId), SESSION_SECONDS, userId);
}

export async function signOutBrowser(): Promise<void> {
  await replaceSession('', 0);
}
