import type { ReactNode } from 'react';
import { LiveUpdates } from '@/components/live/live-updates';
import { DialogHost } from '@/components/ui/dialog-button';
import { DraftsOf } from '@/components/ui/drafts';
import { mayCreateProjects, projectsOf } from '@/lib/server/features/accounts/projects';
import type { Project } from '@/lib/server/features/accounts/projects';
import { stampOf } from '@/lib/server/features/accounts/standing';
import type { User } from '@/lib/server/features/accounts/users';
import { countInbox, readerOf } from '@/lib/server/features/queries/inbox';
import { startingCursor } from '@/lib/server/features/queries/positions';
import type { ProjectName } from './destinations';
import { Frame } from './frame';

const nameOf = ({ slug, name }: Project): ProjectName => ({ slug, name });

interface AppShellProps {
  user: User;
  /** Without one, the inbox count and the live updates span all of the person's projects. */
  project?: Project;
  children: ReactNode;
}

export async function AppShell({ user, project, children }: AppShellProps): Promise<ReactNode> {
  const projects = await projectsOf(user.id);
  const shown = projects.filter(({ id }) => !project || id === project.id);
  const ids = (project ? [project] : projects).map(({ id }) => id);
  const [cursor, counts, mayCreate] = await Promise.all([
    startingCursor(ids),
    Promise.all(shown.map((each) => countInbox(readerOf(each, user.id)))),
    mayCreateProjects(user),
  ]);
  const waiting = counts.reduce((total, count) => total + count, 0);
  return (
    <Frame
      user={{ name: user.name, email: user.email }}
      projects={projects.map(nameOf)}
      project={project && nameOf(project)}
      mayCreateProjects={mayCreate}
      waiting={waiting > 99 ? '99+' : waiting > 0 ? String(waiting) : undefined}
    >
      <LiveUpdates
        url={project ? `/api/v1/projects/${project.slug}/changes/summary` : '/api/ui/inbox'}
        cursor={cursor}
        standing={stampOf({ userId: user.id, seats: projects })}
        projects={projects.map(({ slug }) => slug)}
      />
      <DraftsOf userId={user.id}>
        <DialogHost>{children}</DialogHost>
      </DraftsOf>
    </Frame>
  );
}
