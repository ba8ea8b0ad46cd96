'use client';

import type { ReactNode } from 'react';
import { commentOnRun } from '@/app/[project]/runs/actions';
import { TextForm } from '@/components/forms/text-form';

export function RunCommentForm({ project, runId }: { project: string; runId: string }): ReactNode {
  return (
    <TextForm
      label="Write a note on this run"
      submitLabel="Add note"
      name="run.comment"
      about={runId}
      field={{ placeholder: 'Write a note for the team', 'data-shortcut': 'c' }}
      className="border-t p-4"
      action={commentOnRun.bind(null, project)}
      input={(body) => ({ runId, body })}
    />
  );
}
