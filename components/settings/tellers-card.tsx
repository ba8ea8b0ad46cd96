import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import type { PersonAccess } from '@/lib/server/features/accounts/access';
import type { Member } from '@/lib/server/features/accounts/members';
import { listTellers } from '@/lib/server/features/accounts/tellers';
import { Rows } from './rows';
import { TellerSwitch } from './teller-switch';

interface Props {
  access: PersonAccess;
  members: Member[];
}

export async function TellersCard({
  access: { project, user },
  members,
}: Props): Promise<ReactNode> {
  const allowed = await listTellers({ projectId: project.id, userId: user.id });
  // One whose role has changed stays listed, since the permission counts again if it changes back.
  const offered = members.filter(
    ({ id, role }) => id !== user.id && (role === 'member' || allowed.includes(id)),
  );
  return (
    <Card
      flush
      id="messages"
      title="Who may message your agents"
      description="An agent acts on a message on your machine, with your rights. You and the admins can always send one."
    >
      {offered.length === 0 ? (
        <p className="p-4 text-muted">
          Nobody else has the role Member, so there is no one to choose.
        </p>
      ) : (
        <Rows label="Who may message your agents">
          {offered.map(({ id, name, email }) => (
            <TellerSwitch
              key={id}
              project={project.slug}
              member={{ id, name, email }}
              isAllowed={allowed.includes(id)}
            />
          ))}
        </Rows>
      )}
    </Card>
  );
}
