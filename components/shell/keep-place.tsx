'use client';

import { useRouter } from 'next/navigation';
import { useEffect } from 'react';

/**
 * For the sign-in page. A browser tells no server the `#place` of an address, but carries it along
 * a redirect. This moves it into `next`, from where every way of signing in leads back.
 */
export function KeepPlace({ next }: { next: string }): null {
  const router = useRouter();
  useEffect(() => {
    if (!location.hash || next.includes('#')) return;
    const query = new URLSearchParams(location.search);
    query.set('next', next + location.hash);
    router.replace(`${location.pathname}?${query}`, { scroll: false });
  }, [next, router]);
  return null;
}
