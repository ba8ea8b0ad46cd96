import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { finishFlow } from './oidc';

const CLIENT_ID = '123-abc.apps.example.com';
const [POST, BASIC] = ['client_secret_post', 'client_secret_basic'];
const provider = { lists: undefined as string[] | undefined, takes: '', tried: [] as string[] };

const server = createServer(async (request, response) => {
  const answer = (status: number, body: object) =>
    void response
      .writeHead(status, { 'content-type': 'application/json' })
      .end(JSON.stringify(body));
  if (request.method === 'GET') {
    const token_endpoint_auth_methods_supported = provider.lists;
    return answer(200, {
      issuer,
      token_endpoint: `${issuer}/token`,
      token_endpoint_auth_methods_supported,
    });
  }
  const form = new URLSearchParams(await text(request));
  const method = form.get('client_id') === CLIENT_ID && form.has('client_secret') ? POST : BASIC;
  provider.tried.push(method);
  if (method !== provider.takes) return answer(401, { error: 'invalid_client' });
  if (form.get('code') !== 'good') return answer(400, { error: 'invalid_grant' });
  const iat = Math.floor(Date.now() / 1000);
  const claims = { iss: issuer, aud: CLIENT_ID, sub: 'ada', nonce: 'n', iat, exp: iat + 600 };
  const parts = [{ alg: 'RS256' }, claims, {}].map((part) =>
    Buffer.from(JSON.stringify(part)).toString('base64url'),
  );
  answer(200, { access_token: 'a', token_type: 'bearer', id_token: parts.join('.') });
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const issuer: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
afterAll(() => void server.close().closeAllConnections());
afterEach(() => void vi.unstubAllEnvs());

test.each([
  { lists: [BASIC, POST], takes: POST, tried: [POST], signsIn: true },
  { lists: [BASIC, POST], takes: BASIC, tried: [POST, BASIC], signsIn: true },
  { lists: [BASIC], takes: BASIC, tried: [BASIC], signsIn: true },
  { lists: undefined, takes: BASIC, tried: [BASIC], signsIn: true },
  { lists: [BASIC, POST], takes: BASIC, set: BASIC, tried: [BASIC], signsIn: true },
  { lists: [BASIC, POST], takes: BASIC, set: POST, tried: [POST], signsIn: false },
  { lists: [BASIC, POST], takes: POST, code: 'spent', tried: [POST], signsIn: false },
  { lists: [BASIC, POST], takes: POST, set: 'basic', tried: [], signsIn: false },
])('a provider that lists $lists and takes $takes, with $set set', async (given) => {
  Object.assign(provider, { lists: given.lists, takes: given.takes, tried: [] });
  vi.stubEnv('WAYPOST_OIDC_ISSUER', issuer);
  vi.stubEnv('WAYPOST_OIDC_CLIENT_ID', CLIENT_ID);
  vi.stubEnv('WAYPOST_OIDC_CLIENT_SECRET', 'a placeholder');
  vi.stubEnv('WAYPOST_OIDC_AUTH_METHOD', given.set);
  const flow = { state: 's', nonce: 'n', verifier: 'v'.repeat(43), next: '/' };
  const search = `?state=s&code=${given.code ?? 'good'}`;
  const identity = await finishFlow('http://localhost', search, flow).catch(() => undefined);
  expect(identity?.subject).toBe(given.signsIn ? 'ada' : undefined);
  expect(provider.tried).toEqual(given.tried);
});
