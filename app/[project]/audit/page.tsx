import { Download, ScrollText } from 'lucide-react';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { AuditRow } from '@/components/audit/audit-row';
import { FilterSelect } from '@/components/filters/controls';
import { FilterDays } from '@/components/filters/days';
import { FilterBar } from '@/components/filters/filter-bar';
import { Pager } from '@/components/settings/pager';
import { Rows } from '@/components/settings/rows';
import { queryOf, withFilters, withQuery, type PageProps } from '@/components/shell/page-props';
import { buttonClass } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Page, PageHeader } from '@/components/ui/page-header';
import { zoneBehind } from '@/lib/domain/days';
import { AUDIT_CATEGORIES } from '@/lib/server/features/audit/actions';
import { auditFilterSchema, auditPeople, listAudit } from '@/lib/server/features/audit/entries';
import { requireProject } from '@/lib/server/http/auth/page';

export const metadata = { title: 'Audit' };

const FILTER_KEYS = ['category', 'person', 'when', 'from', 'to'];
const KINDS = Object.entries(AUDIT_CATEGORIES).map(([value, label]) => ({ value, label }));

export default async function AuditPage(props: PageProps<{ project: string }>): Promise<ReactNode> {
  const { project } = await requireProject((await props.params).project);
  const path = `/${project.slug}/audit`;
  const query = await queryOf(props);
  const { data: filter, error } = auditFilterSchema.safeParse(query);
  // The controls show the address, so it must hold only what applies.
  if (!filter) {
    const invalid = Object.fromEntries(error.issues.map(({ path: [key] }) => [key, undefined]));
    redirect(withQuery(path, { ...query, ...invalid }));
  }
  if (filter.zone !== undefined)
    redirect(
      withQuery(path, { ...query, zone: undefined, tz: query.tz ?? zoneBehind(filter.zone) }),
    );
  const [{ entries, next }, people] = await Promise.all([
    listAudit(project.id, filter),
    auditPeople(project.id),
  ]);
  const options = people.map(({ id, name }) => ({ value: id, label: name }));
  const csv = withFilters(`/api/ui/${project.slug}/audit`, query, {});

  return (
    <Page>
      <PageHeader
        title="Audit"
        description="Every decision, bypass and deletion, and every change to people, tokens and settings."
        actions={
          <a download href={csv} className={buttonClass({})}>
            <Download /> Export CSV
          </a>
        }
      />
      <FilterBar keys={FILTER_KEYS}>
        <FilterSelect name="category" label="Kind" options={KINDS} shortcut="f" />
        <FilterSelect name="person" label="Person" any="Anyone" options={options} />
        <FilterDays />
      </FilterBar>
      <Card flush>
        {entries.length === 0 && (
          <EmptyState icon={ScrollText} title="Nothing matches these filters" />
        )}
        <Rows label="Audit entries">
          {entries.map((entry) => (
            <AuditRow key={entry.id} project={project.slug} entry={entry} />
          ))}
        </Rows>
        <Pager
          newest={filter.before ? withFilters(path, query, {}) : undefined}
          older={next ? withFilters(path, query, { before: String(next) }) : undefined}
        />
      </Card>
    </Page>
  );
}
