import type { Metadata } from 'next';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { Comparison } from '@/components/runs/history/comparison';
import { changesHref, runHref } from '@/components/runs/links';
import { missingRun } from '@/components/runs/missing-run';
import { queryOf, withQuery, type PageProps } from '@/components/shell/page-props';
import { ButtonLink } from '@/components/ui/button';
import { Page, PageHeader } from '@/components/ui/page-header';
import { findRuns, loadRun, type RunDetail } from '@/lib/server/features/queries/runs';
import { requireProject } from '@/lib/server/http/auth/page';

export const metadata: Metadata = { title: 'Compare runs' };

export default async function ComparePage(
  props: PageProps<{ project: string }>,
): Promise<ReactNode> {
  const { project } = await requireProject((await props.params).project);
  const { a, b, ...filters } = await queryOf(props);
  const history = (compare?: string): string =>
    withQuery(`/${project.slug}/runs`, { ...filters, compare });
  if (!a || !b) redirect(history(a ?? b));

  const runs: RunDetail[] = [];
  for (const reference of [a, b]) {
    const matches = await findRuns(project.id, reference);
    if (!matches[0] || matches[1]) return missingRun(project, reference, matches);
    runs.push(await loadRun(project.id, matches[0]));
  }
  const [from, to] = runs.map(({ run }) => run.lastSnapshot?.checkpointId);
  return (
    <Page>
      <PageHeader
        crumbs={[{ label: 'Runs', href: history() }, { label: 'Compare' }]}
        title="Compare runs"
        actions={
          <>
            <ButtonLink href={history(a)}>Choose another second run</ButtonLink>
            {from && to && (
              <ButtonLink variant="primary" href={changesHref(runHref(project.slug, b), to, from)}>
                Diff their files
              </ButtonLink>
            )}
          </>
        }
      />
      <Comparison project={project} runs={runs} />
    </Page>
  );
}
