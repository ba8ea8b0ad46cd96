'use client';

import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { linkPullRequest } from '@/app/[project]/runs/actions';
import { FormDialog } from '@/components/forms/form-dialog';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Field, Input } from '@/components/ui/field';

interface Target {
  project: string;
  runId: string;
}

export function LinkPullRequest({
  project,
  runId,
  takesNumber,
}: Target & { takesNumber: boolean }): ReactNode {
  return (
    <FormDialog
      trigger={
        <>
          <Plus /> Link a pull request
        </>
      }
      triggerProps={{ variant: 'ghost', size: 'sm', className: '-mx-2' }}
      title="Link a pull request"
      submitLabel="Link"
      name="pull-request"
      about={runId}
      action={linkPullRequest.bind(null, project)}
      input={(data) => ({ runId, address: String(data.get('address')) })}
    >
      <Field label={takesNumber ? 'Address or number' : 'Address'}>
        <Input
          name="address"
          required
          data-autofocus
          autoComplete="off"
          placeholder="https://github.com/acme/shop/pull/12"
        />
      </Field>
    </FormDialog>
  );
}

export function UnlinkPullRequest({
  project,
  runId,
  url,
  name,
}: Target & { url: string; name: string }): ReactNode {
  return (
    <ConfirmDialog
      trigger={<X />}
      triggerProps={{
        variant: 'ghost',
        size: 'icon',
        className: '-ml-1',
        'aria-label': `Unlink ${name}`,
      }}
      title={`Unlink ${name} from this run?`}
      confirmLabel="Unlink"
      danger={false}
      action={linkPullRequest.bind(null, project, { runId, address: url, remove: true })}
    >
      The pull request itself stays as it is. It is linked again only if someone adds it.
    </ConfirmDialog>
  );
}
