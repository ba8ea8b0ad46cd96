import type { Metadata } from 'next';
import { notFound, redirect } from 'next/navigation';
import { cache, type ReactNode } from 'react';
import { AskCard } from '@/components/asks/ask-card';
import { StopNotice } from '@/components/asks/stop-notice';
import { WorkSoFar } from '@/components/asks/work-so-far';
import { entryHref, runHref } from '@/components/runs/links';
import type { PageProps } from '@/components/shell/page-props';
import { ButtonLink } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { Page, PageHeader } from '@/components/ui/page-header';
import { askHeadline } from '@/lib/domain/ask-words';
import { isAsk } from '@/lib/domain/asks';
import { personOf } from '@/lib/domain/identity';
import { titleOf } from '@/lib/domain/run-words';
import { plural } from '@/lib/domain/text';
import { findApproval } from '@/lib/server/features/queries/approvals';
import { requireProject } from '@/lib/server/http/auth/page';

type Props = PageProps<{ project: string; id: string }>;

const approvalOf = cache(findApproval);

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const { project, id } = await params;
  const found = await approvalOf((await requireProject(project)).project.id, id);
  return {
    title:
      found && isAsk(found.approval) ? askHeadline(found.approval, found.run.agent) : 'Approval',
  };
}

export default async function ApprovalPage({ params }: Props): Promise<ReactNode> {
  const { project, id } = await params;
  const access = await requireProject(project);
  const { approval, run } = (await approvalOf(access.project.id, id)) ?? notFound();
  const href = runHref(project, run.id);
  const isOpen = approval.status === 'open';
  if (!isAsk(approval))
    redirect(isOpen ? `${href}?pause=${approval.id}` : entryHref(href, approval.id));

  const view = { run, access, project, href };
  const others = run.openAskIds?.filter((other) => other !== approval.id).length ?? 0;
  return (
    <Page width="narrow">
      <PageHeader
        crumbs={[{ label: 'Inbox', href: `/${project}/inbox` }, { label: run.agent }]}
        title={
          <Link href={href} className="hover:underline">
            {titleOf(run, 80)}
          </Link>
        }
        description={`${personOf(run)} on ${run.machine}`}
      />
      <StopNotice run={run} isMidStage={approval.status === 'aborted'} />
      <AskCard view={view} ask={approval} isAlone>
        {isOpen && <WorkSoFar view={view} />}
      </AskCard>
      {!isOpen && (
        <div className="flex flex-wrap gap-2 max-sm:*:flex-auto">
          <ButtonLink href={others > 0 ? href : entryHref(href, approval.id)}>
            {others > 0 ? `${plural(others, 'more request')} in this run` : 'See it in its run'}
          </ButtonLink>
          <ButtonLink href={`/${project}/inbox`}>Back to the inbox</ButtonLink>
        </div>
      )}
    </Page>
  );
}
