'use client';

import { SendHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { tellAgent } from '@/app/[project]/approvals/actions';
import { textOf } from '@/components/forms/fields';
import { Form } from '@/components/forms/form';
import { Textarea } from '@/components/ui/field';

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
      <Textarea
        name="body"
        required
        rows={1}
        aria-label="Message to the agent"
        placeholder="Tell the agent something"
        className="field-sizing-content max-h-40 min-h-8 flex-1 resize-none py-[5px] pointer-coarse:min-h-10 pointer-coarse:py-2"
      />
    </Form>
  );
}
