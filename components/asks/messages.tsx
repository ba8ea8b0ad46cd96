import { Check, Clock, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunView } from '@/components/runs/run-view';
import { AsTyped } from '@/components/ui/as-typed';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import { whyClientCannot } from '@/lib/domain/clients';
import { nameOf, personOf, presentDriver } from '@/lib/domain/identity';
import type { Comment, Run } from '@/lib/domain/model';
import type { SeenRun } from '@/lib/domain/presence';
import { isFinished, isOpen } from '@/lib/domain/run-state';
import { isLiveNow } from '@/lib/domain/shown-state';
import { hasAgent, whyNotTeller } from '@/lib/domain/telling';
import { listTellers } from '@/lib/server/features/accounts/tellers';
import { MessageForm } from './message-form';

const RECENT = 3;

export function Sender({ by }: Pick<Comment, 'by'>): ReactNode {
  return (
    <>
      <b className="font-medium">{nameOf(by)}</b>
      {by.kind === 'agent' && <span className="text-muted"> (an agent)</span>}
    </>
  );
}

export function MessageState({ message, run }: { message: Comment; run: Run }): ReactNode {
  const isOnItsWay =
    !isFinished(run) &&
    (isOpen(run) || run.kind === 'pipeline') &&
    run.unheardIds?.includes(message.id);
  const [Icon, words] = message.heardAt
    ? [
        Check,
        <>
          Arrived at <Time at={message.heardAt} format="time" />
        </>,
      ]
    : isOnItsWay
      ? [Clock, 'Not arrived yet']
      : [X, 'Did not arrive'];
  return (
    <span className="inline-flex items-center gap-1 text-xs whitespace-nowrap text-muted">
      <Icon className="size-3 shrink-0" /> <span>{words}</span>
    </span>
  );
}

function whenItArrives(run: SeenRun): string {
  if (run.kind === 'pipeline') return "It arrives with the agent's next tool call or stage.";
  if (!run.client) return "It arrives with the agent's next call of one of Waypost's tools.";
  return isLiveNow(run)
    ? "It arrives with the agent's next tool call or turn."
    : `The agent is not at work, so it arrives with ${personOf(run)}'s next prompt.`;
}

/** The box for a message to the run's agent, or why there is none, and the latest messages. */
export async function Messages({ view }: { view: RunView }): Promise<ReactNode> {
  const { run, access, project, comments } = view;
  if (!isOpen(run) || !hasAgent(run) || (run.source && !run.takenUp)) return null;
  const person = presentDriver(run);
  const tellers = person ? await listTellers({ projectId: access.project.id, userId: person }) : [];
  const obstacle =
    whyClientCannot(run, 'tell') ?? whyNotTeller(access.principal, run, () => tellers);
  const messages = comments.filter(({ toAgent }) => toAgent).slice(-RECENT);
  return (
    <Card flush aria-label="Messages to the agent">
      {messages.length > 0 && (
        <ul className="flex flex-col gap-1.5 border-b px-4 py-2.5">
          {messages.map((message) => (
            <li key={message.id} className="flex flex-wrap items-baseline justify-between gap-x-4">
              <AsTyped
                className="flex-1 basis-64"
                lead={
                  <>
                    <Sender by={message.by} />:{' '}
                  </>
                }
              >
                {message.body}
              </AsTyped>
              <MessageState message={message} run={run} />
            </li>
          ))}
        </ul>
      )}
      <div className="flex flex-col gap-1.5 px-4 py-3">
        {obstacle ? (
          <p className="text-muted">{obstacle}</p>
        ) : (
          <>
            <MessageForm project={project} runId={run.id} />
            <p className="text-xs text-muted">
              {whenItArrives(run)}{' '}
              {person === access.user.id && (
                <Link href={`/${project}/settings/members#messages`} className="link">
                  Choose who else may write
                </Link>
              )}
            </p>
          </>
        )}
      </div>
    </Card>
  );
}
