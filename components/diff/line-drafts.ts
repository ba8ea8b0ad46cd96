// A run's line comments, and those that have been started and not added.
import { useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import { commentOnLine } from '@/app/[project]/runs/[id]/changes/actions';
import { fetchJson } from '@/components/live/fetch-json';
import { useDrafts, useDraftStore } from '@/components/ui/drafts';
import { randomKey } from '@/components/ui/random-key';
import type { ActionOutcome } from '@/components/ui/use-action';
import type { NewLineComment } from '@/lib/server/features/diffs/comments';
import type { DiffComments } from '@/lib/server/features/diffs/types';
import { positionKey } from './target';

export type LineDraft = NewLineComment;

function commentsKey(runId: string): string[] {
  return [runId, 'line-comments'];
}

export function useLineComments(project: string, runId: string): UseQueryResult<DiffComments> {
  return useQuery({
    queryKey: commentsKey(runId),
    queryFn: ({ signal }) =>
      fetchJson<DiffComments>(`/api/ui/${project}/diffs/comments?run=${runId}`, signal),
  });
}

const prefixOf = (...parts: string[]): string => ['line', ...parts, ''].join('\0');

/** A line of the new side is the same line in every diff that ends there. */
export function placeOf(draft: Omit<LineDraft, 'body'>): string {
  const { anchor, fromCheckpointId = '', artifactId = '' } = draft;
  const against = anchor.side === 'old' ? fromCheckpointId : artifactId;
  return [anchor.path, anchor.checkpointId, positionKey(anchor), against].join('\0');
}

/** Those of a run, or of one of its files. Some may still be empty. */
export function useLineDrafts(runId: string, path?: string): LineDraft[] {
  return useDrafts(path === undefined ? prefixOf(runId) : prefixOf(runId, path));
}

export function hasWords({ body }: LineDraft): boolean {
  return body.trim() !== '';
}

interface LineDraftActions {
  start: (draft: Omit<LineDraft, 'body'>) => void;
  write: (draft: LineDraft, body: string) => void;
  discard: (draft: LineDraft) => void;
  /** Adds them in turn. From the first that fails, they stay drafts. */
  send: (drafts: LineDraft[], approvalId?: string) => Promise<ActionOutcome>;
}

export function useLineDraftActions(project: string, runId: string): LineDraftActions {
  const store = useDraftStore();
  const queries = useQueryClient();
  return useMemo(() => {
    const keyOf = (draft: Omit<LineDraft, 'body'>): string => prefixOf(runId) + placeOf(draft);
    return {
      start: (draft) => store.set(keyOf(draft), store.get(keyOf(draft)) ?? { ...draft, body: '' }),
      // Other words are another comment. The same ones, sent again, are stored once.
      write: (draft, body) => store.set(keyOf(draft), { ...draft, body, key: randomKey() }),
      discard: (draft) => store.set(keyOf(draft), undefined),
      async send(drafts, approvalId) {
        for (const draft of drafts) {
          const result = await commentOnLine(project, { ...draft, approvalId });
          if (!result.ok) return result;
          store.clear(keyOf(draft), draft);
          void queries.invalidateQueries({ queryKey: commentsKey(runId) });
        }
        return { ok: true };
      },
    };
  }, [store, queries, project, runId]);
}
