import { Radio } from 'lucide-react';
import type { ReactNode } from 'react';
import { FilterChip, FilterSelect, FilterText, type Option } from '@/components/filters/controls';
import { FilterDays } from '@/components/filters/days';
import { FilterBar } from '@/components/filters/filter-bar';
import { Views } from '@/components/filters/views';
import { withFilters, type Query } from '@/components/shell/page-props';
import { statusWord } from '@/components/ui/status';
import { runStatusSchema } from '@/lib/domain/model/values';
import { PROFILE_OR_AGENT } from '@/lib/domain/run-words';
import { oneLine } from '@/lib/domain/text';
import { runFilterValues, STUCK_STATES } from '@/lib/server/features/queries/history';
import { tasksToFilterBy } from '@/lib/server/features/queries/runs';
import { FILTER_KEYS } from './filter';

const STATUSES = [...runStatusSchema.options, ...STUCK_STATES].map((value) => ({
  value,
  label: statusWord(value),
}));

const QUICK_VIEWS = [
  {
    key: 'live',
    value: 'true',
    label: (
      <>
        <Radio className="size-3.5" /> Live now
      </>
    ),
  },
  { key: 'mine', value: 'true', label: 'Mine' },
  { key: 'status', value: 'failed', label: 'Failed' },
];

/** Each takes the place of the others, and keeps the rest of the filters. */
export function QuickViews({ path, query }: { path: string; query: Query }): ReactNode {
  const chosen = QUICK_VIEWS.filter(({ key, value }) => query[key] === value);
  const none = Object.fromEntries(chosen.map(({ key }) => [key, undefined]));
  const views = QUICK_VIEWS.map((view) => ({
    label: view.label,
    href: withFilters(path, query, { ...none, [view.key]: view.value }),
    current: chosen.includes(view),
  }));
  const all = { label: 'All', href: withFilters(path, query, none), current: chosen.length === 0 };
  return <Views label="Which runs" views={[all, ...views]} />;
}

interface RunFiltersProps {
  projectId: string;
  query: Query;
}

export async function RunFilters({ projectId, query }: RunFiltersProps): Promise<ReactNode> {
  const [{ agents, people, branches }, tasks] = await Promise.all([
    runFilterValues(projectId),
    tasksToFilterBy(projectId, query.task),
  ]);
  const named = (values: string[]): Option[] => values.map((value) => ({ value, label: value }));
  const titled = tasks.map(({ id, title }) => ({ value: id, label: oneLine(title, 60) }));
  return (
    <FilterBar keys={FILTER_KEYS} folds>
      <FilterSelect name="status" label="Status" options={STATUSES} shortcut="f" />
      <FilterSelect name="person" label="Person" any="Anyone" options={named(people)} />
      <FilterSelect name="agent" label={PROFILE_OR_AGENT} options={named(agents)} />
      <FilterSelect name="branch" label="Branch" options={named(branches)} />
      <FilterSelect name="task" label="Task" options={titled} />
      <FilterDays />
      <FilterText name="path" label="Changed file or folder" />
      <FilterChip name="commit" label="Commit" />
      <FilterChip name="pullRequest" label="Pull request" />
    </FilterBar>
  );
}
