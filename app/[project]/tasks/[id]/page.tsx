import type { Metadata } from 'next';
import { cache, type ReactNode } from 'react';
import { queryOf, type PageProps } from '@/components/shell/page-props';
import { missingSubject } from '@/components/tasks/missing';
import { NoteParts } from '@/components/tasks/note-parts';
import { ClaimControls, StatusSelect } from '@/components/tasks/task-controls';
import { DeleteTask, EditTask, TaskCommentForm } from '@/components/tasks/task-forms';
import { TaskTimeline } from '@/components/tasks/task-timeline';
import { Card } from '@/components/ui/card';
import { CommandLine } from '@/components/ui/command-line';
import { Facts } from '@/components/ui/facts';
import { PageMarkdown } from '@/components/ui/page-markdown';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Status } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { holderOf, nameOf } from '@/lib/domain/identity';
import type { Comment } from '@/lib/domain/model';
import { taskStatusSchema } from '@/lib/domain/model/values';
import { shortId } from '@/lib/domain/references';
import { isClosed } from '@/lib/domain/tasks';
import { oneLine } from '@/lib/domain/text';
import { listMembers } from '@/lib/server/features/accounts/members';
import { can } from '@/lib/server/features/accounts/permissions';
import {
  findTask,
  loadTaskHistory,
  recentHolders,
  type SeenTask,
} from '@/lib/server/features/queries/tasks';
import { requireProject } from '@/lib/server/http/auth/page';

type Props = PageProps<{ project: string; id: string }>;

const taskOf = cache(findTask);

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const { project, id } = await params;
  const task = await taskOf((await requireProject(project)).project.id, id);
  return { title: task ? oneLine(task.title, 60) : 'Task' };
}

function LatestNote({ comment }: { comment: Comment | undefined }): ReactNode {
  if (!comment?.note) return null;
  const when = (
    <span className="text-xs text-muted">
      {nameOf(comment.by)}, <Time at={comment.at} />
    </span>
  );
  return (
    <Card title="Latest note" aria-label="Latest note" actions={when}>
      <NoteParts note={comment.note} />
    </Card>
  );
}

function ClaimFacts({ task: { claim, lastSeenAt } }: { task: SeenTask }): ReactNode {
  if (!claim) return <p className="text-muted">Nobody has claimed it.</p>;
  const contact = lastSeenAt ? <Time at={lastSeenAt} /> : 'None yet';
  return (
    <Facts
      facts={{
        'Held by': holderOf(claim),
        [claim.assigned ? 'Assigned' : 'Claimed']: <Time at={claim.at} />,
        'Last contact': contact,
      }}
    />
  );
}

async function namesToOffer(projectId: string): Promise<string[]> {
  const [members, holders] = await Promise.all([listMembers(projectId), recentHolders(projectId)]);
  const people = members.filter(({ role }) => role !== 'viewer').map(({ name }) => name);
  return [...new Set([...holders, ...people])];
}

export default async function TaskPage(props: Props): Promise<ReactNode> {
  const [{ project, id }, query] = await Promise.all([props.params, queryOf(props)]);
  const access = await requireProject(project);
  const task = await taskOf(access.project.id, id);
  if (!task) return missingSubject(access.project, 'task', id);
  const mayWrite = can(access, 'write');
  const [history, names] = await Promise.all([
    loadTaskHistory(access.project.id, task, { all: query.all !== undefined }),
    mayWrite ? namesToOffer(access.project.id) : [],
  ]);
  const target = { project, taskId: task.id };

  return (
    <Page>
      <PageHeader
        title={oneLine(task.title)}
        crumbs={[
          { label: 'Tasks', href: `/${project}/tasks` },
          { label: task.ref ?? shortId(task.id) },
        ]}
        description={<Status status={task.status} pill />}
        hasFewActions
        actions={
          mayWrite && (
            <>
              <EditTask {...target} title={task.title} body={task.body} />
              <DeleteTask {...target} />
            </>
          )
        }
      />
      <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_20rem]">
        <div className="flex min-w-0 flex-col gap-5">
          <LatestNote comment={history.note} />
          {task.body && (
            <Card title="Description">
              <PageMarkdown className="text-sm">{task.body}</PageMarkdown>
            </Card>
          )}
          <Card flush title="Timeline">
            <TaskTimeline project={project} task={task} history={history} />
            {mayWrite && <TaskCommentForm {...target} />}
          </Card>
        </div>
        <div className="flex min-w-0 flex-col gap-5">
          <Card title="Claim" aria-label="Claim">
            <div className="flex flex-col gap-4">
              <ClaimFacts task={task} />
              {mayWrite && !isClosed(task) && (
                <ClaimControls {...target} held={task.claim !== undefined} names={names} />
              )}
              {mayWrite && (
                <StatusSelect
                  {...target}
                  status={task.status}
                  statuses={taskStatusSchema.options}
                />
              )}
            </div>
          </Card>
          <Card title="Go on in a terminal">
            <div className="flex flex-col gap-2">
              <CommandLine command={`waypost task claim ${shortId(task.id)}`} />
              <CommandLine command={`waypost brief ${shortId(task.id)}`} />
            </div>
          </Card>
        </div>
      </div>
    </Page>
  );
}
