export type ErrorCode =
  | 'usage'
  | 'invalid'
  | 'not_found'
  | 'ambiguous'
  | 'conflict'
  | 'unauthorized'
  | 'forbidden'
  | 'gone'
  | 'too_large'
  | 'rate_limited'
  | 'unreachable'
  | 'damaged'
  | 'failed';

/** The one error that people see: `message` names the cause and `hint` the next step. */
export class WaypostError extends Error {
  override readonly name = 'WaypostError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint?: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Checks the name, since a bundle can hold more than one copy of the class. */
export function isWaypostError(error: unknown): error is WaypostError {
  return error instanceof Error && error.name === 'WaypostError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The cause and the next step, for where there is only one line to say them in. */
export function messageWithHint(error: unknown): string {
  return [messageOf(error), isWaypostError(error) && error.hint].filter(Boolean).join(' ');
}

/** The `code` of a system or driver error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** Becomes a 429 with `Retry-After`. */
export function comeBackLater(message: string, hint: string, retryAfter: number): WaypostError {
  return Object.assign(new WaypostError('rate_limited', message, hint), { retryAfter });
}
