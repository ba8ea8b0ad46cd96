import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';

export interface EditMade {
  artifactId: string;
  /** "Ada edited plan.md" */
  words: string;
  isMine: boolean;
}

/** An edit that arrives while the page is open changes what a yes means, so it takes a step of its own. */
export function useUnreadEdit(edits: readonly EditMade[]): ReactNode {
  const [read, setRead] = useState(edits.length);
  const index = edits.findIndex(({ isMine }, at) => at >= read && !isMine);
  const edit = edits[index];
  if (!edit) return undefined;
  const show = (): void => {
    setRead(index + 1);
    const fold = document.getElementById(`edit-${edit.artifactId}`)?.closest('details');
    if (fold) fold.open = true;
    fold?.querySelector('span')?.scrollIntoView();
  };
  const action = (
    <Button size="sm" onClick={show}>
      Show the edit
    </Button>
  );
  return (
    <Notice
      role="status"
      tone="warning"
      title={`${edit.words} while you were here`}
      action={action}
    />
  );
}
