'use client';

import { SendHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { tellAgent } from '@/app/[project]/approvals/actions';
import { textOf } from '@/components/forms/fields';
import { Form } from '@/components/forms/form';
import { GrowingTextarea } from '@/components/ui/field';

export function MessageForm({ project, runId }: { project: string; runId: string }): ReactNode {
  return (
    <Form
      name="message"
      about={runId}
      action={tellAgent.bind(null, project)}
      input={(data) => ({ runId, body: textOf(data, 'body') })}
      adds
      quiet
      layout="inline"
      submitLabel={
        <>
          <SendHorizontal /> Send
        </>
      }
    >
      <GrowingTextarea
        name="body"
        required
        aria-label="Message to the agent"
        placeholder="Tell the agent something"
      />
    </Form>
  );
}
