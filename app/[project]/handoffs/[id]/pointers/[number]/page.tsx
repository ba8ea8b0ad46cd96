import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { CodeExcerpt } from '@/components/handoffs/code-excerpt';
import { Verdict } from '@/components/handoffs/pointer-list';
import { queryOf, withQuery, type PageProps } from '@/components/shell/page-props';
import { missingSubject } from '@/components/tasks/missing';
import { AsTyped } from '@/components/ui/as-typed';
import { Card } from '@/components/ui/card';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Tabs } from '@/components/ui/tabs';
import { formatPointer } from '@/lib/domain/handoff/pointers';
import { oneLine } from '@/lib/domain/text';
import { comparePointer, pointerFiles } from '@/lib/server/features/diffs/pointers';
import { findHandoff } from '@/lib/server/features/queries/handoffs';
import { requireProject } from '@/lib/server/http/auth/page';

export const metadata: Metadata = { title: 'File pointer' };

export default async function PointerPage(
  props: PageProps<{ project: string; id: string; number: string }>,
): Promise<ReactNode> {
  const [{ project, id, number }, query] = await Promise.all([props.params, queryOf(props)]);
  const access = await requireProject(project);
  const handoff = await findHandoff(access.project.id, id);
  if (!handoff) return missingSubject(access.project, 'handoff', id);
  const pointer = handoff.pointers[Number(number) - 1];
  if (!pointer) notFound();
  const files = await pointerFiles(access.project.id, handoff);
  const { verdict, then, now } = await comparePointer(access.project.id, pointer, files);

  const href = `/${project}/handoffs/${handoff.id}`;
  const path = `${href}/pointers/${Number(number)}`;
  const isLater = query.at === 'later' && files.later !== undefined;
  const lineNow = verdict.newLine ?? (/^(gone|unknown)$/.test(verdict.state) ? 0 : pointer.line);
  const first = isLater ? lineNow : pointer.line;
  const last = first && first + Math.max(0, (pointer.endLine ?? 0) - (pointer.line ?? 0));
  const tabs = [
    { label: 'As it was', href: path, current: !isLater },
    ...(files.later
      ? [{ label: 'In the latest snapshot', href: `${path}?at=later`, current: isLater }]
      : []),
  ];
  const moreHref = `${withQuery(path, { at: query.at, lines: 'more' })}${first ? `#L${first}` : ''}`;

  return (
    <Page>
      <PageHeader
        title={<span className="font-mono text-lg">{formatPointer(pointer)}</span>}
        crumbs={[
          { label: 'Handoffs', href: `/${project}/handoffs` },
          { label: oneLine(handoff.title, 60) || 'Handoff', href },
        ]}
        description={
          <div className="flex flex-col gap-2">
            {pointer.remark && <AsTyped>{pointer.remark}</AsTyped>}
            <Verdict verdict={verdict} />
          </div>
        }
      />
      <Tabs label="Version" tabs={tabs} />
      <Card flush aria-label="Code">
        <CodeExcerpt
          file={isLater ? now : then}
          path={pointer.path}
          first={first}
          last={last}
          moreHref={query.lines ? undefined : moreHref}
        />
      </Card>
    </Page>
  );
}
