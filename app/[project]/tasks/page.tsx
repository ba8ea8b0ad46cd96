import { ListChecks } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { FilterSelect, FilterText } from '@/components/filters/controls';
import { FilterBar } from '@/components/filters/filter-bar';
import { orFirstPage } from '@/components/shell/first-page';
import { queryOf, withFilters, type PageProps } from '@/components/shell/page-props';
import { AddTask } from '@/components/tasks/task-forms';
import { TaskList } from '@/components/tasks/task-list';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Pager } from '@/components/ui/pager';
import { Tabs } from '@/components/ui/tabs';
import { taskStatusSchema } from '@/lib/domain/model/values';
import { isClosed } from '@/lib/domain/tasks';
import { can } from '@/lib/server/features/accounts/permissions';
import { listTasks, recentHolders } from '@/lib/server/features/queries/tasks';
import { requireProject } from '@/lib/server/http/auth/page';

export const metadata: Metadata = { title: 'Tasks' };

const STATUSES = taskStatusSchema.options;
const ALL = { show: undefined, label: 'All', statuses: undefined };
const VIEWS = [
  ALL,
  { show: 'open', label: 'Open', statuses: STATUSES.filter((status) => !isClosed({ status })) },
  { show: 'in_progress', label: 'In progress', statuses: ['in_progress'] as const },
  { show: 'blocked', label: 'Blocked', statuses: ['blocked'] as const },
  { show: 'in_review', label: 'In review', statuses: ['in_review'] as const },
  { show: 'closed', label: 'Closed', statuses: STATUSES.filter((status) => isClosed({ status })) },
];
/** In the address, for the tasks that nobody holds. */
const NOBODY = '-';

export default async function TasksPage(props: PageProps<{ project: string }>): Promise<ReactNode> {
  const access = await requireProject((await props.params).project);
  const { id, slug } = access.project;
  const query = await queryOf(props);
  const path = `/${slug}/tasks`;
  const view = VIEWS.find(({ show }) => show === query.show) ?? ALL;
  const { tasks, next } = await listTasks(id, {
    statuses: view.statuses,
    holder: query.holder === NOBODY ? null : query.holder,
    words: query.q,
    cursor: query.cursor,
  }).catch(orFirstPage(path, query));
  const me = access.user.name;
  const others = (await recentHolders(id)).filter((name) => name !== me).sort();
  const holders = [
    { value: me, label: 'Me and my agents' },
    { value: NOBODY, label: 'Nobody' },
    ...others.map((name) => ({ value: name, label: name })),
  ];
  const tabs = VIEWS.map(({ show, label }) => ({
    label,
    href: withFilters(path, query, { show }),
    current: show === view.show,
  }));

  return (
    <Page>
      <PageHeader title="Tasks" />
      {can(access, 'write') && <AddTask project={slug} />}
      <Tabs label="Tasks" tabs={tabs} />
      <FilterBar keys={['q', 'holder']}>
        <FilterText name="q" label="Filter tasks" placeholder="Words in a task" />
        <FilterSelect name="holder" label="Held by" any="Anyone" options={holders} />
      </FilterBar>
      <Card flush>
        {tasks.length > 0 ? (
          <TaskList project={slug} tasks={tasks} />
        ) : (query.holder ?? query.q) ? (
          <EmptyState icon={ListChecks} title="No task matches these filters" />
        ) : view === ALL ? (
          <EmptyState icon={ListChecks} title="No tasks yet" command={'waypost task add "<title>"'}>
            An agent claims a task and leaves notes on it, so anyone can see where the work stands.
          </EmptyState>
        ) : (
          <EmptyState icon={ListChecks} title={`No task is ${view.label.toLowerCase()}`} />
        )}
      </Card>
      <Pager path={path} query={query} next={next} />
    </Page>
  );
}
