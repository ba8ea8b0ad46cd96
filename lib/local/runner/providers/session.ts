// A client's own session, which a later prompt can continue.
import type { Provider, Usage } from '@/lib/domain/model';

export interface ClientSession {
  provider: Provider;
  id: string;
  /** All that the session had spent when its last turn ended. */
  spent?: Usage;
}

const FIGURES = ['inputTokens', 'cachedTokens', 'outputTokens', 'totalTokens', 'costUsd'] as const;

/** The clients also take flags, names, paths and `latest` where they take an id. */
export const isSessionId = (id: unknown): id is string =>
  typeof id === 'string' && /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(id);

/** One turn's part of a session's running totals. Totals that fell were counted afresh. */
export function spentSince(totals: Usage, before: Usage = {}): Usage {
  if (FIGURES.some((key) => key !== 'costUsd' && (totals[key] ?? 0) < (before[key] ?? 0)))
    return totals;
  const own = { ...totals };
  for (const key of FIGURES) {
    const total = totals[key];
    if (total !== undefined) own[key] = Math.max(0, total - (before[key] ?? 0));
  }
  return own;
}
