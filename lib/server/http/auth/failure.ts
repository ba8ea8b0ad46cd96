// How a thrown error reaches a caller.
import { unstable_rethrow } from 'next/navigation';
import { isWaypostError, type ErrorCode } from '@/lib/domain/errors';
import { log } from '../../log';
import { isUnavailable } from '../../store/db';

export interface Failure {
  code: ErrorCode;
  message: string;
  hint?: string;
}

const STATUS: Record<ErrorCode, number> = {
  usage: 400,
  invalid: 400,
  ambiguous: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  gone: 410,
  too_large: 413,
  rate_limited: 429,
  damaged: 500,
  failed: 500,
  unreachable: 503,
};

/** An unexpected error goes to the log only: its text may name tables, paths or hosts. */
export function failureOf(error: unknown): Failure {
  unstable_rethrow(error);
  if (isWaypostError(error)) return { code: error.code, message: error.message, hint: error.hint };
  log.error({ err: error }, 'A request failed');
  if (isUnavailable(error)) {
    return {
      code: 'unreachable',
      message: 'The database is not available.',
      hint: 'Try again shortly.',
    };
  }
  return {
    code: 'failed',
    message: 'The server could not do this.',
    hint: "Try again. The cause is in the server's log.",
  };
}

export function errorResponse(error: unknown): Response {
  const failure = failureOf(error);
  const status = STATUS[failure.code];
  const headers = new Headers({ 'cache-control': 'no-store' });
  if (status === 401) headers.set('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) {
    headers.set('retry-after', String((error as { retryAfter?: number }).retryAfter ?? 1));
  }
  const { deleted } = isWaypostError(error) ? (error as { deleted?: string }) : {};
  return Response.json({ error: { ...failure, deleted } }, { status, headers });
}
