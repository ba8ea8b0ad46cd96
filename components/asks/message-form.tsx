'use client';

import { SendHorizontal } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { tellAgent } from '@/app/[project]/approvals/actions';
import { Button } from '@/components/ui/button';
import { useDraftField, useDraftStore } from '@/components/ui/drafts';
import { Textarea } from '@/components/ui/field';
import { ErrorNotice } from '@/components/ui/notice';
import { useAction, type ActionOutcome } from '@/components/ui/use-action';
import { useKeys } from '@/components/ui/use-keys';

export function MessageForm({ project, runId }: { project: string; runId: string }): ReactNode {
  const draftKey = `message ${runId}`;
  const store = useDraftStore();
  const field = useDraftField<HTMLTextAreaElement>(draftKey);
  const keyOf = useKeys();
  // The same words, once they have gone through, are a new message.
  const [sent, setSent] = useState(0);
  const { run, pending, error } = useAction(async (body: string): Promise<ActionOutcome> => {
    const result = await tellAgent(project, { key: keyOf(`${sent} ${body}`), runId, body });
    if (!result.ok) return result;
    if (result.value.ok) {
      store.clear(draftKey, body);
      setSent(sent + 1);
    }
    return result.value;
  });
  const send = (): void => {
    if (!field.value.trim()) field.ref.current?.focus();
    else if (!pending) run(field.value);
  };
  return (
    <>
      <div className="flex items-end gap-2">
        <Textarea
          {...field}
          rows={1}
          aria-label="Message to the agent"
          placeholder="Tell the agent something"
          className="field-sizing-content max-h-40 min-h-8 flex-1 resize-none py-[5px] pointer-coarse:min-h-10 pointer-coarse:py-2"
          onKeyDown={({ key, metaKey, ctrlKey }) => {
            if (key === 'Enter' && (metaKey || ctrlKey)) send();
          }}
        />
        <Button pending={pending} onClick={send}>
          {!pending && <SendHorizontal />} Send
        </Button>
      </div>
      <ErrorNotice error={error} />
    </>
  );
}
