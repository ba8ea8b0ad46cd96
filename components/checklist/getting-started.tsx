import { headers } from 'next/headers';
import type { ReactNode } from 'react';
import type { Role } from '@/lib/domain/model';
import type { Project } from '@/lib/server/features/accounts/projects';
import { checklistState, progressOf } from '@/lib/server/features/queries/checklist';
import { clientAddress, requestOrigin } from '@/lib/server/http/auth/origin';
import { version } from '@/package.json';
import { Checklist } from './checklist';

interface Props {
  project: Project;
  role: Role;
  userId: string;
  /** The runs page keeps it for a newcomer. Others show it only while the project has no runs. */
  stays?: boolean;
}

export async function GettingStarted({ project, role, userId, stays }: Props): Promise<ReactNode> {
  if (role === 'viewer') return null;
  const { isEmpty, isWanted } = await checklistState(project.id, userId);
  if (!isEmpty && !(stays && isWanted)) return null;
  const sent = await headers();
  return (
    <Checklist
      project={{ slug: project.slug, name: project.name }}
      url={requestOrigin(sent)}
      version={version}
      drawn={await progressOf(project, userId, clientAddress(sent))}
      mayInvite={role === 'admin'}
      mayHide={!isEmpty}
    />
  );
}
