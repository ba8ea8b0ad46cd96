import { Trash2 } from 'lucide-react';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { DeadEnd } from '@/components/shell/dead-end';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Time } from '@/components/ui/time';
import { nameOf } from '@/lib/domain/identity';
import type { SeenRun } from '@/lib/domain/presence';
import type { Project } from '@/lib/server/features/accounts/projects';
import { changeSizes } from '@/lib/server/features/diffs/sizes';
import { findDeletedRun, loadShortcuts } from '@/lib/server/features/queries/runs';
import { RunList } from './history/run-list';

/** The page for a reference that means several runs, or none. */
export async function missingRun(
  project: Project,
  reference: string,
  matches: SeenRun[],
): Promise<ReactNode> {
  if (matches.length > 1) {
    return (
      <Page>
        <PageHeader title="Which run?" description={`Several ids begin with ${reference}.`} />
        <Card flush>
          <RunList
            project={project.slug}
            query={{}}
            runs={matches}
            sizes={await changeSizes(project.id, matches)}
            prices={project.prices}
            shortcuts={await loadShortcuts(project.id, matches)}
          />
        </Card>
      </Page>
    );
  }
  const deleted = await findDeletedRun(project.id, reference);
  if (!deleted) notFound();
  return (
    <DeadEnd
      icon={Trash2}
      title="This run was deleted"
      action={<ButtonLink href={`/${project.slug}/runs`}>See all runs</ButtonLink>}
    >
      {nameOf(deleted.by)} deleted it <Time at={deleted.at} />.
    </DeadEnd>
  );
}
