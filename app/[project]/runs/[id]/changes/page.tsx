import { FileDiff } from 'lucide-react';
import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { CheckpointDiff } from '@/components/diff/checkpoint-diff';
import { RangePicker } from '@/components/diff/range-picker';
import { runHref } from '@/components/runs/links';
import { missingRun } from '@/components/runs/missing-run';
import { queryOf, type PageProps, type Query } from '@/components/shell/page-props';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page-header';
import type { Checkpoint } from '@/lib/domain/model';
import { aboutFiles } from '@/lib/domain/asks';
import { shortId } from '@/lib/domain/references';
import { askOf, titleOf } from '@/lib/domain/run-words';
import { oneLine } from '@/lib/domain/text';
import { findCheckpoint } from '@/lib/server/features/diffs/summary';
import { findRuns } from '@/lib/server/features/queries/runs';
import { requireProject } from '@/lib/server/http/auth/page';
import { getRecords, streamRecords } from '@/lib/server/store/records/read';

export const metadata: Metadata = { title: 'Changes' };

const isKept = ({ snapshot, thinned }: Checkpoint): boolean => snapshot !== undefined && !thinned;

/** The checkpoint with this id or, if it was thinned, the next one that has its changes. */
function keptFrom(all: Checkpoint[], id: string): Checkpoint | undefined {
  const index = all.findIndex((checkpoint) => checkpoint.id === id && checkpoint.snapshot);
  return index < 0 ? undefined : all.slice(index).find(isKept);
}

/** This id or, if its checkpoint was thinned, that of the last one kept before it. */
function keptUpTo(all: Checkpoint[], id: string | undefined): string | undefined {
  const index = all.findIndex((checkpoint) => checkpoint.id === id && checkpoint.thinned);
  return index < 0 ? id : all.slice(0, index).findLast(isKept)?.id;
}

/** Backwards, a diff would show added files as deleted. */
function forwards(
  all: Checkpoint[],
  { from, to }: Query,
): { from?: string; to?: string; isSwapped: boolean } {
  const place = (id: string | undefined): number => all.findIndex((one) => one.id === id);
  const isSwapped = place(to) >= 0 && place(from) > place(to);
  return isSwapped ? { from: to, to: from, isSwapped } : { from, to, isSwapped };
}

export default async function ChangesPage(
  props: PageProps<{ project: string; id: string }>,
): Promise<ReactNode> {
  const { project: slug, id } = await props.params;
  const { project } = await requireProject(slug);
  const matches = await findRuns(project.id, id);
  const [run, other] = matches;
  if (!run || other) return missingRun(project, id, matches);

  const all = await streamRecords(project.id, 'checkpoint', run.id);
  const { isSwapped, ...query } = forwards(all, await queryOf(props));
  const checkpoints = all.filter(isKept);
  const own = (wanted: string | undefined): Checkpoint | undefined =>
    checkpoints.find((checkpoint) => checkpoint.id === wanted);
  const to = query.to ? (keptFrom(all, query.to) ?? notFound()) : checkpoints.at(-1);
  // With no query the page shows the whole run. `from` may be a checkpoint of another run.
  const fromId = keptUpTo(
    all,
    query.from ?? (query.to || checkpoints.length < 2 ? to?.previousId : checkpoints[0]?.id),
  );
  const from = fromId ? (own(fromId) ?? (await findCheckpoint(project.id, fromId))) : undefined;
  if (fromId && !from?.snapshot) notFound();

  const open = await getRecords(project.id, 'approval', run.openApprovalIds);
  const approval = aboutFiles(open).find(({ checkpointId }) => checkpointId === to?.id);
  const href = runHref(slug, run.id);
  // Saves within turns are many, and each is a link on its turn.
  const offered = checkpoints.filter(
    ({ id, fine }) => !fine || [from?.id, to?.id, checkpoints.at(-1)?.id].includes(id),
  );
  const options = offered.map((checkpoint, index) => ({
    id: checkpoint.id,
    label: `${index + 1}. ${oneLine(checkpoint.message || checkpoint.kind, 60)}`,
  }));
  const foreign = from &&
    !own(from.id) && {
      id: from.id,
      label: `Run ${shortId(from.stream)}: ${oneLine(from.message, 60)}`,
    };

  return (
    <Page width="full">
      <PageHeader
        crumbs={[
          { label: 'Runs', href: `/${slug}/runs` },
          { label: titleOf(run, 60), href },
          { label: 'Changes' },
        ]}
        title="Changes"
      />
      {all.some(({ id, thinned }) => thinned && (id === query.to || id === query.from)) && (
        <Notice title="That save within a turn was thinned to save space">
          These are the changes between the nearest checkpoints that are kept.
        </Notice>
      )}
      {isSwapped && (
        <Notice role="status" title="From was later than To, so they have changed places">
          Changes always show from the earlier checkpoint to the later.
        </Notice>
      )}
      {foreign && (
        <Notice title="This compares the files of two runs">
          What shows as removed is only in the other run, and what shows as added is only in this
          one.
        </Notice>
      )}
      {approval && (
        <Notice
          tone="warning"
          title={askOf(approval)}
          action={<ButtonLink href={`${href}?pause=${approval.id}`}>Go to the decision</ButtonLink>}
        >
          If you request changes, your comments on these lines go to the agent.
        </Notice>
      )}
      {to ? (
        <>
          <RangePicker
            runHref={href}
            from={from?.id}
            to={to.id}
            options={options}
            foreign={foreign || undefined}
          />
          <CheckpointDiff
            fullPage
            project={slug}
            runId={run.id}
            fromCheckpointId={from?.id}
            toCheckpointId={to.id}
            approvalId={approval?.id}
          />
        </>
      ) : (
        <Card flush>
          <EmptyState
            icon={FileDiff}
            title="This run has no snapshots"
            command='waypost checkpoint save "<message>"'
          >
            Changes show here once it has saved its files.
          </EmptyState>
        </Card>
      )}
    </Page>
  );
}
