import type { ReactNode } from 'react';
import { ActionButton } from '@/components/settings/action-button';
import {
  InviteButton,
  LeaveButton,
  ResetButton,
  RoleButton,
} from '@/components/settings/member-controls';
import { ROLES } from '@/components/settings/roles';
import { Row, Rows } from '@/components/settings/rows';
import { TellersCard } from '@/components/settings/tellers-card';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Time } from '@/components/ui/time';
import { plural } from '@/lib/domain/text';
import type { PersonAccess } from '@/lib/server/features/accounts/access';
import { listInvitations } from '@/lib/server/features/accounts/invitations';
import { listMembers, type Member } from '@/lib/server/features/accounts/members';
import { can } from '@/lib/server/features/accounts/permissions';
import type { Project } from '@/lib/server/features/accounts/projects';
import { requireProject } from '@/lib/server/http/auth/page';
import type { SettingsProps } from '../props';
import { cancelInvitation, removeFromProject } from './actions';

export const metadata = { title: 'Members' };

function MemberRow({ access, member }: { access: PersonAccess; member: Member }): ReactNode {
  const { slug } = access.project;
  const isAdmin = can(access, 'admin');
  const isMe = member.id === access.user.id;
  const title = (
    <>
      {member.name}
      {isMe && <span className="font-normal text-muted">(you)</span>}
      <Badge tone={member.role === 'admin' ? 'accent' : 'neutral'}>{ROLES[member.role].name}</Badge>
    </>
  );
  return (
    <Row title={title} detail={member.email}>
      {isAdmin && <RoleButton project={slug} member={member} />}
      {isMe && <LeaveButton project={slug} />}
      {isAdmin && !isMe && (
        <>
          <ResetButton project={slug} member={member} />
          <ConfirmDialog
            trigger="Remove"
            triggerProps={{ size: 'sm', 'aria-label': `Remove ${member.name}` }}
            title={`Remove ${member.name}?`}
            confirmLabel="Remove from project"
            action={removeFromProject.bind(null, slug, { userId: member.id })}
          >
            They lose access at once, and their tokens are revoked. Their runs and decisions stay.
          </ConfirmDialog>
        </>
      )}
    </Row>
  );
}

async function Invitations({ project }: { project: Project }): Promise<ReactNode> {
  const invitations = await listInvitations(project.id);
  if (invitations.length === 0) return null;
  return (
    <Card
      flush
      title="Invitations"
      description="To replace a lost link, invite the same address again."
    >
      <Rows label="Invitations">
        {invitations.map(({ id, email, role, expiresAt }) => (
          <Row
            key={id}
            title={
              <>
                {email} <Badge>{ROLES[role].name}</Badge>
              </>
            }
            detail={
              <>
                Expires <Time at={expiresAt} format="datetime" />
              </>
            }
          >
            <ActionButton
              label={`Revoke the invitation of ${email}`}
              action={cancelInvitation.bind(null, project.slug, { id })}
            >
              Revoke
            </ActionButton>
          </Row>
        ))}
      </Rows>
    </Card>
  );
}

export default async function MembersPage({ params }: SettingsProps): Promise<ReactNode> {
  const access = await requireProject((await params).project);
  const { project } = access;
  const isAdmin = can(access, 'admin');
  const members = await listMembers(project.id);
  return (
    <>
      <Card
        flush
        title="Members"
        description={plural(members.length, 'person', 'people')}
        actions={isAdmin && <InviteButton project={project.slug} />}
      >
        <Rows label="Members">
          {members.map((member) => (
            <MemberRow key={member.id} access={access} member={member} />
          ))}
        </Rows>
      </Card>
      {isAdmin && <Invitations project={project} />}
      {can(access, 'write') && <TellersCard access={access} members={members} />}
    </>
  );
}
