'use client';

import type { ReactNode } from 'react';
import { AsTyped } from '@/components/ui/as-typed';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { NewPause } from './new-pause';
import { usePause } from './pause';
import { AddAsNote } from './unsent';

interface Props {
  /** The server's reply, if the reader's own answer came second. */
  lost?: string;
  /** That answer had a comment. */
  isKept?: boolean;
  /** What is in their comment box. */
  text?: string;
}

/** Stands in the bar of a pause that someone else answered while the reader was in it. */
export function Answered({ lost, isKept, text }: Props): ReactNode {
  const { project, runId, pause, waiting, start, release } = usePause();
  if (!pause.outcome && !lost) return null;
  const actions = (
    <div className="flex flex-wrap gap-2">
      {text && <AddAsNote {...{ project, runId, pause, text }} />}
      <Button size="sm" onClick={release}>
        Close this review
      </Button>
    </div>
  );
  return (
    <>
      <Notice role={lost ? 'alert' : 'status'} title={pause.outcome ?? lost} action={actions}>
        {pause.comment && (
          <div tabIndex={0} className="max-h-24 overflow-y-auto">
            <AsTyped>{pause.comment}</AsTyped>
          </div>
        )}
        {lost && <p>Your answer on {pause.name} came second and was not recorded.</p>}
        {isKept && <p>Your comment was kept, and goes to the next agent.</p>}
        {text && <p>As a note, your comment still goes to the next agent.</p>}
      </Notice>
      {pause.outcome &&
        waiting.map((next) => <NewPause key={next.id} pause={next} start={start} />)}
    </>
  );
}
