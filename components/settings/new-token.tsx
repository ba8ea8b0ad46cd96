'use client';

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { createAgentToken } from '@/app/[project]/settings/tokens/actions';
import { FormDialog, ShownOnce } from '@/components/forms/form-dialog';
import { CommandLine } from '@/components/ui/command-line';
import { Field, Input } from '@/components/ui/field';

function ConnectSteps({ project, url }: { project: string; url: string }): ReactNode {
  return (
    <ol className="flex flex-col gap-3">
      <li className="flex flex-col gap-1.5">
        1. Run this on the laptop, and paste the token when it asks.
        <CommandLine command={`waypost login ${url}`} />
      </li>
      <li className="flex flex-col gap-1.5">
        2. Run this in the repository.
        <CommandLine command={`waypost link ${project}`} />
      </li>
    </ol>
  );
}

export function NewTokenButton({ project, url }: { project: string; url: string }): ReactNode {
  const action = createAgentToken.bind(null, project);
  return (
    <FormDialog
      trigger={
        <>
          <Plus /> New token
        </>
      }
      triggerProps={{ variant: 'primary' }}
      title="New token"
      submitLabel="Create token"
      name="token"
      action={action}
      result={({ token }) => (
        <>
          <ShownOnce label="Token" secret={token}>
            Runs that it starts count as yours.
          </ShownOnce>
          <ConnectSteps project={project} url={url} />
        </>
      )}
    >
      <Field label="Name" hint="Where you will use it, such as “Work laptop” or “CI”.">
        <Input name="name" required maxLength={100} autoComplete="off" />
      </Field>
    </FormDialog>
  );
}
