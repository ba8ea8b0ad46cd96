// The authorization code flow, with PKCE, against the operator's OpenID Connect provider.
import * as client from 'openid-client';
import { z } from 'zod';
import { fetchByProxy } from '@/lib/net/fetch';
import { isLoopbackName, setting } from '../../config';
import type { Identity } from '../../features/accounts/identities';
import type { SignInProblem } from '../../features/accounts/problems';
import { emailSchema, nameSchema } from '../../features/accounts/schemas';
import { chosenMethod, METHODS, type Method } from './oidc-method';

/** What the browser keeps in a cookie while it is at the provider, so any replica can finish. */
const flowSchema = z.object({
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
  next: z.string(),
  connectTo: z.string().optional(),
  invitation: z.string().optional(),
});
export type Flow = z.infer<typeof flowSchema>;

const CALLBACK_PATH = '/api/auth/oidc/callback';

/** What the sign-in button says, or nothing when no provider is set up. */
export function providerName(): string | undefined {
  if (!setting('WAYPOST_OIDC_ISSUER') || !setting('WAYPOST_OIDC_CLIENT_ID')) return undefined;
  return setting('WAYPOST_OIDC_NAME') ?? 'single sign-on';
}

async function discover(authenticate?: client.ClientAuth): Promise<client.Configuration> {
  const issuer = new URL(setting('WAYPOST_OIDC_ISSUER') ?? '');
  return client.discovery(issuer, setting('WAYPOST_OIDC_CLIENT_ID') ?? '', {}, authenticate, {
    timeout: 15,
    execute: isLoopbackName(issuer.hostname) ? [client.allowInsecureRequests] : [],
    [client.customFetch]: (url, options) => fetchByProxy(url, options as RequestInit),
  });
}

function authentication(method: Method | undefined): client.ClientAuth {
  const secret = setting('WAYPOST_OIDC_CLIENT_SECRET');
  if (!secret) return client.None();
  const isBasic = method === 'client_secret_basic';
  return (isBasic ? client.ClientSecretBasic : client.ClientSecretPost)(secret);
}

/** A provider lists what any client may use, and may hold this one to a single method. */
function methodsToTry(provider: client.Configuration): readonly Method[] {
  const chosen = chosenMethod();
  if (chosen) return [chosen];
  if (!setting('WAYPOST_OIDC_CLIENT_SECRET')) return METHODS.slice(0, 1);
  const listed = provider.serverMetadata().token_endpoint_auth_methods_supported;
  return listed?.includes('client_secret_post') ? METHODS : METHODS.toReversed();
}

/** The provider turned the client away before it looked at the code, which is still good. */
function refusedClient(error: unknown): boolean {
  if (error instanceof client.ResponseBodyError) return error.error !== 'invalid_grant';
  if (error instanceof client.WWWAuthenticateChallengeError) return true;
  const { cause } = error as Error;
  return cause instanceof Response && [400, 401, 403].includes(cause.status);
}

export async function beginFlow(
  origin: string,
  purpose: Pick<Flow, 'next' | 'connectTo' | 'invitation'>,
): Promise<{ url: string; flow: Flow }> {
  const flow = {
    ...purpose,
    state: client.randomState(),
    nonce: client.randomNonce(),
    verifier: client.randomPKCECodeVerifier(),
  };
  const url = client.buildAuthorizationUrl(await discover(), {
    redirect_uri: origin + CALLBACK_PATH,
    scope: 'openid email profile',
    state: flow.state,
    nonce: flow.nonce,
    code_challenge: await client.calculatePKCECodeChallenge(flow.verifier),
    code_challenge_method: 'S256',
  });
  return { url: url.href, flow };
}

/** `search` is the query that the provider sent the browser back with. */
export async function finishFlow(origin: string, search: string, flow: Flow): Promise<Identity> {
  let method: Method | undefined;
  const provider = await discover((...args) => authentication(method)(...args));
  const callback = new URL(origin + CALLBACK_PATH + search);
  const exchange = ([first, ...others]: readonly Method[]): ReturnType<
    typeof client.authorizationCodeGrant
  > => {
    method = first;
    return client
      .authorizationCodeGrant(provider, callback, {
        expectedState: flow.state,
        expectedNonce: flow.nonce,
        pkceCodeVerifier: flow.verifier,
        idTokenExpected: true,
      })
      .catch((error: unknown) => {
        if (others.length > 0 && refusedClient(error)) return exchange(others);
        throw error;
      });
  };
  const tokens = await exchange(methodsToTry(provider));
  const claims = tokens.claims();
  if (!claims) throw new Error('The provider sent no ID token.');
  const isComplete = 'email' in claims && 'email_verified' in claims;
  const profile =
    isComplete || !provider.serverMetadata().userinfo_endpoint
      ? claims
      : { ...claims, ...(await client.fetchUserInfo(provider, tokens.access_token, claims.sub)) };
  return {
    issuer: claims.iss,
    subject: claims.sub,
    email: emailSchema.safeParse(profile.email).data,
    // Amazon Cognito sends it as text.
    emailVerified: String(profile.email_verified) === 'true',
    name: nameSchema.safeParse(profile.name).data,
  };
}

export function parseFlow(cookie = ''): Flow | undefined {
  try {
    return flowSchema.parse(JSON.parse(cookie));
  } catch {
    return undefined;
  }
}

/** The page that explains a problem: the one where the flow began. */
export function problemPath(problem: SignInProblem, flow: Partial<Flow> = {}): string {
  if (flow.connectTo) return `/account?problem=${problem}`;
  return `/sign-in?${new URLSearchParams({ problem, next: flow.next ?? '/' })}`;
}
