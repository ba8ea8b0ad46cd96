'use client';

import { createContext, useEffect, useState, type ReactNode } from 'react';

const SETTLE_MS = 700;

/** False just after the asks on a page have changed, when a tap may have been aimed at another. */
export const SettledContext = createContext(true);

export interface Card {
  id: string;
  isOpen: boolean;
  node: ReactNode;
}

/** The open asks, and those that were answered while the reader looked on. */
export function AskArea({ cards }: { cards: Card[] }): ReactNode {
  const open = cards.flatMap(({ id, isOpen }) => (isOpen ? id : []));
  const layout = open.join(' ');
  const [seen, setSeen] = useState(open);
  const [settled, setSettled] = useState(layout);
  if (open.some((id) => !seen.includes(id))) setSeen([...new Set([...seen, ...open])]);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(layout), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [layout]);

  // An answered card gives way to the next that needs an answer.
  const answered = open.length > 0 ? [] : cards.filter(({ id }) => seen.includes(id)).slice(-1);
  return (
    <SettledContext value={settled === layout}>
      {[...cards.filter(({ isOpen }) => isOpen), ...answered].map(({ id, node }) => (
        <div key={id}>{node}</div>
      ))}
    </SettledContext>
  );
}
