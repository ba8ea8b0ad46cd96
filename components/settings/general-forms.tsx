'use client';

import { useRouter } from 'next/navigation';
import { useRef, type ReactNode } from 'react';
import { saveGeneral, saveStorage } from '@/app/[project]/settings/actions';
import { createProjectAction } from '@/app/new/actions';
import { textOf } from '@/components/forms/fields';
import { Form, useTyped } from '@/components/forms/form';
import { Checkbox, Field, Input } from '@/components/ui/field';
import type { Project, ProjectSettings, Sharing } from '@/lib/server/features/accounts/projects';
import type { TypedPolicy } from '@/lib/server/features/maintenance/policy';

function slugFrom(name: string): string {
  const letters = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return (letters.match(/[a-z0-9]+/g) ?? []).join('-').slice(0, 64);
}

function sharingIn(data: FormData): Sharing {
  return {
    shareFiles: data.has('shareFiles'),
    sharePrompts: data.has('sharePrompts'),
    shareCommands: data.has('shareCommands'),
  };
}

function SharingChoices({ chosen }: { chosen?: Sharing }): ReactNode {
  return (
    <fieldset className="flex min-w-0 flex-col gap-3">
      <legend className="font-medium">What should the project share?</legend>
      <p className="mt-1 text-xs text-muted">
        Runs, tool names, changed paths, times and cost are always shared. Every member can read
        what you add here, with secrets redacted. Turning a choice off stops what is new, and
        removes nothing.
      </p>
      <Checkbox
        name="shareFiles"
        defaultChecked={chosen?.shareFiles ?? true}
        label="Share file contents"
        hint="Reviewers see diffs and comment on lines, and a teammate can take a run over. Without it they see only which paths changed. Each workspace also agrees when it joins."
      />
      <Checkbox
        name="sharePrompts"
        defaultChecked={chosen?.sharePrompts}
        label="Share prompts and answers"
        hint="What people type to an agent, and what it answers or asks. A run then says why it did what it did, is named after its first prompt, and can be searched."
      />
      <Checkbox
        name="shareCommands"
        defaultChecked={chosen?.shareCommands}
        label="Share command lines and tool output"
        hint="Each command, search pattern and address, and the last lines that a test or a failed command printed. These can show code and data, also where files are not shared."
      />
    </fieldset>
  );
}

function SlugHint(): ReactNode {
  const slug = useTyped()?.get('slug');
  return `The project’s address ends in /${slug || '<slug>'}. It cannot be changed.`;
}

export function NewProjectForm(): ReactNode {
  const router = useRouter();
  const slug = useRef<HTMLInputElement>(null);
  const suggested = useRef('');
  function suggest(name: string): void {
    if (slug.current && [suggested.current, ''].includes(slug.current.value))
      slug.current.value = slugFrom(name);
    suggested.current = slugFrom(name);
  }
  return (
    <Form
      name="project.add"
      action={createProjectAction}
      input={(data) => ({
        name: textOf(data, 'name'),
        slug: textOf(data, 'slug'),
        ...sharingIn(data),
      })}
      submitLabel="Create project"
      onDone={(made) => router.push(`/${made}/runs`)}
    >
      <Field label="Name">
        <Input
          name="name"
          required
          maxLength={100}
          onChange={(event) => suggest(event.target.value)}
        />
      </Field>
      <Field label="Slug" hint={<SlugHint />}>
        <Input
          name="slug"
          required
          autoCapitalize="none"
          spellCheck={false}
          className="font-mono"
          ref={slug}
        />
      </Field>
      <SharingChoices />
    </Form>
  );
}

function settingsIn(data: FormData): ProjectSettings {
  return { name: textOf(data, 'name'), ...sharingIn(data) };
}

export function GeneralForm({ project }: { project: Project }): ReactNode {
  return (
    <Form
      name="project"
      action={saveGeneral.bind(null, project.slug)}
      input={(data, seen) => ({ ...settingsIn(data), seen: settingsIn(seen) })}
      submitLabel="Save project"
      doneLabel="Saved"
    >
      <Field label="Name" className="max-w-sm">
        <Input name="name" required maxLength={100} defaultValue={project.name} />
      </Field>
      <SharingChoices chosen={project} />
    </Form>
  );
}

function policyIn(data: FormData): TypedPolicy {
  return {
    retentionDays: Number(data.get('days')) || null,
    quotaGb: Number(data.get('quota')) || null,
  };
}

export function StorageForm({
  project,
  policy,
}: {
  project: string;
  policy: TypedPolicy;
}): ReactNode {
  return (
    <Form
      name="storage"
      action={saveStorage.bind(null, project)}
      input={(data, seen) => ({ ...policyIn(data), seen: policyIn(seen) })}
      submitLabel="Save storage"
      doneLabel="Saved"
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <Field
          label="Keep finished runs for (days)"
          hint="Older ones are deleted for good. What is unfinished or still needed stays."
        >
          <Input
            name="days"
            type="number"
            min={1}
            max={36_500}
            placeholder="Forever"
            defaultValue={policy.retentionDays ?? ''}
          />
        </Field>
        <Field
          label="Quota (GB)"
          hint="Past it, uploads wait on their laptops until there is room."
        >
          <Input
            name="quota"
            type="number"
            min={0}
            step="any"
            placeholder="No limit"
            defaultValue={policy.quotaGb ?? ''}
          />
        </Field>
      </div>
    </Form>
  );
}
