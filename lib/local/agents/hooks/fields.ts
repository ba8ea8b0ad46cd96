// Reads JSON of unknown shape by hand: zod would double a hook's start-up.

export type Fields = Record<string, unknown>;

export const text = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

export const whole = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isSafeInteger(Math.round(value))
    ? Math.round(value)
    : undefined;

export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Some clients send an object as a string of JSON. Anything else has no fields. */
export function fieldsOf(value: unknown): Fields {
  if (typeof value !== 'string') return value && typeof value === 'object' ? (value as Fields) : {};
  try {
    return value.startsWith('{') ? (JSON.parse(value) as Fields) : {};
  } catch {
    return {};
  }
}

/** Nothing for a value that is nested too deeply to write. */
export function jsonOf(value: unknown, indent?: number): string | undefined {
  try {
    return JSON.stringify(value, null, indent);
  } catch {
    return undefined;
  }
}

/** An id or a name, short enough for any event. */
export const name = (value: unknown): string | undefined => text(value)?.slice(0, 200);
