import { Search, SearchX } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { AddressState } from '@/components/filters/address';
import { FilterText } from '@/components/filters/controls';
import { HitList } from '@/components/search/hit-list';
import { HIT_KINDS, searchHref, type Hit } from '@/components/search/hits';
import { orFirstPage } from '@/components/shell/first-page';
import { queryOf, withQuery, type PageProps } from '@/components/shell/page-props';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Pager } from '@/components/ui/pager';
import { Tabs } from '@/components/ui/tabs';
import { find } from '@/lib/server/features/search/find';
import { requireProject } from '@/lib/server/http/auth/page';

export const metadata: Metadata = { title: 'Search' };

const KINDS = Object.keys(HIT_KINDS) as Hit['kind'][];
const SCOPE =
  'Search covers runs, prompts, answers, command lines, tasks, notes, handoffs, comments, artifact names, changed files, commits, ids, people and agents.';

export default async function SearchPage(
  props: PageProps<{ project: string }>,
): Promise<ReactNode> {
  const { id, slug } = (await requireProject((await props.params).project)).project;
  const query = await queryOf(props);
  const q = query.q?.trim() ?? '';
  const kind = KINDS.find((candidate) => candidate === query.kind);
  const path = `/${slug}/search`;
  const { hits, next, names } = await find(id, q, {
    kinds: kind && [kind],
    limit: 30,
    cursor: query.cursor,
  }).catch(orFirstPage(path, query));
  const file = hits.find((hit) => hit.kind === 'path' && hit.snippet.endsWith(q))?.snippet;
  const lists = [
    ...(file ? [{ filter: { path: file }, words: `that changed ${file}` }] : []),
    ...names.map(({ key, name }) => ({
      filter: { [key]: name },
      words: `${key === 'agent' ? 'by' : 'of'} ${name}`,
    })),
  ];

  return (
    <Page>
      <PageHeader title="Search" />
      <div role="search">
        <AddressState>
          <FilterText
            name="q"
            label="Search this project"
            placeholder="Words, a path, a commit, an id or a name"
            shortcut="f"
            autoFocus={!q}
            className="w-full"
          >
            <Button type="submit" variant="primary">
              Search
            </Button>
          </FilterText>
        </AddressState>
      </div>
      {q && (
        <Tabs
          label="Kinds"
          tabs={[undefined, ...KINDS].map((each) => ({
            label: each ? HIT_KINDS[each].group : 'All',
            href: searchHref(slug, { q, kind: each }),
            current: each === kind,
          }))}
        />
      )}
      {lists.map(({ filter, words }) => (
        <Link
          key={words}
          href={withQuery(`/${slug}/runs`, filter)}
          className="link self-start wrap-anywhere"
        >
          List the runs {words}
        </Link>
      ))}
      <Card flush>
        {hits.length > 0 ? (
          <HitList project={slug} hits={hits} query={q} />
        ) : (
          <EmptyState
            icon={q ? SearchX : Search}
            title={q ? 'Nothing matches' : 'Search this project'}
          >
            {SCOPE} {q && 'Every word must match, so try fewer.'}
          </EmptyState>
        )}
      </Card>
      <Pager path={path} query={query} next={next} />
    </Page>
  );
}
