import { redirect } from 'next/navigation';
import { requireProject } from '@/lib/server/http/auth/page';

export default async function Approvals({
  params,
}: {
  params: Promise<{ project: string }>;
}): Promise<never> {
  const { project } = await requireProject((await params).project);
  redirect(`/${project.slug}/inbox?view=approvals&for=everyone`);
}
