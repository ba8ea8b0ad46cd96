// A loopback server that stands in for a push service and for the browsers behind it. It follows
// RFC 8291 and 8292 with Node's own primitives, and shares no code with what sends.
import {
  createDecipheriv,
  createECDH,
  createPublicKey,
  hkdfSync,
  randomBytes,
  randomUUID,
  verify,
  type ECDH,
} from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

const MAX_BYTES = 4096;
const DAY_SECONDS = 24 * 60 * 60;

export interface Pushed {
  headers: Record<string, string>;
  shown: { title: string; body: string; url: string; tag: string };
}

const bytes = (text: string) => Buffer.from(text, 'base64url');

/** Throws unless the holder of `serverKey` signed it, for this service, and not for long. */
function checkSignature(authorization: string, serverKey: string, origin: string): void {
  const [, signed, signature, key] = /^vapid t=(.+)\.([\w-]+), k=([\w-]+)$/.exec(authorization)!;
  const point = bytes(serverKey);
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((n) => n.toString('base64url'));
  const publicKey = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } });
  const options = { key: publicKey, dsaEncoding: 'ieee-p1363' } as const;
  const [{ alg }, { aud, exp, sub }] = signed!
    .split('.')
    .map((part) => JSON.parse(`${bytes(part)}`));
  const secondsLeft = exp - Date.now() / 1000;
  const checks = {
    key: key === serverKey,
    signature:
      alg === 'ES256' && verify('sha256', Buffer.from(signed!), options, bytes(signature!)),
    audience: aud === origin,
    expiry: secondsLeft > 0 && secondsLeft <= DAY_SECONDS,
    contact: /^(https:|mailto:)/.test(sub) && !sub.includes('localhost'),
  };
  for (const [name, holds] of Object.entries(checks)) if (!holds) throw new Error(`Bad ${name}`);
}

function decrypt(body: Buffer, own: ECDH, auth: Buffer): string {
  const derive = (secret: Buffer, salt: Buffer, info: Buffer | string, length: number) =>
    Buffer.from(hkdfSync('sha256', secret, salt, info, length));
  const [salt, keyEnd] = [body.subarray(0, 16), 21 + body[20]!];
  const senders = body.subarray(21, keyEnd);
  const info = Buffer.concat([Buffer.from('WebPush: info\0'), own.getPublicKey(), senders]);
  const secret = derive(own.computeSecret(senders), auth, info, 32);
  const decipher = createDecipheriv(
    'aes-128-gcm',
    derive(secret, salt, 'Content-Encoding: aes128gcm\0', 16),
    derive(secret, salt, 'Content-Encoding: nonce\0', 12),
  ).setAuthTag(body.subarray(-16));
  const padded = Buffer.concat([decipher.update(body.subarray(keyEnd, -16)), decipher.final()]);
  return padded.subarray(0, padded.lastIndexOf(2)).toString();
}

export async function startPushService() {
  type Take = (headers: Pushed['headers'], body: Buffer) => number;
  const browsers = new Map<string, Take>();
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    try {
      const take = browsers.get(request.url!);
      const status = take?.(request.headers as Pushed['headers'], body) ?? 404;
      response.writeHead(status, { location: `${origin}/elsewhere` }).end('From the service');
    } catch (error) {
      response.writeHead(403).end(String(error));
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  /** A browser subscribes. `replies` are the statuses of the next requests, before it takes any. */
  function subscribe(serverKey: string, ...replies: number[]) {
    const [own, auth, path] = [createECDH('prime256v1'), randomBytes(16), `/${randomUUID()}`];
    const keys = { p256dh: own.generateKeys('base64url'), auth: auth.toString('base64url') };
    const received: Pushed[] = [];
    browsers.set(path, (headers, body) => {
      checkSignature(headers.authorization!, serverKey, origin);
      if (body.length > MAX_BYTES) return 413;
      if (!headers.ttl || headers['content-encoding'] !== 'aes128gcm') return 400;
      if (replies.length > 0) return replies.shift()!;
      received.push({ headers, shown: JSON.parse(decrypt(body, own, auth)) });
      return 201;
    });
    return { subscription: { endpoint: origin + path, keys }, received };
  }

  return { subscribe, stop: () => new Promise((resolve) => server.close(resolve)) };
}
