'use client';

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { saveGuard } from '@/app/[project]/settings/guards/actions';
import { textOf } from '@/components/forms/fields';
import { FormDialog } from '@/components/forms/form-dialog';
import { Field, Input, Textarea } from '@/components/ui/field';
import { GUARD_LISTS, type GuardList } from '@/lib/domain/guards/check';
import type { Guard } from '@/lib/domain/model';

const FIELDS: Record<GuardList, { label: string; hint: string; example: string }> = {
  command: {
    label: 'Commands',
    hint: 'A program, then words that must all be among its arguments. * is a wildcard.',
    example: 'git push --force*',
  },
  path: {
    label: 'Paths',
    hint: 'Files that the agent’s own tools may not write unasked.',
    example: 'db/migrations/**',
  },
  tool: { label: 'Tools', hint: 'By name, such as an MCP server’s.', example: 'mcp__prod__*' },
};

/** What is typed is a pattern, which a phone must not correct. */
export const AS_TYPED = { autoCapitalize: 'off', autoCorrect: 'off', spellCheck: false } as const;

function GuardFields({ guard }: { guard?: Guard }): ReactNode {
  return (
    <>
      {!guard && (
        <Field label="Name" hint="Reviewers see it, and a rule applies by it.">
          <Input name="name" required maxLength={80} autoFocus {...AS_TYPED} />
        </Field>
      )}
      <p className="text-muted">One pattern to a line.</p>
      {GUARD_LISTS.map((list) => (
        <Field key={list} label={FIELDS[list].label} hint={FIELDS[list].hint}>
          <Textarea
            name={list}
            rows={Math.min(10, (guard?.[list]?.length ?? 0) + 2)}
            className="font-mono"
            placeholder={FIELDS[list].example}
            defaultValue={guard?.[list]?.join('\n')}
            {...AS_TYPED}
          />
        </Field>
      ))}
    </>
  );
}

export function GuardEditor({ project, guard }: { project: string; guard?: Guard }): ReactNode {
  function guardIn(data: FormData): Guard {
    const typed: Guard = { name: guard?.name ?? textOf(data, 'name').trim() };
    for (const list of GUARD_LISTS) {
      const lines = textOf(data, list).split('\n');
      const patterns = lines.map((line) => line.trim()).filter(Boolean);
      if (patterns.length > 0) typed[list] = patterns;
    }
    return typed;
  }
  return (
    <FormDialog
      trigger={
        guard ? (
          'Edit'
        ) : (
          <>
            <Plus /> Add guard
          </>
        )
      }
      triggerProps={
        guard ? { size: 'sm', 'aria-label': `Edit ${guard.name}` } : { variant: 'primary' }
      }
      title={guard ? `The guard ${guard.name}` : 'Add a guard'}
      submitLabel="Save guard"
      name={guard ? 'guard' : 'guard.add'}
      about={guard?.name}
      action={saveGuard.bind(null, project)}
      input={(data, seen) => ({ after: guardIn(data), before: guard && guardIn(seen) })}
    >
      <GuardFields guard={guard} />
    </FormDialog>
  );
}
