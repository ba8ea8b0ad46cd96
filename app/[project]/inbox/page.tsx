import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Inbox } from '@/components/inbox/inbox';
import { queryOf, type PageProps } from '@/components/shell/page-props';
import { requireProject } from '@/lib/server/http/auth/page';

export const metadata: Metadata = { title: 'Inbox' };

export default async function ProjectInbox(
  props: PageProps<{ project: string }>,
): Promise<ReactNode> {
  const { project, role, user } = await requireProject((await props.params).project);
  const query = await queryOf(props);
  return <Inbox user={user} projects={[{ ...project, role }]} slug={project.slug} query={query} />;
}
