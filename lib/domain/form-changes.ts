// What a form that was open for a while may change.
import { WaypostError } from './errors';

/** A form cannot tell nothing from an empty text, and keeps neither order nor line endings. */
function plain(value: unknown): string {
  if (Array.isArray(value)) return value.map(plain).sort().join('\n');
  return String(value ?? '')
    .replace(/\r\n?/g, '\n')
    .trim();
}

/**
 * The fields of `wanted` that the person changed from what they had `seen`, and that are not so
 * already. Throws if someone else has changed one of those since. With no `seen`, nothing clashes.
 */
export function changesOf<T extends object>(
  stored: T,
  wanted: Partial<T>,
  seen?: Partial<T>,
): Partial<T> {
  const changes: Partial<T> = {};
  for (const field of Object.keys({ ...seen, ...wanted }) as (keyof T)[]) {
    const [now, next] = [plain(stored[field]), plain(wanted[field])];
    const before = seen ? plain(seen[field]) : now;
    if (next === before || next === now) continue;
    if (before !== now) {
      const hint = 'Nothing was saved. Look at what it is now, then save again.';
      throw new WaypostError('conflict', 'Someone changed this while you edited it.', hint);
    }
    changes[field] = wanted[field];
  }
  return changes;
}
