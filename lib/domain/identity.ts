// What the server verified about a sender, as against what the sender said.
import type { Credit, Origin, Run, WaypostEvent } from './model';
import { oneLine } from './text';

/** Short enough that a sender cannot push its account out of sight. */
const GIVEN_NAME_CHARS = 32;

/** A person is one driver with all their tokens. A token that belongs to nobody stands for itself. */
export function driverOf(origin: Origin | undefined): string | undefined {
  return origin && (origin.userId ?? `token:${origin.tokenId}`);
}

/** Whose machine a run is on now, as far as a server knows. */
export function presentDriver(run: Pick<Run, 'drivers' | 'personId'>): string | undefined {
  return run.drivers?.at(-1) ?? run.personId;
}

/** What stands for a deleted account. The start of its random id tells two of them apart. */
export function formerName(userId: string): string {
  return `Former member ${userId.slice(0, 6)}`;
}

export function accountOf({ origin }: WaypostEvent): string | undefined {
  return origin?.via === 'token' ? (origin.name ?? 'a token') : undefined;
}

export function creditOf(event: WaypostEvent): Credit {
  const { kind, name } = event.actor;
  const account = accountOf(event);
  return account === undefined ? { kind, name } : { kind, name, account };
}

/** A name for people to read, with the account behind it wherever the two differ. */
export function nameOf({ name, account }: Pick<Credit, 'name' | 'account'>): string {
  return account === undefined || account === name
    ? name
    : `${oneLine(name, GIVEN_NAME_CHARS)} (via ${account})`;
}

/** Whose run it is. */
export function personOf({ person, account }: Pick<Run, 'person' | 'account'>): string {
  return nameOf({ name: person, account });
}

export function holderOf({ holder, account }: { holder: string; account?: string }): string {
  return nameOf({ name: holder, account });
}
