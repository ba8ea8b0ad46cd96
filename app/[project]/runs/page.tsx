import clsx from 'clsx';
import { Play, Radio, SearchX } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { FILTER_KEYS, filterOf } from '@/components/runs/history/filter';
import { Filters, type Choices, type Option } from '@/components/runs/history/filters';
import { RunList } from '@/components/runs/history/run-list';
import { titleOf } from '@/components/runs/wording';
import { orFirstPage } from '@/components/shell/first-page';
import { queryOf, withQuery, type PageProps, type Query } from '@/components/shell/page-props';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Pager } from '@/components/ui/pager';
import { statusWord } from '@/components/ui/status';
import { runStatusSchema } from '@/lib/domain/model/values';
import { oneLine, plural } from '@/lib/domain/text';
import { can } from '@/lib/server/features/accounts/permissions';
import { lastChangesTo } from '@/lib/server/features/queries/changed-paths';
import { runFilterValues, STUCK_STATES } from '@/lib/server/features/queries/history';
import { listHistory } from '@/lib/server/features/queries/quiet-runs';
import { findRuns, loadShortcuts, tasksToFilterBy } from '@/lib/server/features/queries/runs';
import { requireProject } from '@/lib/server/http/auth/page';

export const metadata: Metadata = { title: 'Runs' };

async function choicesOf(projectId: string, taskId: string | undefined): Promise<Choices[]> {
  const [{ agents, people, branches }, tasks] = await Promise.all([
    runFilterValues(projectId),
    tasksToFilterBy(projectId, taskId),
  ]);
  const named = (values: string[]): Option[] => values.map((value) => ({ value, label: value }));
  return [
    {
      key: 'status',
      label: 'Status',
      options: [...runStatusSchema.options, ...STUCK_STATES].map((value) => ({
        value,
        label: statusWord(value),
      })),
    },
    { key: 'agent', label: 'Agent', options: named(agents) },
    { key: 'person', label: 'Person', options: named(people) },
    { key: 'branch', label: 'Branch', options: named(branches) },
    {
      key: 'task',
      label: 'Task',
      options: tasks.map(({ id, title }) => ({ value: id, label: oneLine(title, 60) })),
    },
  ];
}

function LiveSwitch({ path, query }: { path: string; query: Query }): ReactNode {
  const choice = (live: string | undefined, label: ReactNode): ReactNode => {
    const isCurrent = Boolean(live) === (query.live === 'true');
    return (
      <Link
        href={withQuery(path, { ...query, live, cursor: undefined })}
        aria-current={isCurrent || undefined}
        className={clsx('segment', isCurrent && 'segment-current')}
      >
        {label}
      </Link>
    );
  };
  return (
    <nav aria-label="Which runs" className="segments">
      {choice(undefined, 'All')}
      {choice(
        'true',
        <>
          <Radio className="size-3.5" /> Live now
        </>,
      )}
    </nav>
  );
}

function FirstRun({ project }: { project: string }): ReactNode {
  return (
    <EmptyState icon={Play} title="No runs yet" command={'waypost run <agent> "<task>"'}>
      <Link href={`/${project}/settings/tokens`} className="link">
        Connect a workspace
      </Link>{' '}
      with a token, then start a run in it.
    </EmptyState>
  );
}

export default async function RunsPage(props: PageProps<{ project: string }>): Promise<ReactNode> {
  const access = await requireProject((await props.params).project);
  const { id, slug } = access.project;
  const query = await queryOf(props);
  const path = `/${slug}/runs`;
  const [{ runs, leftOut, next }, choices, [first]] = await Promise.all([
    listHistory(id, filterOf(query), query.quiet === 'shown').catch(orFirstPage(path, query)),
    choicesOf(id, query.task),
    findRuns(id, query.compare ?? ''),
  ]);
  const narrowed = query.cursor || FILTER_KEYS.some((key) => query[key]);
  const listed = runs.filter((run) => run.id !== first?.id);

  return (
    <Page>
      <PageHeader
        title={query.path ? 'File history' : 'Runs'}
        crumbs={query.path ? [{ label: 'Runs', href: path }, { label: 'File history' }] : undefined}
        description={
          query.path && (
            <>
              The runs that changed{' '}
              <span className="font-mono text-xs text-ink wrap-anywhere">{query.path}</span>, newest
              first.
            </>
          )
        }
        actions={(runs.length > 0 || narrowed) && <LiveSwitch path={path} query={query} />}
      />
      {first && (
        <Notice
          tone="accent"
          title={`Choose a run to compare with “${titleOf(first, 60)}”`}
          action={
            <ButtonLink size="sm" href={withQuery(path, { ...query, compare: undefined })}>
              Cancel
            </ButtonLink>
          }
        />
      )}
      {(runs.length > 0 || narrowed) && <Filters query={query} choices={choices} />}
      <Card flush>
        {listed.length > 0 ? (
          <RunList
            project={slug}
            runs={listed}
            prices={access.project.prices}
            shortcuts={await loadShortcuts(access.project.id, listed)}
            mayWrite={can(access, 'write')}
            comparing={first?.id}
            changes={query.path ? await lastChangesTo(id, query.path, listed) : undefined}
          />
        ) : narrowed || first ? (
          <EmptyState
            icon={SearchX}
            title={query.live ? 'No such run is live now' : 'No run matches'}
            action={<ButtonLink href={path}>Show all runs</ButtonLink>}
          />
        ) : (
          <FirstRun project={slug} />
        )}
        {leftOut > 0 && (
          <p className="border-t px-4 py-2.5 text-xs">
            <Link href={withQuery(path, { ...query, quiet: 'shown' })} className="link">
              Show {plural(leftOut, 'more conversation')} that changed nothing
            </Link>
          </p>
        )}
      </Card>
      <Pager path={path} query={query} next={next} />
    </Page>
  );
}
