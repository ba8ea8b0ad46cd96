'use client';

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import * as actions from '@/app/[project]/settings/notifications/actions';
import { textOf } from '@/components/forms/fields';
import { FormDialog, ShownOnce } from '@/components/forms/form-dialog';
import { Checkbox, Field, Input, Select } from '@/components/ui/field';
import type { TargetKind, TargetSummary } from '@/lib/server/features/notifications/targets';
import { TOPIC_NAMES, TOPICS, type Topic } from '@/lib/server/features/notifications/topics';

function valuesOf(data: FormData): { name: string; url: string; topics: Topic[] } {
  const topics = data.getAll('topics') as Topic[];
  return { name: textOf(data, 'name'), url: textOf(data, 'url'), topics };
}

function TargetFields({ target }: { target?: TargetSummary }): ReactNode {
  return (
    <>
      <Field label="Name">
        <Input
          name="name"
          required
          maxLength={100}
          placeholder="#agent-reviews"
          defaultValue={target?.name}
        />
      </Field>
      <Field label="Address" hint={target && `Leave it empty to keep the one at ${target.host}.`}>
        <Input
          name="url"
          type="url"
          data-secret
          required={!target}
          autoComplete="off"
          placeholder="https://"
        />
      </Field>
      <fieldset className="flex flex-col gap-2">
        <legend className="mb-1.5 font-medium">Send when</legend>
        {TOPIC_NAMES.map((topic) => (
          <Checkbox
            key={topic}
            name="topics"
            value={topic}
            label={TOPICS[topic].label}
            defaultChecked={target?.topics.includes(topic) ?? TOPICS[topic].byDefault}
          />
        ))}
      </fieldset>
    </>
  );
}

export function AddTargetButton({ project }: { project: string }): ReactNode {
  const action = actions.addNotificationTarget.bind(null, project);
  return (
    <FormDialog
      trigger={
        <>
          <Plus /> Add target
        </>
      }
      triggerProps={{ variant: 'primary' }}
      title="Add a target"
      submitLabel="Save target"
      name="target.add"
      action={action}
      input={(data) => ({ ...valuesOf(data), kind: textOf(data, 'kind') as TargetKind })}
      result={({ secret }) =>
        secret && (
          <ShownOnce label="Signing secret" secret={secret}>
            Verify each request with it, using any Standard Webhooks library.
          </ShownOnce>
        )
      }
    >
      <Field label="Kind">
        <Select name="kind">
          <option value="slack">Slack incoming webhook</option>
          <option value="webhook">Signed webhook</option>
        </Select>
      </Field>
      <TargetFields />
    </FormDialog>
  );
}

export function EditTargetButton({
  project,
  target,
}: {
  project: string;
  target: TargetSummary;
}): ReactNode {
  return (
    <FormDialog
      trigger="Edit"
      triggerProps={{ size: 'sm' }}
      title={`Edit ${target.name}`}
      submitLabel="Save target"
      name="target"
      about={target.id}
      action={actions.editNotificationTarget.bind(null, project)}
      input={(data, seen) => ({
        ...valuesOf(data),
        id: target.id,
        seen: { name: textOf(seen, 'name'), topics: valuesOf(seen).topics },
      })}
    >
      <TargetFields target={target} />
    </FormDialog>
  );
}
