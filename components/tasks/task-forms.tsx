'use client';

import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { addTask, commentOnTask, deleteTask, editTask } from '@/app/[project]/tasks/actions';
import { textOf } from '@/components/forms/fields';
import { Form } from '@/components/forms/form';
import { FormDialog } from '@/components/forms/form-dialog';
import { TextForm } from '@/components/forms/text-form';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Field, Input, Textarea } from '@/components/ui/field';
import { oneLine } from '@/lib/domain/text';

export interface TaskTarget {
  project: string;
  taskId: string;
}

export function AddTask({ project }: { project: string }): ReactNode {
  return (
    <Form
      name="task.add"
      action={addTask.bind(null, project)}
      adds
      layout="inline"
      submitLabel={
        <>
          <Plus /> Add task
        </>
      }
    >
      <Input
        name="title"
        required
        autoComplete="off"
        aria-label="Title of a new task"
        placeholder="What needs doing?"
        data-shortcut="c"
      />
    </Form>
  );
}

function wordsIn(data: FormData): { title: string; body: string } {
  return { title: textOf(data, 'title'), body: textOf(data, 'body') };
}

export function EditTask({
  project,
  taskId,
  title,
  body,
}: TaskTarget & { title: string; body?: string }): ReactNode {
  return (
    <FormDialog
      name="task"
      about={taskId}
      action={editTask.bind(null, project)}
      input={(data, seen) => ({ taskId, ...wordsIn(data), seen: wordsIn(seen) })}
      trigger={
        <>
          <Pencil /> Edit
        </>
      }
      title="Edit the task"
      submitLabel="Save"
    >
      <Field label="Title">
        <Input name="title" required defaultValue={oneLine(title)} />
      </Field>
      <Field label="Description" hint="Markdown. The next brief gives it as the goal.">
        <Textarea name="body" rows={6} defaultValue={body} />
      </Field>
    </FormDialog>
  );
}

export function DeleteTask({ project, taskId }: TaskTarget): ReactNode {
  const router = useRouter();
  return (
    <ConfirmDialog
      trigger={<Trash2 />}
      triggerProps={{ variant: 'ghost', size: 'icon', 'aria-label': 'Delete the task' }}
      title="Delete this task?"
      confirmLabel="Delete"
      action={deleteTask.bind(null, project, { taskId })}
      onDone={() => router.replace(`/${project}/tasks`)}
    >
      Its comments and notes go with it, for everyone, and this cannot be undone. Its runs and
      handoffs stay.
    </ConfirmDialog>
  );
}

export function TaskCommentForm({ project, taskId }: TaskTarget): ReactNode {
  return (
    <TextForm
      label="Write a comment"
      submitLabel="Comment"
      name="task.comment"
      about={taskId}
      field={{
        placeholder: 'A comment, or a note: checkpoint: done …; open …; next …',
        'data-shortcut': 'c',
      }}
      className="border-t p-4"
      action={commentOnTask.bind(null, project)}
      input={(body) => ({ taskId, body })}
    />
  );
}
