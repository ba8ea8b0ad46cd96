import type { ReactNode } from 'react';
import { Place } from '@/components/diff/comments';
import { placeOf, useLineDraftActions, type LineDraft } from '@/components/diff/line-drafts';
import { AsTyped } from '@/components/ui/as-typed';
import { Button } from '@/components/ui/button';
import { Question } from '@/components/ui/confirm-dialog';
import { Notice } from '@/components/ui/notice';
import type { ActionOutcome } from '@/components/ui/use-action';
import type { Choice } from '@/lib/domain/model';
import { plural } from '@/lib/domain/text';
import { usePause } from './pause';

export interface Doubt {
  choice: Choice;
  /** Why the changes could not be shown when the button was pressed. */
  unseen?: string;
}

function wordsOf(
  { choice, unseen }: Doubt,
  name: string,
): [title: string, label: string, effect: string] {
  if (choice === 'abort') {
    const effect =
      'It ends here and cannot be resumed. Its checkpoints, logs and artifacts are kept.';
    return ['Abort this run?', 'Abort run', effect];
  }
  if (choice === 'request_changes') {
    return [
      `Request changes to ${name}?`,
      'Send and request changes',
      'The agent gets your words when it tries again.',
    ];
  }
  const effect = 'Your approval covers every change that is not approved yet.';
  return unseen
    ? [`Approve ${name} without seeing its changes?`, 'Approve unseen', effect]
    : [`Approve ${name}?`, 'Yes, approve', effect];
}

interface Props {
  doubt: Doubt;
  drafts: LineDraft[];
  send: (choice: Choice) => Promise<ActionOutcome>;
  onClose: () => void;
}

export function ConfirmAnswer({ doubt, drafts, send, onClose }: Props): ReactNode {
  const { project, runId, pause } = usePause();
  const { discard } = useLineDraftActions(project, runId);
  const { choice, unseen } = doubt;
  const [title, confirmLabel, effect] = wordsOf(doubt, pause.name);
  const danger = choice === 'abort' || unseen !== undefined;
  return (
    <Question {...{ title, confirmLabel, danger, onClose }} action={() => send(choice)}>
      <div className="flex flex-col gap-3">
        <p>{effect}</p>
        {unseen && <Notice tone="warning" className="text-ink" title={unseen} />}
        {drafts.length > 0 && (
          <p>
            {plural(drafts.length, 'unsent line comment goes', 'unsent line comments go')} with your
            answer.
            {choice === 'approve' &&
              ' The next agent gets what you wrote. To have the work changed first, request changes instead.'}
          </p>
        )}
        {drafts.map((draft) => (
          <div key={placeOf(draft)} className="flex items-start gap-2 rounded-md border p-2">
            <div className="min-w-0 flex-1">
              <Place {...draft} />
              <AsTyped className="text-ink">{draft.body}</AsTyped>
            </div>
            <Button size="sm" variant="ghost" onClick={() => discard(draft)}>
              Discard
            </Button>
          </div>
        ))}
      </div>
    </Question>
  );
}
