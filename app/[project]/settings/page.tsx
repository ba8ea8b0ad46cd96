import type { ReactNode } from 'react';
import { DeleteProjectCard } from '@/components/settings/delete-cards';
import { GeneralForm, StorageForm } from '@/components/settings/general-forms';
import { Card } from '@/components/ui/card';
import { Notice } from '@/components/ui/notice';
import { formatBytes } from '@/lib/domain/format';
import { plural } from '@/lib/domain/text';
import { can } from '@/lib/server/features/accounts/permissions';
import { readPolicy, readUsage, typedPolicy } from '@/lib/server/features/maintenance/policy';
import { requireProject } from '@/lib/server/http/auth/page';
import type { SettingsProps } from './props';

export const metadata = { title: 'Settings' };

export default async function GeneralPage({ params }: SettingsProps): Promise<ReactNode> {
  const access = await requireProject((await params).project);
  const { project } = access;
  const isAdmin = can(access, 'admin');
  const [policy, usage] = await Promise.all([readPolicy(project.id), readUsage(project.id)]);
  const ofQuota = policy.quotaBytes ? ` of ${formatBytes(policy.quotaBytes)}` : '';
  return (
    <fieldset disabled={!isAdmin} className="flex min-w-0 flex-col gap-5">
      {!isAdmin && <Notice>Only an admin can change these settings.</Notice>}
      <Card title="Project" description={`Its slug is ${project.slug}.`}>
        <GeneralForm project={project} />
      </Card>
      <Card
        title="Storage"
        description={`${plural(usage.runs, 'run')}. Artifacts and files take ${formatBytes(usage.bytes)}${ofQuota}.`}
      >
        <StorageForm project={project.slug} policy={typedPolicy(policy)} />
      </Card>
      {isAdmin && (
        <DeleteProjectCard
          project={project}
          holds={`${plural(usage.runs, 'run')}, ${formatBytes(usage.bytes)} of files`}
        />
      )}
    </fieldset>
  );
}
