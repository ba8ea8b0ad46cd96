import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { Clash } from './use-edits';

export function ClashNotice({
  clash: { label, theirs },
  onKeep,
}: {
  clash: Clash;
  onKeep: (whose: 'mine' | 'theirs') => void;
}): ReactNode {
  return (
    <Notice tone="warning" role="alert" title={`Someone changed “${label}” while you edited it.`}>
      <p className="mt-1 text-xs">It is now:</p>
      <p
        tabIndex={0}
        className="mt-1 max-h-32 overflow-y-auto rounded-md bg-surface px-2.5 py-1.5 whitespace-pre-wrap"
      >
        {theirs}
      </p>
      <div className="mt-2 flex gap-2">
        <Button size="sm" onClick={() => onKeep('mine')}>
          Keep mine
        </Button>
        <Button size="sm" onClick={() => onKeep('theirs')}>
          Use theirs
        </Button>
      </div>
    </Notice>
  );
}
