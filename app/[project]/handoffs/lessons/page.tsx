import { Lightbulb } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { FilterSelect } from '@/components/filters/controls';
import { FilterBar } from '@/components/filters/filter-bar';
import { HandoffTabs } from '@/components/handoffs/handoff-list';
import { LessonList } from '@/components/handoffs/lesson-list';
import { orFirstPage } from '@/components/shell/first-page';
import { queryOf, type PageProps } from '@/components/shell/page-props';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Pager } from '@/components/ui/pager';
import { statusWord } from '@/components/ui/status';
import { lessonSchema } from '@/lib/domain/model/records';
import { can } from '@/lib/server/features/accounts/permissions';
import { countWaiting, findLesson, listLessons } from '@/lib/server/features/queries/handoffs';
import { requireProject } from '@/lib/server/http/auth/page';

export const metadata: Metadata = { title: 'Lessons' };

const STATUSES = lessonSchema.shape.status.options;

const OPTIONS = STATUSES.map((value) => ({ value, label: statusWord(value) }));

export default async function LessonsPage(
  props: PageProps<{ project: string }>,
): Promise<ReactNode> {
  const access = await requireProject((await props.params).project);
  const { id, slug } = access.project;
  const { lesson: reference, ...query } = await queryOf(props);
  const path = `/${slug}/handoffs/lessons`;
  const status = STATUSES.find((value) => value === query.status);
  const [{ lessons, next }, waiting, linked] = await Promise.all([
    listLessons(id, { status, cursor: query.cursor }).catch(orFirstPage(path, query)),
    countWaiting(id),
    reference ? findLesson(id, reference) : undefined,
  ]);
  const list = { project: slug, mayWrite: can(access, 'write') };
  const isElsewhere = linked && !lessons.some((lesson) => lesson.id === linked.id);
  return (
    <Page>
      <PageHeader title="Lessons" />
      <HandoffTabs project={slug} current="lessons" waiting={waiting} />
      {reference && !linked && <Notice>The lesson that this link names is not here.</Notice>}
      {isElsewhere && (
        <Card flush title="The lesson you opened" aria-label="The lesson you opened">
          <LessonList {...list} lessons={[linked]} />
        </Card>
      )}
      {(status ?? lessons.length > 0) && (
        <FilterBar keys={['status']}>
          <FilterSelect name="status" label="Status" options={OPTIONS} />
        </FilterBar>
      )}
      <Card flush>
        {lessons.length > 0 ? (
          <LessonList {...list} lessons={lessons} />
        ) : status ? (
          <EmptyState icon={Lightbulb} title={`No lesson is ${status}`} />
        ) : (
          <EmptyState
            icon={Lightbulb}
            title="No lessons yet"
            command={'waypost lesson propose "<headline>"'}
          >
            An agent proposes what it learned. It reaches MEMORY.md once a person accepts it.
          </EmptyState>
        )}
      </Card>
      <Pager path={path} query={query} next={next} />
    </Page>
  );
}
