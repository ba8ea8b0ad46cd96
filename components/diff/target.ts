// The place in a diff that an address points to: #file=<path>, #file=<path>&line=R12 (L for the
// old side), or #comment-<id>.
import type { Anchor } from '@/lib/domain/model';

export type Position = Pick<Anchor, 'side' | 'line'>;

export interface Target {
  path?: string;
  position?: Position;
  commentId?: string;
  /** It was clicked where it stands, so nothing should scroll. */
  isInView?: boolean;
}

export function positionKey({ side, line }: Position): string {
  return `${side === 'old' ? 'L' : 'R'}${line}`;
}

const QUOTED_CHARS = 500;

/** What a comment keeps of its line. */
export function quoteOf(line: string): string {
  return line.trim().slice(0, QUOTED_CHARS);
}

export function hashOf(path: string, position?: Position): string {
  const file = encodeURIComponent(path).replaceAll('%2F', '/');
  return `#file=${file}${position ? `&line=${positionKey(position)}` : ''}`;
}

export function parseHash(hash: string): Target | undefined {
  const commentId = /^#comment-(.+)$/.exec(hash)?.[1];
  if (commentId) return { commentId };
  const query = new URLSearchParams(hash.slice(1));
  const path = query.get('file');
  const [, side, line] = /^([LR])(\d+)$/.exec(query.get('line') ?? '') ?? [];
  if (!path) return undefined;
  return {
    path,
    position: side ? { side: side === 'L' ? 'old' : 'new', line: Number(line) } : undefined,
  };
}
