'use client';

import { useRouter, useSearchParams } from 'next/navigation';
import { useEffect, useEffectEvent, useRef, useState, type RefObject } from 'react';

/** Where a reader is in a log. */
export interface Place {
  words: string;
  /** The index of the line that was picked. */
  line?: number;
}

/** Such as `#L42` or `#L42&find=timeout`. */
function hashOf({ words, line }: Place): string {
  const parts = [
    line !== undefined && `L${line + 1}`,
    words && new URLSearchParams({ find: words }),
  ];
  return parts.filter(Boolean).join('&');
}

function placeIn(hash: string): Place {
  const number = /^#L([1-9]\d*)(?:&|$)/.exec(hash)?.[1];
  const words = new URLSearchParams(hash.slice(1)).get('find') ?? '';
  return { words, line: number ? Number(number) - 1 : undefined };
}

interface Reading {
  /** A new object with each move, also with one to the same line. Absent until the first. */
  place?: Place;
  go: (place: Place) => void;
  leave: () => void;
}

/**
 * Keeps the reader's place in the address. With it goes the log's attempt, since a page that names
 * none follows its run to the next stage. `href` is the address that names it.
 */
export function usePlace(href: string, searchBox: RefObject<HTMLElement | null>): Reading {
  const router = useRouter();
  const [place, setPlace] = useState<Place>();
  const added = useRef<string[]>([]);
  const query = useSearchParams().toString();

  const read = useEffectEvent(() => {
    const asked = placeIn(location.hash);
    // The router may still be catching up with what is being typed.
    if (searchBox.current === document.activeElement) return;
    if (!asked.words && asked.line === undefined) return;
    if (asked.words !== place?.words || asked.line !== place.line) setPlace(asked);
  });
  useEffect(() => {
    const listener = (): void => read();
    listener();
    window.addEventListener('hashchange', listener);
    return () => window.removeEventListener('hashchange', listener);
  }, [query]);

  function write(changes: [key: string, value?: string][], hash: string): void {
    const url = Object.assign(new URL(location.href), { hash });
    const changed = changes.filter(([key, value]) => url.searchParams.get(key) !== (value ?? null));
    for (const [key, value] of changed) {
      if (value) url.searchParams.set(key, value);
      else url.searchParams.delete(key);
    }
    // A query that the router did not fetch itself makes its next refresh jump to the top.
    if (changed.length > 0) router.replace(url.href, { scroll: false });
    else history.replaceState(null, '', url);
  }

  return {
    place,
    go(next) {
      const own = [...new URL(href, location.href).searchParams];
      const before = new URLSearchParams(location.search);
      added.current.push(...own.map(([key]) => key).filter((key) => !before.has(key)));
      write(own, hashOf(next));
      setPlace(next);
    },
    leave() {
      write(
        added.current.splice(0).map((key) => [key]),
        '',
      );
      setPlace(undefined);
    },
  };
}
