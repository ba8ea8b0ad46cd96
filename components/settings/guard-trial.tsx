'use client';

import { useState, type ReactNode } from 'react';
import { tryGuards } from '@/app/[project]/settings/guards/actions';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Field, Select, Textarea } from '@/components/ui/field';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import { useAction } from '@/components/ui/use-action';
import { guardWords } from '@/lib/domain/ask-words';
import type { GuardList } from '@/lib/domain/guards/check';
import { LIMITS } from '@/lib/domain/model/limits';
import { AS_TYPED } from './guard-editor';

/** `version` changes with the guards, which outdates a result as a change of the text does. */
export function GuardTrial({ project, version }: { project: string; version: string }): ReactNode {
  const [list, setList] = useState<GuardList>('command');
  const [text, setText] = useState('');
  const [result, setResult] = useState<{ about: string; guards: string[] }>();
  const about = JSON.stringify([list, text, version]);
  const { run, pending, error } = useAction(async () => {
    const outcome = await tryGuards(project, { list, text: text.trim() });
    if (outcome.ok) setResult({ about, guards: outcome.value });
    return outcome;
  });
  return (
    <Card title="Try a line" description="Against this project’s guards. Nothing is run.">
      <form
        className="flex flex-col gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          run();
        }}
      >
        <Field label="What an agent might try">
          <Textarea
            required
            rows={2}
            className="font-mono"
            maxLength={LIMITS.pathChars}
            placeholder="npm test && git push -f origin main"
            value={text}
            onChange={({ target }) => setText(target.value)}
            {...AS_TYPED}
          />
        </Field>
        <div className="flex gap-2">
          <Select
            aria-label="Try it as"
            value={list}
            onChange={({ target }) => setList(target.value as GuardList)}
          >
            <option value="command">As a command line</option>
            <option value="path">As a path to write</option>
            <option value="tool">As a tool’s name</option>
          </Select>
          <Button type="submit" pending={pending}>
            Try
          </Button>
        </div>
        <ErrorNotice error={error} />
        <div aria-live="polite" className="empty:hidden">
          {result?.about === about &&
            (result.guards.length > 0 ? (
              <Notice tone="warning" title={`It would wait at ${guardWords(result)}.`} />
            ) : (
              <Notice title="It meets no guard, and would go ahead." />
            ))}
        </div>
      </form>
    </Card>
  );
}
