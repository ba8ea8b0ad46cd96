// What a person has typed and not sent. It stays in their browser, and all its tabs share it.

const KEPT_MS = 30 * 24 * 60 * 60_000;
const PREFIX = 'waypost.draft.';

/** A token, a signing secret, or an address that is one. A draft that holds one stays in memory. */
const SECRET = /wp_[0-9a-f]{64}|whsec_\S{16}|[?&]token=[\w-]{16}|hooks\.slack\.com\/\w+\/\w/;

interface Stored {
  at: number;
  value: unknown;
}

function parse(text: string | null): Stored | undefined {
  try {
    const stored = JSON.parse(text ?? '') as Stored;
    return Date.now() - stored.at < KEPT_MS ? stored : undefined;
  } catch {
    return undefined;
  }
}

/** With storage full or turned off, a draft still lasts until the page is loaded again. */
function tryStorage(work: (storage: Storage) => void): void {
  try {
    work(localStorage);
  } catch {
    // The copy in memory stands in.
  }
}

/** One person's drafts. Each is an item of its own, so that two tabs never undo each other. */
export class DraftStore {
  private readonly prefix: string;
  private readonly listeners = new Set<() => void>();
  private loaded?: Map<string, unknown>;

  constructor(readonly userId?: string) {
    this.prefix = `${PREFIX}${userId}.`;
  }

  private get values(): Map<string, unknown> {
    if (this.loaded) return this.loaded;
    this.loaded = new Map();
    if (!this.userId) return this.loaded;
    tryStorage((storage) => {
      for (const name of Object.keys(storage).filter((each) => each.startsWith(PREFIX))) {
        const stored = parse(storage.getItem(name));
        if (stored) this.take(name, stored);
        else storage.removeItem(name);
      }
    });
    return this.loaded;
  }

  private take(name: string, stored: Stored | undefined): void {
    if (!name.startsWith(this.prefix)) return;
    const key = name.slice(this.prefix.length);
    if (stored) this.values.set(key, stored.value);
    else this.values.delete(key);
    for (const listener of this.listeners) listener();
  }

  get(key: string): unknown {
    return this.values.get(key);
  }

  under(prefix: string): unknown[] {
    const keys = [...this.values.keys()].filter((key) => key.startsWith(prefix));
    return keys.sort().map((key) => this.get(key));
  }

  /** `undefined` removes it. */
  set(key: string, value: unknown): void {
    const name = this.prefix + key;
    const stored = value === undefined ? undefined : { at: Date.now(), value };
    this.take(name, stored);
    if (!this.userId) return;
    const text = JSON.stringify(stored);
    tryStorage((storage) =>
      stored && !SECRET.test(text) ? storage.setItem(name, text) : storage.removeItem(name),
    );
  }

  /** Removes a draft that has been sent, unless more was typed while it was on its way. */
  clear(key: string, sent: unknown): void {
    if (JSON.stringify(this.get(key)) === JSON.stringify(sent)) this.set(key, undefined);
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** Takes in what other tabs write, until the returned function is called. */
  followTabs(): () => void {
    const listener = ({ key, newValue }: StorageEvent): void =>
      this.take(key ?? '', parse(newValue));
    addEventListener('storage', listener);
    return () => removeEventListener('storage', listener);
  }
}
