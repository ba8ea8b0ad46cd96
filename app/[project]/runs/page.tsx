import { Play, SearchX } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { GettingStarted } from '@/components/checklist/getting-started';
import { FILTER_KEYS, filterOf } from '@/components/runs/history/filter';
import { QuickViews, RunFilters } from '@/components/runs/history/filters';
import { RunList } from '@/components/runs/history/run-list';
import { orFirstPage } from '@/components/shell/first-page';
import { queryOf, withQuery, type PageProps } from '@/components/shell/page-props';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Pager } from '@/components/ui/pager';
import { isBackwards } from '@/lib/domain/days';
import { titleOf } from '@/lib/domain/run-words';
import { plural } from '@/lib/domain/text';
import { can } from '@/lib/server/features/accounts/permissions';
import { changeSizes } from '@/lib/server/features/diffs/sizes';
import { lastChangesTo } from '@/lib/server/features/queries/changed-paths';
import { listHistory } from '@/lib/server/features/queries/quiet-runs';
import { findRuns, loadShortcuts } from '@/lib/server/features/queries/runs';
import { requireProject } from '@/lib/server/http/auth/page';

export const metadata: Metadata = { title: 'Runs' };

export default async function RunsPage(props: PageProps<{ project: string }>): Promise<ReactNode> {
  const access = await requireProject((await props.params).project);
  const { id, slug } = access.project;
  const query = await queryOf(props);
  const path = `/${slug}/runs`;
  const [{ runs, leftOut, next }, [first]] = await Promise.all([
    listHistory(id, filterOf(query, access.user.id), query.quiet === 'shown').catch(
      orFirstPage(path, query),
    ),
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
        actions={(runs.length > 0 || narrowed) && <QuickViews path={path} query={query} />}
      />
      {!narrowed && !first && (
        <GettingStarted project={access.project} role={access.role} userId={access.user.id} stays />
      )}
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
      {(runs.length > 0 || narrowed) && <RunFilters projectId={id} query={query} />}
      <Card flush>
        {listed.length > 0 ? (
          <RunList
            project={slug}
            query={query}
            runs={listed}
            sizes={await changeSizes(id, listed)}
            prices={access.project.prices}
            shortcuts={await loadShortcuts(access.project.id, listed)}
            mayWrite={can(access, 'write')}
            comparing={first?.id}
            changes={query.path ? await lastChangesTo(id, query.path, listed) : undefined}
          />
        ) : narrowed || first ? (
          <EmptyState
            icon={SearchX}
            title={
              first
                ? 'No other run matches'
                : query.live
                  ? 'No such run is live now'
                  : 'No run matches'
            }
            action={
              <ButtonLink href={withQuery(path, { compare: query.compare })}>
                Show all runs
              </ButtonLink>
            }
          >
            {/* A phone folds the filters away, and their warning with them. */}
            {isBackwards(query) && <p className="md:hidden">“From” is later than “To”.</p>}
          </EmptyState>
        ) : (
          <EmptyState icon={Play} title="No runs yet">
            Conversations with agents and runs of pipelines show up here as they happen.
          </EmptyState>
        )}
        {leftOut > 0 && (
          <p className="border-t px-4 py-2.5 text-xs">
            <Link
              href={withQuery(path, { ...query, quiet: 'shown' })}
              scroll={false}
              className="link"
            >
              Show {plural(leftOut, 'more conversation')} that changed nothing
            </Link>
          </p>
        )}
      </Card>
      <Pager path={path} query={query} next={next} />
    </Page>
  );
}
