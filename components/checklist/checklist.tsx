'use client';

import { useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { hideOwnChecklist } from '@/app/[project]/checklist-actions';
import { fetchJson } from '@/components/live/fetch-json';
import { ActionButton } from '@/components/settings/action-button';
import { InviteButton } from '@/components/settings/member-controls';
import { Card } from '@/components/ui/card';
import { CommandLine } from '@/components/ui/command-line';
import type { Progress } from '@/lib/server/features/queries/checklist';

interface Props {
  project: { slug: string; name: string };
  /** The server's address, as the reader knows it. */
  url: string;
  version: string;
  /** As it stood when the page was drawn. */
  drawn: Progress;
  mayInvite: boolean;
  mayHide: boolean;
}

interface Step {
  key: keyof Progress;
  title: string;
  how: string;
  command?: string;
  /** Stays when the step is done, so that its dialog does too. */
  action?: ReactNode;
}

/** Tokens and codes are in no changes feed, so it asks: often at first, and seldom in an old tab. */
const POLL = { quickMs: 1500, quickTimes: 600, slowMs: 30_000 };

function stepsOf({ project: { slug }, url, version, mayInvite }: Props): Step[] {
  const invite: Step = {
    key: 'invite',
    title: 'Invite your team',
    how: 'Commit the files that join wrote. A teammate then accepts your link, and runs waypost join in their clone.',
    action: <InviteButton project={slug} quiet />,
  };
  return [
    {
      key: 'install',
      title: 'Install Waypost',
      how: 'Skip this where the waypost command works already. Otherwise, get its package from whoever runs this server.',
      command: `npm install --global ./waypost-${version}.tgz`,
    },
    {
      key: 'join',
      title: 'Join from your repository',
      how: 'It shows a code to confirm in this browser, and says what will leave your machine.',
      command: `waypost join ${url}/${slug}`,
    },
    {
      key: 'connect',
      title: 'Connect an agent',
      how: 'Joining offers this for the agents that it finds. Or name one: claude, codex, gemini or cursor.',
      command: 'waypost connect claude',
    },
    {
      key: 'run',
      title: 'Make your first run',
      how: 'Start the agent in that folder and ask for a change. The conversation shows up under Runs, with its diff.',
    },
    ...(mayInvite ? [invite] : []),
  ];
}

function StepRow({
  step,
  number,
  isDone,
}: {
  step: Step;
  number: number;
  isDone: boolean;
}): ReactNode {
  return (
    <li className="flex items-start gap-3 px-4 py-2.5">
      {isDone ? (
        <CircleCheck aria-hidden className="size-5 shrink-0 text-success" />
      ) : (
        <span
          aria-hidden
          className="grid size-5 shrink-0 place-items-center rounded-full border border-line-strong text-xs text-muted tabular-nums"
        >
          {number}
        </span>
      )}
      <div className="flex min-w-0 flex-1 items-start gap-x-3 gap-y-2 max-sm:flex-col">
        <div className="w-full min-w-0 flex-1">
          <p className={clsx(isDone ? 'text-muted' : 'font-medium')}>
            {step.title}
            {isDone && <span className="ml-2 text-xs text-success">Done</span>}
          </p>
          {!isDone && <p className="text-muted">{step.how}</p>}
          {!isDone && step.command && (
            <CommandLine command={step.command} className="mt-2 mb-0.5" />
          )}
        </div>
        {step.action}
      </div>
    </li>
  );
}

export function Checklist(props: Props): ReactNode {
  const { project, drawn, mayHide } = props;
  const steps = stepsOf(props);
  const left = (progress = drawn): number => steps.filter(({ key }) => !progress[key]).length;
  const { data: progress } = useQuery({
    // A page that is drawn again has newer facts than the last poll.
    queryKey: ['checklist', project.slug, drawn],
    queryFn: ({ signal }) => fetchJson<Progress>(`/api/ui/${project.slug}/checklist`, signal),
    initialData: drawn,
    gcTime: 0,
    refetchInterval: ({ state }) =>
      left(state.data) > 0 &&
      (state.dataUpdateCount < POLL.quickTimes ? POLL.quickMs : POLL.slowMs),
  });
  const done = steps.length - left(progress);
  return (
    <Card
      flush
      aria-label="Getting started"
      title={done < steps.length ? `Get started with ${project.name}` : 'You are all set'}
      description={
        <span aria-live="polite">
          {done} of {steps.length} done{done < steps.length && '. Each step ticks itself off.'}
        </span>
      }
      actions={
        mayHide && (
          <ActionButton
            label="Hide the checklist"
            action={hideOwnChecklist.bind(null, project.slug, {})}
          >
            Hide
          </ActionButton>
        )
      }
    >
      <ol className="divide-y">
        {steps.map((step, index) => (
          <StepRow key={step.key} step={step} number={index + 1} isDone={progress[step.key]} />
        ))}
      </ol>
    </Card>
  );
}
