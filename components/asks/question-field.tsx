'use client';

import { useId, type ReactNode } from 'react';
import { useDraftField } from '@/components/ui/drafts';
import { Textarea } from '@/components/ui/field';
import { spellOutHidden } from '@/lib/domain/diff/visible';

export interface Asked {
  question: string;
  choices: string[];
  multiple?: true;
}

interface Props extends Asked {
  draftKey: string;
  picked: string[];
  onPick: (picked: string[]) => void;
}

export function QuestionField(props: Props): ReactNode {
  const { question, choices, multiple, draftKey, picked, onPick } = props;
  const name = useId();
  const field = useDraftField<HTMLTextAreaElement>(draftKey);
  const toggle = (choice: string): void => {
    if (picked.includes(choice)) onPick(picked.filter((other) => other !== choice));
    else onPick(multiple ? [...picked, choice] : [choice]);
  };
  return (
    <fieldset className="flex min-w-0 flex-col gap-2 px-4 py-3">
      <legend className="float-left text-base font-medium whitespace-pre-wrap wrap-anywhere">
        {spellOutHidden(question)}
      </legend>
      {[...new Set(choices)].map((choice) => (
        <label
          key={choice}
          className="flex items-center gap-2.5 rounded-md border border-line-strong px-3 py-2 hover:bg-subtle has-checked:border-accent has-checked:bg-accent-soft pointer-coarse:min-h-12"
        >
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={name}
            className="size-4 shrink-0 accent-accent-solid"
            checked={picked.includes(choice)}
            onChange={() => toggle(choice)}
            // A second tap takes a choice back, which a radio button does not report as a change.
            onClick={() => !multiple && picked.includes(choice) && toggle(choice)}
          />
          <span className="min-w-0 whitespace-pre-wrap wrap-anywhere">
            {spellOutHidden(choice)}
          </span>
        </label>
      ))}
      <Textarea
        {...field}
        rows={2}
        aria-label="Your answer"
        placeholder={choices.length > 0 ? 'Or answer in your own words' : 'Your answer'}
        className="field-sizing-content max-h-60 min-h-14"
      />
    </fieldset>
  );
}
