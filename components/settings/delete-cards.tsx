'use client';

import type { ReactNode } from 'react';
import { deleteThisProject } from '@/app/[project]/settings/actions';
import { deleteOwnAccount } from '@/app/account/actions';
import { FormDialog } from '@/components/forms/form-dialog';
import { leaveFor } from '@/components/live/leave';
import { Card } from '@/components/ui/card';
import { Field, Input } from '@/components/ui/field';
import { Notice } from '@/components/ui/notice';

function Consequences(props: { goes: string; stays: string; word: string }): ReactNode {
  return (
    <>
      <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-2 wrap-anywhere">
        <dt className="font-medium">Goes</dt>
        <dd>{props.goes}</dd>
        <dt className="font-medium">Stays</dt>
        <dd>{props.stays}</dd>
      </dl>
      <Field label={`Type ${props.word} to confirm`} hint="This cannot be undone.">
        {/* No draft may type it for the next visit. */}
        <Input
          name="typed"
          data-secret
          required
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
        />
      </Field>
    </>
  );
}

export function DeleteProjectCard({
  project: { id, slug, name },
  holds,
}: {
  project: { id: string; slug: string; name: string };
  /** Such as "12 runs and 3 MB of files". */
  holds: string;
}): ReactNode {
  return (
    <Card title="Delete this project" description="Removes its work from the server, for everyone.">
      <FormDialog
        name="project.delete"
        trigger="Delete project"
        triggerProps={{ variant: 'danger' }}
        title={`Delete ${name}?`}
        action={deleteThisProject.bind(null, slug)}
        submitLabel="Delete for good"
        destroys
        result={() => void leaveFor('/inbox', { lost: slug })}
      >
        <input type="hidden" name="id" value={id} />
        <Consequences
          word={slug}
          goes={`${holds}, and every task, handoff, lesson, token, membership and setting. A run that waits for approval can no longer get one.`}
          stays="Each person’s own copy on their machine, the server’s backups, and the audit log, which only the server’s operator can then read."
        />
      </FormDialog>
    </Card>
  );
}

export function DeleteAccountCard(props: {
  email: string;
  alias: string;
  obstacle?: string;
}): ReactNode {
  return (
    <Card
      title="Delete your account"
      description="Takes you off this server, and your name out of its history."
    >
      {props.obstacle ? (
        <Notice>{props.obstacle}</Notice>
      ) : (
        <FormDialog
          name="account.delete"
          trigger="Delete account"
          triggerProps={{ variant: 'danger' }}
          title="Delete your account?"
          action={deleteOwnAccount}
          submitLabel="Delete for good"
          destroys
          result={() => void leaveFor('/sign-in', {})}
        >
          <Consequences
            word={props.email}
            goes="Your name, email, password, tokens, devices and memberships. Your tasks are released, and your approvals stop counting toward open reviews and merges."
            stays={`Your runs, comments and decisions, which belong to the team, under the name “${props.alias}”. Teammates’ machines and backups keep their copies.`}
          />
        </FormDialog>
      )}
    </Card>
  );
}
