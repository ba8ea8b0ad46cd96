import type { ReactNode } from 'react';
import { StatusIcon, visibleName } from '@/components/diff/file-marks';
import { ownChangesOf } from '@/lib/domain/own-changes';
import type { Checkpoint } from '@/lib/domain/model';

const FILES_NAMED = 4;

/** The first of the files that a checkpoint's own work changed. */
export function ChangedFiles({ checkpoint }: { checkpoint: Checkpoint }): ReactNode {
  const { changes = [], filesChanged = 0 } = ownChangesOf(checkpoint) ?? {};
  const named = changes.slice(0, FILES_NAMED);
  if (named.length === 0) return null;
  return (
    <p className="flex flex-wrap gap-x-4 gap-y-0.5 text-xs">
      {named.map(({ path, status }) => (
        <span key={path} className="flex min-w-0 gap-1.5 font-mono wrap-anywhere *:mt-0.5">
          <StatusIcon status={status} />
          {visibleName(path)}
        </span>
      ))}
      {filesChanged > named.length && (
        <span className="text-muted">and {filesChanged - named.length} more</span>
      )}
    </p>
  );
}
