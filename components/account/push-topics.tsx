'use client';

import type { ReactNode } from 'react';
import { savePushTopics } from '@/app/account/actions';
import { Form } from '@/components/forms/form';
import { Checkbox } from '@/components/ui/field';
import { PUSH_TOPIC_NAMES, PUSH_TOPICS } from '@/lib/server/features/notifications/topics';
import type { PushTopic } from '@/lib/server/features/notifications/topics';

export function PushTopics({ chosen }: { chosen: readonly PushTopic[] }): ReactNode {
  return (
    <Form
      name="push-topics"
      action={savePushTopics}
      input={(data) => ({ topics: data.getAll('topics') as PushTopic[] })}
      submitLabel="Save choices"
      doneLabel="Choices saved"
    >
      <fieldset className="flex flex-col gap-2 pointer-coarse:gap-3">
        <legend className="mb-1.5 font-medium">Tell me when</legend>
        {PUSH_TOPIC_NAMES.map((topic) => (
          <Checkbox
            key={topic}
            name="topics"
            value={topic}
            label={PUSH_TOPICS[topic].label}
            defaultChecked={chosen.includes(topic)}
          />
        ))}
      </fieldset>
    </Form>
  );
}
