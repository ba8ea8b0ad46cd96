import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from 'vitest';
import { proxyFor } from './proxy';
import { openRequest } from './request';

test('a refusal by a proxy that keeps its connections open holds no process up', async ({
  onTestFinished,
}) => {
  const server = createServer((_, response) => response.writeHead(407).end('Who are you?'));
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = new URL('http://waypost.test');
  const http_proxy = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const request = await openRequest(url, proxyFor(url, { http_proxy }), { headers: {} });
  const answered = new Promise<IncomingMessage>((resolve) => request.on('response', resolve));
  await expect(once(request.end(), 'close')).rejects.toThrow('407');
  expect((await answered).destroyed).toBe(true);
});
