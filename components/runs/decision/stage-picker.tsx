'use client';

import { useId, useSyncExternalStore, type ReactNode } from 'react';
import { useDraftStore } from '@/components/ui/drafts';
import { Select } from '@/components/ui/field';
import type { WaysBack } from '@/lib/domain/going-back';

export interface StageChoice {
  ways: WaysBack;
  stage: string;
  choose: (stage: string) => void;
}

/** The choice is kept like a draft, beside the words that it goes with. Nothing if there is no choice. */
export function useStageChoice(id: string, ways: WaysBack | undefined): StageChoice | undefined {
  const store = useDraftStore();
  const key = `back-to ${id}`;
  const kept = useSyncExternalStore(
    store.subscribe,
    () => store.get(key),
    () => undefined,
  );
  if (!ways || ways.stages.length < 2) return undefined;
  return {
    ways,
    stage: ways.stages.find(({ name }) => name === kept)?.name ?? ways.suggested,
    choose: (stage) => store.set(key, stage === ways.suggested ? undefined : stage),
  };
}

function effectOf({ ways: { stages }, stage }: StageChoice): string | undefined {
  const [target, ...later] = stages.slice(stages.findIndex(({ name }) => name === stage));
  if (!target?.isAgent) return 'It is a command, so no agent gets your words.';
  const asks = [target, ...later].slice(0, -1).filter(({ pauses }) => pauses);
  if (asks.length > 1) return `${asks.length} earlier approvals are asked again.`;
  return asks[0] && `“${asks[0].name}” needs its approval again.`;
}

export function StagePicker({ choice, label }: { choice: StageChoice; label: string }): ReactNode {
  const [id, effectId] = [useId(), useId()];
  const effect = effectOf(choice);
  return (
    <div className="flex min-w-0 flex-wrap items-center gap-x-2 gap-y-1 text-xs text-muted">
      <label htmlFor={id}>{label}</label>
      <Select
        id={id}
        value={choice.stage}
        aria-describedby={effect && effectId}
        onChange={({ target }) => choice.choose(target.value)}
        className="max-w-48 text-sm text-ink"
      >
        {choice.ways.stages.map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </Select>
      {effect && (
        <p id={effectId} className="min-w-0 wrap-anywhere">
          {effect}
        </p>
      )}
    </div>
  );
}
