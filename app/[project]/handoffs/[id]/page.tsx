import type { Metadata } from 'next';
import { cache, type ReactNode } from 'react';
import { DeleteHandoff, HandoffCommentForm, PickUp } from '@/components/handoffs/handoff-forms';
import { HandoffStatus } from '@/components/handoffs/handoff-list';
import { Beside, HandoffText } from '@/components/handoffs/handoff-text';
import { LessonList } from '@/components/handoffs/lesson-list';
import { PointerList } from '@/components/handoffs/pointer-list';
import { Questions } from '@/components/handoffs/questions';
import { runHref } from '@/components/runs/links';
import { queryOf, type PageProps } from '@/components/shell/page-props';
import { CommentItem } from '@/components/tasks/comments';
import { missingSubject } from '@/components/tasks/missing';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code';
import { CommandLine } from '@/components/ui/command-line';
import { CopyButton } from '@/components/ui/copy-button';
import { Facts } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Time } from '@/components/ui/time';
import { resumePromptOf } from '@/lib/domain/handoff/answers';
import { HEADER_CHARS, type Outline } from '@/lib/domain/handoff/outline';
import { nameOf } from '@/lib/domain/identity';
import type { Handoff, Run, Task } from '@/lib/domain/model';
import { shortId } from '@/lib/domain/references';
import { titleOf } from '@/lib/domain/run-words';
import { oneLine } from '@/lib/domain/text';
import { can } from '@/lib/server/features/accounts/permissions';
import { checkSharedPointers, pointerFiles } from '@/lib/server/features/diffs/pointers';
import { findHandoff, loadHandoffContext } from '@/lib/server/features/queries/handoffs';
import { outlineTask } from '@/lib/server/features/diffs/text-tasks';
import { runTask } from '@/lib/server/threads/task';
import { requireProject } from '@/lib/server/http/auth/page';

type Props = PageProps<{ project: string; id: string }>;

const handoffOf = cache(findHandoff);

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const { project, id } = await params;
  const handoff = await handoffOf((await requireProject(project)).project.id, id);
  return { title: oneLine(handoff?.title ?? '', 60) || 'Handoff' };
}

function About({
  project,
  handoff,
  run,
  task,
  fields,
}: {
  project: string;
  handoff: Handoff;
  run?: Run;
  task?: Task;
  fields: Outline['fields'];
}): ReactNode {
  const { status, by, at, branch, path, automatic } = handoff;
  const link = (href: string, text: string): ReactNode => (
    <Link href={href} className="link">
      {text}
    </Link>
  );
  const facts = {
    Status: <HandoffStatus status={status} pill />,
    Written: (
      <>
        <Time at={at} /> by {nameOf(by)}
        {automatic && ', automatically'}
      </>
    ),
    Branch: branch,
    Task: task && link(`/${project}/tasks/${task.id}`, oneLine(task.title, 60)),
    Run: run && link(runHref(project, run.id), titleOf(run, 60)),
    File: path,
  };
  // The file's own keys must not replace what the server knows.
  const written = fields.map(([key, value]) => {
    const name = key.replace(/^./, (first) => first.toUpperCase()).replaceAll('-', ' ');
    return [name in facts ? `${name}, as written` : name, value];
  });
  return <Facts facts={{ ...facts, ...Object.fromEntries(written) }} />;
}

export default async function HandoffPage(props: Props): Promise<ReactNode> {
  const [{ project, id }, query] = await Promise.all([props.params, queryOf(props)]);
  const access = await requireProject(project);
  const projectId = access.project.id;
  const handoff = await handoffOf(projectId, id);
  if (!handoff) return missingSubject(access.project, 'handoff', id);
  const [{ run, task, comments, lessons }, files] = await Promise.all([
    loadHandoffContext(projectId, handoff),
    pointerFiles(projectId, handoff),
  ]);
  const verdicts = await checkSharedPointers(projectId, handoff.pointers, files);
  const mayWrite = can(access, 'write');
  const target = { project, handoffId: handoff.id };
  const { pickedUp } = handoff;
  const prompt = resumePromptOf(handoff);
  const { fields, prose, beside } = await runTask(outlineTask, handoff, lessons);

  return (
    <Page>
      <PageHeader
        title={oneLine(handoff.title, HEADER_CHARS.title) || 'Handoff'}
        crumbs={[
          { label: 'Handoffs', href: `/${project}/handoffs` },
          { label: shortId(handoff.id) },
        ]}
        actions={
          <>
            <CopyButton text={prompt}>Copy resume prompt</CopyButton>
            {mayWrite && !pickedUp && <PickUp {...target} />}
            {mayWrite && <DeleteHandoff {...target} />}
          </>
        }
      />
      <About project={project} handoff={handoff} run={run} task={task} fields={fields} />
      {pickedUp && (
        <Notice tone="success" role="status">
          Picked up by {nameOf(pickedUp.by)} <Time at={pickedUp.at} />.
        </Notice>
      )}
      <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_22rem] lg:grid-rows-[auto_1fr]">
        <div className="flex min-w-0 flex-col gap-5">
          <Questions
            project={project}
            handoff={handoff}
            beside={beside.questions}
            userId={mayWrite ? access.user.id : undefined}
          />
          <HandoffText
            href={`/${project}/handoffs/${handoff.id}`}
            prose={prose}
            source={query.view === 'source' ? handoff.markdown : undefined}
          />
        </div>
        <div className="flex min-w-0 flex-col gap-5 lg:row-span-2">
          {files.written?.snapshot && (
            <Card title="Bring its files to your clone">
              <CommandLine command={`waypost handoff pick-up ${shortId(handoff.id)}`} />
            </Card>
          )}
          <PointerList
            project={project}
            handoff={handoff}
            files={files}
            verdicts={verdicts}
            beside={beside.pointers}
          />
          {lessons.length > 0 && (
            <Card flush title="Lessons">
              <LessonList project={project} lessons={lessons} mayWrite={mayWrite} />
              <Beside text={beside.lessons} className="border-t px-4 py-3" />
            </Card>
          )}
          <Card title="Resume prompt" description="Give it to the next agent.">
            <Beside text={beside.resume} className="mb-3" />
            <CodeBlock>{prompt}</CodeBlock>
          </Card>
        </div>
        {(mayWrite || comments.length > 0) && (
          <Card flush title="Comments" aria-label="Comments">
            <ol className="py-2 not-last:border-b empty:hidden">
              {comments.map((comment) => (
                <CommentItem key={comment.id} comment={comment} />
              ))}
            </ol>
            {mayWrite && <HandoffCommentForm {...target} />}
          </Card>
        )}
      </div>
    </Page>
  );
}
