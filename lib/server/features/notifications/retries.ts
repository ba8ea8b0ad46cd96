// What becomes of a delivery after an attempt.
import { codeOf, isWaypostError, messageOf } from '@/lib/domain/errors';
import { oneLine } from '@/lib/domain/text';
import type { Proxy } from '@/lib/net/proxy';
import { ALLOWANCE_SETTING } from './address-guard';
import type { Answer } from './post';

export interface Outcome {
  status: 'sent' | 'pending' | 'failed';
  error?: string;
  retryInMs?: number;
  /** The target takes nothing else for this long. */
  pauseMs: number;
  /** The receiver said that it is gone for good. */
  disable?: boolean;
}

export interface Attempt {
  kind: string;
  /** Counts from 1. */
  number: number;
  ageMs: number;
  result: Answer | { error: unknown };
}

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Slack takes one message a second. */
export const SLACK_PACE_MS = SECOND;

const DELAYS = [5 * SECOND, 30 * SECOND, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 16 * HOUR];

/** `Retry-After` is a number of seconds or a date. */
function askedDelay(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(ms, SECOND), DAY);
}

function describeError(error: unknown): string {
  if (codeOf(error) === 'ABORT_ERR') return 'No answer in time.';
  if (codeOf(error) === 'ENOTFOUND') return 'The host name does not exist.';
  if (codeOf(error) === 'ECONNREFUSED') return 'The connection was refused.';
  return oneLine(messageOf(error) || (codeOf(error) ?? 'The connection failed.'), 200);
}

function describeFailure(error: unknown): string {
  const { proxy, syscall, hostname } = error as {
    proxy?: Proxy;
    syscall?: string;
    hostname?: string;
  };
  if (!proxy) return describeError(error);
  if (syscall === 'getaddrinfo' && hostname !== proxy.origin.hostname) {
    return `The server cannot look up ${hostname} to check it, so nothing went to ${proxy.name}. Its operator can leave the check to the proxy with ${ALLOWANCE_SETTING}=true.`;
  }
  return `Through ${proxy.name}: ${describeError(error)}`;
}

export function outcomeOf({ kind, number, ageMs, result }: Attempt): Outcome {
  const pauseMs = kind === 'slack' ? SLACK_PACE_MS : 0;
  const delay = DELAYS[number - 1];
  const retry = (error: string): Outcome =>
    delay === undefined
      ? { status: 'failed', error, pauseMs }
      : { status: 'pending', error, pauseMs, retryInMs: delay };

  if ('error' in result) {
    const { error } = result;
    if (!isWaypostError(error)) return retry(describeFailure(error));
    return { status: 'failed', error: `${error.message} ${error.hint ?? ''}`.trim(), pauseMs };
  }
  const { status } = result;
  const isPush = kind === 'push';
  if (status >= 200 && status < 300) return { status: 'sent', pauseMs };
  if (status >= 300 && status < 400) {
    return {
      status: 'failed',
      error: 'Redirects are not followed. Use the final address.',
      pauseMs,
    };
  }
  // Anyone with an account can name a device's address, so its answers are never quoted.
  const said = isPush
    ? `The push service answered with HTTP ${status}.`
    : oneLine(result.text) || 'The receiver refused it.';
  const error = result.proxy ? `Through ${result.proxy.name}: ${said}` : said;
  if (status === 410 || (isPush && status === 404))
    return { status: 'failed', error, pauseMs, disable: true };

  const asked = status === 429 || status === 503 ? askedDelay(result.retryAfter) : undefined;
  // Being told to wait is no failure, so it goes on for as long as the retries would.
  if (asked && ageMs < DAY) return { status: 'pending', error, pauseMs: asked, retryInMs: asked };
  // Slack's other refusals are for good: a revoked address, an archived channel. So are a push service's.
  const isFinal = kind !== 'webhook' && status < 500 && status !== 429 && status !== 408;
  return isFinal ? { status: 'failed', error, pauseMs } : retry(error);
}
