import { redirect } from 'next/navigation';
import { countInbox, readerOf } from '@/lib/server/features/queries/inbox';
import { requireProject } from '@/lib/server/http/auth/page';

/** Opens on what waits for the reader, or on the runs when nothing does. */
export default async function ProjectHome({
  params,
}: {
  params: Promise<{ project: string }>;
}): Promise<never> {
  const { project, user, role } = await requireProject((await params).project);
  const waiting = await countInbox(readerOf({ ...project, role }, user.id));
  redirect(`/${project.slug}/${waiting > 0 ? 'inbox' : 'runs'}`);
}
