import { lookup } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { proxyFor, type Proxy } from '@/lib/net/proxy';
import { openRequest } from '@/lib/net/request';
import { checkAnswers, checkUrl, type Allowance } from './address-guard';

export interface Message {
  headers: Record<string, string>;
  body: string | Buffer;
}

export interface Answer {
  status: number;
  retryAfter?: string;
  /** The start of the body: Slack names its reason there. */
  text: string;
  /** It may be this proxy's answer, and not the receiver's. */
  proxy?: Proxy;
}

export const POST_TIMEOUT_MS = 15_000;
const ANSWER_CHARS = 200;

/** The socket connects to the very answers that were checked, so DNS cannot change in between. */
function guardedLookup(allowance: Allowance): LookupFunction {
  return (host, options, done) => {
    lookup(host, { ...options, all: true }, (error, answers) => {
      if (error) return done(error, []);
      try {
        checkAnswers(host, answers, allowance);
      } catch (refusal) {
        return done(refusal as Error, []);
      }
      if (options.all) done(null, answers);
      else done(null, answers[0]?.address ?? '', answers[0]?.family);
    });
  };
}

/** Never follows a redirect, which could lead anywhere. */
export async function post(
  address: string,
  message: Message,
  allowance: Allowance,
): Promise<Answer> {
  const url = checkUrl(address, allowance);
  const proxy = proxyFor(url);
  const request = await openRequest(url, proxy, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'user-agent': 'Waypost', ...message.headers },
    agent: false,
    lookup: allowance === 'all' ? undefined : guardedLookup(allowance),
    signal: AbortSignal.timeout(POST_TIMEOUT_MS),
  });
  return new Promise((resolve, reject) => {
    request.on('response', (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (part: string) => {
        text += part;
        if (text.length >= ANSWER_CHARS) response.destroy();
      });
      response.on('close', () => {
        const retryAfter = response.headers['retry-after'];
        resolve({
          status: response.statusCode ?? 0,
          retryAfter,
          text: text.slice(0, ANSWER_CHARS),
          proxy,
        });
      });
    });
    request.on('error', (error) => reject(Object.assign(error, { proxy }))).end(message.body);
  });
}
