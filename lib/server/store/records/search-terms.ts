// Text is split into terms here and not by the database, so that both databases find the same.
import { sha256 } from '../../hash';

const TERM_CHARS = 64;
/** PostgreSQL's tsvector holds at most a megabyte. */
const TERMS_CHARS = 250_000;
const QUERY_TERMS = 12;

/** Scripts that put no space between words are indexed a character at a time. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const WORD = /[\p{L}\p{N}]+/gu;
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;
const NOT_ASCII = /[^ -~\s]/;

function words(text: string): string[] {
  const plain = NOT_ASCII.test(text)
    ? text.normalize('NFKD').replace(/\p{M}/gu, '').replace(UNSPACED, ' $& ')
    : text;
  return plain.match(WORD) ?? [];
}

/** A final sigma would hide a word from a search for its beginning. */
const fold = (word: string): string =>
  [...word.toLowerCase().replaceAll('ς', 'σ')].slice(0, TERM_CHARS).join('');

const toTerm = (word: string): string =>
  word.length <= TERM_CHARS && !NOT_ASCII.test(word) ? word.toLowerCase() : fold(word);

/** `rateLimit.ts` gives `ratelimit`, `rate`, `limit` and `ts`. */
export function indexTerms(text: string): string[] {
  const terms = new Set<string>();
  let chars = 0;
  for (const word of words(text)) {
    const term = toTerm(word);
    const parts = term === word ? [] : word.split(HUMP);
    for (const each of parts.length > 1 ? [term, ...parts.map(toTerm)] : [term]) {
      if (!terms.has(each)) chars += each.length + 2;
      terms.add(each);
    }
    if (chars > TERMS_CHARS) break;
  }
  return [...terms];
}

/** Only letters and digits come out, so no query text can reach the database as syntax. */
export function queryTerms(text: string): string[] {
  return words(text).slice(0, QUERY_TERMS).map(toTerm);
}

/** Lets the index itself keep to one project or kind. No word begins with an underscore. */
export function projectTerm(projectId: string): string {
  return `_${sha256(projectId).slice(0, 8)}`;
}

export function kindTerm(kind: string): string {
  return `_${kind}`;
}

/** Of a commit that carries a run's work, as against the one that a run began on. */
export const CARRIES_TERM = '_carries';

/** Tells pull request 12 from 123, and from any other 12. */
export function pullRequestTerm(number: number): string {
  return `_pr${number}`;
}
