import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { GettingStarted } from '@/components/checklist/getting-started';
import { FilterSelect } from '@/components/filters/controls';
import { FilterBar } from '@/components/filters/filter-bar';
import { InsightsView } from '@/components/insights/insights-view';
import { queryOf, withFilters, type PageProps } from '@/components/shell/page-props';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Tabs } from '@/components/ui/tabs';
import { PERIOD_NAMES, PERIODS } from '@/lib/domain/periods';
import { PROFILE_OR_AGENT } from '@/lib/domain/run-words';
import { runFilterValues } from '@/lib/server/features/queries/history';
import { requireProject } from '@/lib/server/http/auth/page';

export const metadata: Metadata = { title: 'Insights' };

export default async function InsightsPage(
  props: PageProps<{ project: string }>,
): Promise<ReactNode> {
  const { project, role, user } = await requireProject((await props.params).project);
  const [query, { agents }] = await Promise.all([queryOf(props), runFilterValues(project.id)]);
  const period = PERIOD_NAMES.find((name) => name === query.period) ?? 'month';
  const { agent } = query;
  const options = agents.map((name) => ({ value: name, label: name }));
  const tabs = PERIOD_NAMES.map((name) => ({
    label: PERIODS[name].label,
    href: withFilters(`/${project.slug}/insights`, query, { period: name }),
    current: name === period,
  }));

  return (
    <Page>
      <PageHeader
        title="Insights"
        actions={
          (agents.length > 1 || agent) && (
            <FilterBar keys={['agent']}>
              <FilterSelect name="agent" label={PROFILE_OR_AGENT} options={options} shortcut="f" />
            </FilterBar>
          )
        }
      />
      <GettingStarted project={project} role={role} userId={user.id} />
      <Tabs label="Period" tabs={tabs} />
      <InsightsView project={project.slug} period={period} agent={agent} />
    </Page>
  );
}
