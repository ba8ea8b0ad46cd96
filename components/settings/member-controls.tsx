'use client';

import { UserPlus } from 'lucide-react';
import type { ReactNode } from 'react';
import * as actions from '@/app/[project]/settings/members/actions';
import { textOf } from '@/components/forms/fields';
import { FormDialog, ShownOnce } from '@/components/forms/form-dialog';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Field, Input } from '@/components/ui/field';
import type { Role } from '@/lib/domain/model';
import type { Member } from '@/lib/server/features/accounts/members';
import { ROLES } from './roles';

interface MemberProps {
  project: string;
  member: Member;
}

function RoleChoice({ chosen }: { chosen: Role }): ReactNode {
  return (
    <fieldset className="flex flex-col gap-2">
      <legend className="mb-1.5 font-medium">Role</legend>
      {Object.entries(ROLES).map(([role, { name, may }]) => (
        <label key={role} className="flex items-start gap-2">
          <input
            type="radio"
            name="role"
            value={role}
            defaultChecked={role === chosen}
            className="mt-0.5 size-4 shrink-0 accent-accent-solid"
          />
          <span>
            {name}
            <span className="block text-xs text-muted">{may}</span>
          </span>
        </label>
      ))}
    </fieldset>
  );
}

export function InviteButton({ project, quiet }: { project: string; quiet?: boolean }): ReactNode {
  const action = actions.inviteMember.bind(null, project);
  return (
    <FormDialog
      trigger={
        <>
          <UserPlus /> Invite
        </>
      }
      triggerProps={quiet ? { size: 'sm' } : { variant: 'primary' }}
      title="Invite someone"
      submitLabel="Create invitation"
      name="invitation"
      action={action}
      result={({ email, url, days }) => (
        <ShownOnce label="Invitation link" secret={url}>
          Send it to {email} yourself. It works once, within {days} days.
        </ShownOnce>
      )}
    >
      <Field label="Email">
        <Input name="email" type="email" required autoComplete="off" />
      </Field>
      <RoleChoice chosen="member" />
    </FormDialog>
  );
}

export function RoleButton({ project, member }: MemberProps): ReactNode {
  return (
    <FormDialog
      trigger="Change role"
      triggerProps={{ size: 'sm', 'aria-label': `Change role of ${member.name}` }}
      title={`Role of ${member.name}`}
      submitLabel="Save role"
      name="role"
      about={member.id}
      action={actions.setMemberRole.bind(null, project)}
      input={(data, seen) => ({
        userId: member.id,
        role: textOf(data, 'role') as Role,
        seen: textOf(seen, 'role') as Role,
      })}
    >
      <RoleChoice chosen={member.role} />
    </FormDialog>
  );
}

export function ResetButton({ project, member }: MemberProps): ReactNode {
  const action = actions.resetMemberPassword.bind(null, project);
  return (
    <FormDialog
      trigger="Reset password"
      triggerProps={{ size: 'sm', 'aria-label': `Reset password of ${member.name}` }}
      title={`Reset the password of ${member.name}`}
      submitLabel="Create reset link"
      name="reset-link"
      about={member.id}
      action={action}
      input={() => ({ userId: member.id })}
      result={({ url }) => (
        <ShownOnce label="Reset link" secret={url}>
          Send it to {member.email} yourself. It works once, within a day.
        </ShownOnce>
      )}
    >
      <p className="text-muted">
        You get a link with which they choose a new password. Using it signs them out everywhere
        else. The audit log records that you made it.
      </p>
    </FormDialog>
  );
}

export function LeaveButton({ project }: { project: string }): ReactNode {
  return (
    <ConfirmDialog
      trigger="Leave"
      triggerProps={{ size: 'sm' }}
      title="Leave this project?"
      confirmLabel="Leave project"
      action={actions.leaveProject.bind(null, project, {})}
      onDone={() => location.assign('/')}
    >
      Your tokens are revoked, and you need an invitation to come back.
    </ConfirmDialog>
  );
}
