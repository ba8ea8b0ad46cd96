// The rules redact as they run, on the server's thread and perhaps several times. So a request's
// long texts are redacted on another thread first. One that was not is simply redacted in place.
import { redact } from '@/lib/domain/redact';
import { findByRuleSet } from '@/lib/domain/secrets/rule-set';
import { perProcess } from '../config';
import { runTask, type Task } from '../threads/task';

const KNOWN = [findByRuleSet];
const LONG_CHARS = 256;

/** For each request under way, its texts and what they become. */
const screened = perProcess('screened', () => new Set<Map<string, string>>());

export function withoutSecrets(text: string): string {
  if (text.length >= LONG_CHARS) {
    for (const texts of screened) {
      const kept = texts.get(text);
      if (kept !== undefined) return kept;
    }
  }
  return redact(text, KNOWN);
}

export const screenTask: Task<[string[]], Map<string, string>> = {
  name: 'screen',
  size: (texts) => texts.reduce((sum, text) => sum + text.length, 0),
  inlineUpTo: 16 * 1024,
  run(texts) {
    const results = new Map<string, string>();
    for (const text of texts) {
      const kept = redact(text, KNOWN);
      results.set(text, kept);
      // What was redacted on its way in passes the check of its event too.
      if (kept !== text) results.set(kept, redact(kept, KNOWN));
    }
    return results;
  },
};

function longTexts(value: unknown): string[] {
  if (typeof value === 'string') return value.length >= LONG_CHARS ? [value] : [];
  return typeof value === 'object' && value ? Object.values(value).flatMap(longTexts) : [];
}

/** While `work` runs, `withoutSecrets` has its answer ready for each long text in `input`. */
export async function screening<T>(input: unknown, work: () => Promise<T>): Promise<T> {
  const texts = longTexts(input);
  if (texts.length === 0) return work();
  const results = await runTask(screenTask, texts);
  screened.add(results);
  try {
    return await work();
  } finally {
    screened.delete(results);
  }
}
