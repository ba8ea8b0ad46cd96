'use client';

import { useId, useState, type ReactNode } from 'react';
import { claimTask, editTask, reassignTask, releaseTask } from '@/app/[project]/tasks/actions';
import { textOf } from '@/components/forms/fields';
import { Form } from '@/components/forms/form';
import { Button } from '@/components/ui/button';
import { Field, Input, Select } from '@/components/ui/field';
import { ErrorNotice } from '@/components/ui/notice';
import { statusWord } from '@/components/ui/status';
import { useAction } from '@/components/ui/use-action';
import type { TaskStatus } from '@/lib/domain/model';
import type { TaskTarget } from './task-forms';

interface StatusProps extends TaskTarget {
  status: TaskStatus;
  statuses: readonly TaskStatus[];
}

export function StatusSelect({ project, taskId, status, statuses }: StatusProps): ReactNode {
  const [chosen, setChosen] = useState(status);
  const { run, pending, error } = useAction(editTask);
  return (
    <div className="flex flex-col gap-2">
      <Field label="Status">
        <Select
          value={pending ? chosen : status}
          onChange={({ target }) => {
            setChosen(target.value as TaskStatus);
            run(project, { taskId, status: target.value as TaskStatus, seen: { status } });
          }}
        >
          {statuses.map((value) => (
            <option key={value} value={value}>
              {statusWord(value)}
            </option>
          ))}
        </Select>
      </Field>
      <ErrorNotice error={error} />
    </div>
  );
}

interface ClaimProps extends TaskTarget {
  held: boolean;
  /** People and agents to suggest. Any other name is taken too. */
  names: string[];
}

export function ClaimControls({ project, taskId, held, names }: ClaimProps): ReactNode {
  const listId = useId();
  const own = useAction(held ? releaseTask : claimTask);
  return (
    <div className="flex flex-col gap-3">
      <Button
        className="self-start"
        pending={own.pending}
        onClick={() => own.run(project, { taskId })}
      >
        {held ? 'Release the claim' : 'Claim it'}
      </Button>
      <ErrorNotice error={own.error} />
      <Form
        name="task.assign"
        about={taskId}
        action={reassignTask.bind(null, project)}
        input={(data) => ({ taskId, holder: textOf(data, 'holder') })}
        adds
        quiet
        layout="inline"
        submitLabel={held ? 'Reassign' : 'Assign'}
      >
        <Field label={held ? 'Reassign to' : 'Assign to'} className="flex-1">
          <Input
            name="holder"
            required
            list={listId}
            autoComplete="off"
            placeholder="Person or agent"
          />
        </Field>
        <datalist id={listId}>
          {names.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </Form>
    </div>
  );
}
