// Stands between a workspace and a test's own server on loopback, and misbehaves when told to.
import { once } from 'node:events';
import { createServer, request, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

/**
 * `lose-reply` lets the server commit and then drops the connection. `repeat` delivers the request
 * twice. A number is answered as a status, without asking the server.
 */
export type Mischief = 'pass' | 'refuse' | 'hang' | 'lose-reply' | 'cut-reply' | 'repeat' | number;

export async function startProxy(port: number) {
  const proxy = {
    url: '',
    /** Called for each request. */
    decide: (_request: IncomingMessage, _body: Buffer): Mischief | Promise<Mischief> => 'pass',
    /** Called for each request that got so far. `status` is the server's, if it was asked. */
    onDone: (_mischief: Mischief, _status?: number): void => {},
    stop: () => {
      server.close();
      server.closeAllConnections();
    },
  };
  const server = createServer(async (incoming, outgoing) => {
    const gone = new AbortController();
    outgoing.on('close', () => gone.abort());
    try {
      const body = await buffer(incoming);
      const mischief = await proxy.decide(incoming, body);
      if (mischief === 'hang') return;
      if (mischief === 'refuse' || typeof mischief === 'number') proxy.onDone(mischief);
      if (mischief === 'refuse') return void outgoing.destroy();
      if (typeof mischief === 'number') {
        return void outgoing
          .writeHead(mischief, { 'retry-after': '1', location: `${proxy.url}/elsewhere` })
          .end();
      }
      const forward = async () => {
        const { method, url: path, headers } = incoming;
        const sent = request({
          host: '127.0.0.1',
          port,
          method,
          path,
          headers,
          agent: false,
          signal: gone.signal,
        }).end(body);
        const [reply] = (await once(sent, 'response')) as [IncomingMessage];
        return { reply, content: await buffer(reply) };
      };
      const answers = await Promise.all(
        mischief === 'repeat' ? [forward(), forward()] : [forward()],
      );
      const { reply, content } = answers.at(-1)!;
      proxy.onDone(mischief, reply.statusCode);
      if (mischief === 'lose-reply') return void outgoing.destroy();
      outgoing.writeHead(reply.statusCode!, reply.headers);
      if (mischief !== 'cut-reply') return void outgoing.end(content);
      outgoing.write(content.subarray(0, content.length >> 1), () => outgoing.destroy());
    } catch {
      outgoing.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return proxy;
}
