'use client';

import { useState, type ReactNode } from 'react';
import { tryGuards } from '@/app/[project]/settings/guards/actions';
import { textOf } from '@/components/forms/fields';
import { Form, useTyped } from '@/components/forms/form';
import { Card } from '@/components/ui/card';
import { Field, Select, Textarea } from '@/components/ui/field';
import { Notice } from '@/components/ui/notice';
import { guardWords } from '@/lib/domain/ask-words';
import type { GuardList } from '@/lib/domain/guards/check';
import { LIMITS } from '@/lib/domain/model/limits';
import { AS_TYPED } from './guard-editor';

interface Trial {
  list: GuardList;
  text: string;
}

interface Result {
  about: string;
  guards: string[];
}

function trialIn(data: FormData): Trial {
  return { list: textOf(data, 'list') as GuardList, text: textOf(data, 'text').trim() };
}

function Outcome({ result, version }: { result?: Result; version: string }): ReactNode {
  const typed = useTyped();
  if (!typed || result?.about !== JSON.stringify([trialIn(typed), version])) return null;
  if (result.guards.length === 0) return <Notice title="It meets no guard, and would go ahead." />;
  return <Notice tone="warning" title={`It would wait at ${guardWords(result)}.`} />;
}

/** `version` changes with the guards, which outdates a result as a change of the text does. */
export function GuardTrial({ project, version }: { project: string; version: string }): ReactNode {
  const [result, setResult] = useState<Result>();
  async function attempt(trial: Trial): ReturnType<typeof tryGuards> {
    const outcome = await tryGuards(project, trial);
    if (outcome.ok) setResult({ about: JSON.stringify([trial, version]), guards: outcome.value });
    return outcome;
  }
  return (
    <Card title="Try a line" description="Against this project’s guards. Nothing is run.">
      <Form
        name="guard.try"
        action={attempt}
        input={trialIn}
        submitLabel="Try"
        layout="box"
        asks
        quiet
      >
        <Field label="What an agent might try">
          <Textarea
            name="text"
            required
            rows={2}
            className="font-mono"
            maxLength={LIMITS.pathChars}
            placeholder="npm test && git push -f origin main"
            {...AS_TYPED}
          />
        </Field>
        <Select name="list" aria-label="Try it as" className="sm:max-w-56">
          <option value="command">As a command line</option>
          <option value="path">As a path to write</option>
          <option value="tool">As a tool’s name</option>
        </Select>
        <div aria-live="polite" className="empty:hidden">
          <Outcome result={result} version={version} />
        </div>
      </Form>
    </Card>
  );
}
