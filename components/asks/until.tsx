'use client';

import type { ReactNode } from 'react';
import { useNow } from '@/components/ui/use-now';

interface UntilProps {
  end: number;
  /** By the server's clock, when it drew the page. */
  isOver: boolean;
  after: ReactNode;
  children: ReactNode;
}

/** For words that stop being true with no event to say so. */
export function Until({ end, isOver, after, children }: UntilProps): ReactNode {
  const now = useNow();
  return isOver || (now !== undefined && now > end) ? after : children;
}
