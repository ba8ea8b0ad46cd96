'use client';

import { createContext, use, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { useSyncExternalStore, type ChangeEvent, type ReactNode, type RefObject } from 'react';
import { DraftStore } from './draft-store';

const DraftContext = createContext<DraftStore | undefined>(undefined);

export function DraftsOf({ userId, children }: { userId: string; children: ReactNode }): ReactNode {
  const store = useMemo(() => new DraftStore(userId), [userId]);
  useEffect(() => store.followTabs(), [store]);
  return <DraftContext value={store}>{children}</DraftContext>;
}

/** Where nobody is signed in, a draft is nobody's, and lasts only as long as its form. */
export function useDraftStore(): DraftStore {
  const [unshared] = useState(() => new DraftStore());
  return use(DraftContext) ?? unshared;
}

/** The drafts whose keys begin with `prefix`. Typing in any other draws nothing again. */
export function useDrafts<T>(prefix: string): T[] {
  const store = useDraftStore();
  const json = useSyncExternalStore(
    store.subscribe,
    () => JSON.stringify(store.under(prefix)),
    () => '[]',
  );
  return useMemo(() => JSON.parse(json) as T[], [json]);
}

interface DraftField<Element> {
  ref: RefObject<Element | null>;
  value: string;
  onChange: (event: ChangeEvent<Element>) => void;
}

/** The props of a text field that keeps its text under `key`, until the store is told to clear it. */
export function useDraftField<Element extends HTMLTextAreaElement | HTMLInputElement>(
  key: string,
): DraftField<Element> {
  const store = useDraftStore();
  const ref = useRef<Element>(null);
  const value = useSyncExternalStore(
    store.subscribe,
    () => (store.get(key) as string | undefined) ?? '',
    () => '',
  );
  useLayoutEffect(() => {
    // What was typed before the page's scripts arrived.
    const { value: typed, defaultValue } = ref.current ?? {};
    if (typed && typed !== defaultValue) store.set(key, `${store.get(key) ?? ''}${typed}`);
  }, [store, key]);
  return { ref, value, onChange: ({ target }) => store.set(key, target.value || undefined) };
}
