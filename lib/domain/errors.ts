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

/** Node 20 has no name for `EDQUOT`. These are its numbers on Linux and macOS. */
const OVER_QUOTA = [-122, -69];

/** What a failed write says of the disk. SQLite reports a quota as any other failure to write. */
function stateOfDisk(error: unknown): string | undefined {
  const code = codeOf(error) ?? '';
  if (/^(ENOSPC|SQLITE_FULL|SQLITE_IOERR_SHMSIZE)$/.test(code)) return 'The disk is full';
  if (code === 'SQLITE_IOERR_WRITE') return 'The disk is full, or failing';
  const isOverQuota = code === 'EDQUOT' || OVER_QUOTA.includes((error as { errno: number })?.errno);
  return isOverQuota ? 'The disk is full, or your quota on it is' : undefined;
}

/** Also for an error that a full disk caused. */
export function isDiskFull(error: unknown): boolean {
  return error instanceof Error && (stateOfDisk(error) !== undefined || isDiskFull(error.cause));
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const disk = stateOfDisk(error);
  return disk ? `${disk} (${error.message}).` : error.message;
}

const MAKE_ROOM =
  'Free some space, then try again; what was saved before is intact. With a little room, `waypost checkpoint prune --keep 20` frees more.';

/** The next step, where the error has one. */
export function hintOf(error: unknown): string | undefined {
  const hint = isWaypostError(error) ? error.hint : undefined;
  if (!isDiskFull(error)) return hint;
  return hint ? `Free some space first. ${hint}` : MAKE_ROOM;
}

/** The cause and the next step, for where there is only one line to say them in. */
export function messageWithHint(error: unknown): string {
  return [messageOf(error), hintOf(error)].filter(Boolean).join(' ');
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
