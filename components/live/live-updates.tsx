'use client';

import { useQueryClient, type Query, type QueryClient } from '@tanstack/react-query';
import { WifiOff } from 'lucide-react';
import { useParams, useRouter } from 'next/navigation';
import { useEffect, useEffectEvent, useRef, useState, useTransition, type ReactNode } from 'react';
import type { PageChanges } from './feed';
import { followFeed, type Connection, type Refusal } from './follow-feed';
import { leaveFor, noteShown } from './leave';

/** The least time between two renders of the page, by how much a change concerns it. */
const GAP_MS = { concerned: 500, elsewhere: 3000, quiet: 20_000 };

/** A query whose key starts with a stream's id is stale once that stream changes. */
async function invalidate(client: QueryClient, { changed, logged }: PageChanges): Promise<void> {
  const predicate = ({ queryKey: [stream, noun] }: Query): boolean =>
    changed === null ||
    changed.includes(stream as string) ||
    (noun === 'log' && logged.includes(stream as string));
  // A request in flight may predate the change, and cancelling it could starve a busy log.
  const queries = client.getQueryCache().findAll({ predicate });
  await Promise.all(
    queries.map(async (query) => {
      await query.promise?.catch(() => undefined);
      const only = { queryKey: query.queryKey, exact: true };
      await client.invalidateQueries(only, { cancelRefetch: false });
    }),
  );
}

/** Renders the page again on the server, one render at a time, at least `gapMs` after the last. */
function useRefresh(enabled: boolean): (gapMs: number) => void {
  const router = useRouter();
  const [refreshing, startTransition] = useTransition();
  const [gap, setGap] = useState<number>();
  const last = useRef(0);
  useEffect(() => {
    // Next answers a failed refresh by reloading, which offline would replace the page.
    if (gap === undefined || refreshing || !enabled) return;
    const refresh = (): void => {
      last.current = Date.now();
      setGap(undefined);
      startTransition(() => router.refresh());
    };
    const timer = setTimeout(refresh, Math.max(0, last.current + gap - Date.now()));
    return () => clearTimeout(timer);
  }, [gap, refreshing, enabled, router]);
  return (gapMs) => setGap((current) => Math.min(current ?? gapMs, gapMs));
}

/** How long a navigation gets to arrive. A download starts one too, and never does. */
const LEAVING_MS = 3000;

/** Signing out ends the feed before its own answer has come, and that answer should lead the way. */
function useIsLeaving(): () => boolean {
  const leftAt = useRef(0);
  useEffect(() => {
    const note = (): void => void (leftAt.current = Date.now());
    window.addEventListener('beforeunload', note);
    return () => window.removeEventListener('beforeunload', note);
  }, []);
  return () => Date.now() - leftAt.current < LEAVING_MS;
}

interface LiveUpdatesProps {
  url: string;
  cursor: number;
  /** The access that the page was drawn for, and the slugs of its reader's projects. */
  standing: string;
  projects: string[];
}

/** Keeps the page around it up to date, and says so when it cannot. */
export function LiveUpdates({ url, cursor, standing, projects }: LiveUpdatesProps): ReactNode {
  const client = useQueryClient();
  const { id: subject, project } = useParams<{ id?: string; project?: string }>();
  const [connection, setConnection] = useState<Connection>('live');
  const refresh = useRefresh(connection === 'live');
  const isLeaving = useIsLeaving();
  const renderedAt = useRef(0);
  useEffect(() => void (renderedAt.current = Date.now()));
  useEffect(() => noteShown(project), [project]);

  const onChanges = useEffectEvent((changes: PageChanges) => {
    const { changed } = changes;
    void invalidate(client, changes);
    if (changed?.length === 0) {
      // A runner that falls silent writes no event, so time alone can change a page.
      if (Date.now() - renderedAt.current > GAP_MS.quiet) refresh(0);
    } else {
      const concerned = !subject || !changed || changed.some((id) => id.startsWith(subject));
      refresh(concerned ? GAP_MS.concerned : GAP_MS.elsewhere);
    }
  });
  const onRefusal = useEffectEvent((refusal: Refusal) => {
    // The feed asks again, so a page that stays is told again.
    if (isLeaving()) return;
    const next = location.pathname + location.search + location.hash;
    if (refusal === 'signed_out') return leaveFor('/sign-in', { problem: 'ended', next });
    if (refusal === 'removed' && project) return leaveFor('/inbox', { lost: project });
    setConnection('live');
    refresh(0);
  });
  const firstCursor = useEffectEvent(() => cursor);

  useEffect(() => {
    const following = new AbortController();
    void followFeed({
      url,
      cursor: firstCursor(),
      standing,
      signal: following.signal,
      onChanges: (changes) => onChanges(changes),
      onConnection: setConnection,
      onRefusal: (refusal) => onRefusal(refusal),
    });
    return () => following.abort();
  }, [url, standing]);

  // Any refresh may be the one that brings the news, so this follows the page and not the poll.
  const drawnFor = useRef({ standing, projects });
  useEffect(() => {
    const before = drawnFor.current;
    drawnFor.current = { standing, projects };
    if (before.standing === standing) return;
    const lost = before.projects.find((slug) => !projects.includes(slug));
    if (lost && location.pathname === '/inbox') return leaveFor('/inbox', { lost });
    client.removeQueries({ type: 'inactive' });
    void client.invalidateQueries();
  }, [standing, projects, client]);

  return (
    <div
      role="status"
      className="pointer-events-none fixed inset-x-0 top-14 z-40 flex justify-center px-4 md:top-3"
    >
      {connection === 'offline' && (
        <p className="pointer-events-auto flex items-center gap-2 rounded-full border bg-surface px-3.5 py-1.5 shadow-overlay [&_svg]:size-3.5 [&_svg]:shrink-0 [&_svg]:text-warning">
          <WifiOff /> Offline. This page may be out of date. Reconnecting…
        </p>
      )}
    </div>
  );
}
