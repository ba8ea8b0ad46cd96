import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Inbox } from '@/components/inbox/inbox';
import { AppShell } from '@/components/shell/app-shell';
import { queryOf, type PageProps } from '@/components/shell/page-props';
import { projectsOf } from '@/lib/server/features/accounts/projects';
import { SLUG } from '@/lib/server/features/accounts/schemas';
import { requireUser } from '@/lib/server/http/auth/page';

export const metadata: Metadata = { title: 'Inbox' };

export default async function EveryInbox(props: PageProps<unknown>): Promise<ReactNode> {
  const user = await requireUser();
  const [projects, query] = await Promise.all([projectsOf(user.id), queryOf(props)]);
  const { lost } = query;
  const isLost = lost && SLUG.test(lost) && !projects.some(({ slug }) => slug === lost);
  return (
    <AppShell user={user}>
      <Inbox user={user} projects={projects} query={query} lost={isLost ? lost : undefined} />
    </AppShell>
  );
}
