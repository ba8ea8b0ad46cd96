'use client';

import clsx from 'clsx';
import { Maximize2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { CheckpointDiff } from '@/components/diff/checkpoint-diff';
import type { DocumentsAbove } from '@/components/diff/review';
import { ButtonLink } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { Range } from '@/lib/domain/review';
import { changesHref, runHref } from '../links';
import { usePause } from './pause';
import { useScope } from './review-scope';

interface DiffProps {
  project: string;
  runId: string;
  approvalId?: string;
  flagged?: string[];
  documents?: DocumentsAbove;
}

export function RangeDiff({
  range: { from, to },
  ...diff
}: DiffProps & { range: Range }): ReactNode {
  if (from === to) return <p className="text-muted">No files have changed.</p>;
  return (
    <CheckpointDiff key={`${from} ${to}`} {...diff} fromCheckpointId={from} toCheckpointId={to} />
  );
}

/** An approval's diff, with a choice of where it starts. */
export function ReviewDiff(shown: Pick<DiffProps, 'flagged' | 'documents'>): ReactNode {
  const { project, runId, pause } = usePause();
  const { scopes, scope, choose } = useScope();
  const diff = { project, runId, ...shown, approvalId: pause.outcome ? undefined : pause.id };
  return (
    <div className="flex flex-col gap-2 border-t px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <h3 className="font-semibold">Changes</h3>
        {scopes.length > 1 && (
          <div
            role="group"
            aria-label="Which changes"
            className="segments max-sm:order-last max-sm:w-full"
          >
            {scopes.map(({ label }) => (
              <button
                key={label}
                type="button"
                aria-pressed={label === scope?.label}
                onClick={() => choose(label)}
                className={clsx('segment', label === scope?.label && 'segment-current')}
              >
                {label}
              </button>
            ))}
          </div>
        )}
        {scope && (
          <ButtonLink
            variant="ghost"
            size="sm"
            className="ml-auto"
            href={changesHref(runHref(project, runId), scope.to, scope.from)}
          >
            <Maximize2 /> Full page
          </ButtonLink>
        )}
      </div>
      {scope?.opens && (
        <Notice>
          This shows only what is new to you. An approval covers every change that is not approved
          yet: see “{scopes[0]?.label}”.
        </Notice>
      )}
      {scope ? (
        <RangeDiff {...diff} range={scope} />
      ) : (
        <p className="text-muted">
          This pause has no snapshot of its own, so there is no diff to show.
        </p>
      )}
    </div>
  );
}
