// Puts an alias wherever a record names a deleted account. What people wrote is left as it is.
import type { Envelope } from '@/lib/domain/model';

export interface Renaming {
  userId: string;
  alias: string;
  /** All that they have gone by: their names here and in git, and their email. */
  names: ReadonlySet<string>;
  /** Those of them that no other member or agent has, which mean this person whoever uses them. */
  distinct: ReadonlySet<string>;
}

const MACHINE = 'unknown';
const NAMES_PERSON = ['run.started', 'run.taken_over'];
const NAMES_HOLDER = ['task.claimed', 'task.released'];

/** What the sender of an event calls themselves in it. One that they only relay may be anybody's. */
export function ownNames({ type, actor, origin, data }: Envelope, isRelayed: boolean): string[] {
  const given = [actor.kind === 'person' && actor.name, NAMES_PERSON.includes(type) && data.person];
  return [origin?.name, ...(isRelayed ? [] : given)].filter((name) => typeof name === 'string');
}

export function renameInEvent(event: Envelope, renaming: Renaming): Envelope {
  const { userId, alias, names, distinct } = renaming;
  const { type, actor, origin, resent } = event;
  const isOwn = origin?.userId === userId;
  const theirs = isOwn ? names : resent ? distinct : new Set<string>();
  const data = { ...event.data };
  if (NAMES_PERSON.includes(type) && theirs.has(String(data.person)))
    Object.assign(data, { person: alias, machine: MACHINE });
  const holders = isOwn && !data.reassigned ? names : distinct;
  if (NAMES_HOLDER.includes(type) && holders.has(String(data.holder))) data.holder = alias;
  return {
    ...event,
    actor: actor.kind !== 'system' && theirs.has(actor.name) ? { ...actor, name: alias } : actor,
    ...(isOwn && origin.name !== undefined && { origin: { ...origin, name: alias } }),
    data,
  };
}

const anyOf = (texts: Iterable<string>): string =>
  [...texts]
    .sort((a, b) => b.length - a.length)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'))
    .join('|') || '(?!)';

/** As whole words, in a sentence that Waypost made. */
export function renameInSentence(text: string, names: Iterable<string>, alias: string): string {
  const pattern = String.raw`(?<![\p{L}\p{N}_.+'-])(?:${anyOf(names)})(?![\p{L}\p{N}_@-]|\.\w)`;
  return text.replace(new RegExp(pattern, 'gu'), alias);
}

/** A name may be an ordinary word, so it is replaced only where an entry's wording has a name. */
export function renameInSummary(
  { action, summary, userId }: { action: string; summary: string; userId: string | null },
  { alias, names, distinct, ...renaming }: Renaming,
  { email, tokens }: { email?: string; tokens?: string[] },
): string {
  const isOwn = userId === renaming.userId;
  const text = renameInSentence(summary, email ? [email] : [], alias);
  if (action === 'run.taken_over' && isOwn) return text.replace(/ on .*/, '');
  if (action.startsWith('token.'))
    return text.replace(new RegExp(String.raw`token .* (?=\((${anyOf(tokens ?? [])})…)`), 'token ');
  if (!action.startsWith('task.') && action !== 'rule.saved') return text;
  const meant = anyOf(isOwn && action !== 'task.reassigned' ? names : distinct);
  return text.replace(
    new RegExp(`(?<=(?: to| for| of| from|,) )(?:${meant})(?=$|[,;]| on task)`, 'g'),
    alias,
  );
}
