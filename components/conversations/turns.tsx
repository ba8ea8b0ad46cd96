import type { ReactNode } from 'react';
import { entriesOf, EntryList, type Listed } from '@/components/checkpoints/activity';
import { RunCommentForm } from '@/components/checkpoints/comment-form';
import { StepEntry } from '@/components/checkpoints/entries';
import type { RunView } from '@/components/runs/run-view';
import { Card } from '@/components/ui/card';
import type { Checkpoint } from '@/lib/domain/model';
import { inOrder } from '@/lib/domain/order';
import { turnStories, type TurnStory } from '@/lib/domain/turn-story';
import { isTurn } from '@/lib/domain/turns';
import { TURNS_AT_ONCE, type Stretch } from '@/lib/server/features/queries/conversations';
import { TurnCard } from './turn-card';
import { TurnList, type TurnItem } from './turn-list';
import { savesOf } from './turn-saves';

/** What the address points to. */
export interface Linked {
  id?: string;
  turn?: number;
}

/**
 * The files that a turn found are recorded only with its first save, so they come after its start.
 * They are read before it.
 */
function placed(checkpoint: Checkpoint, stories: TurnStory[]): Checkpoint {
  const { kind, seq, at } = checkpoint;
  const story = stories.findLast(({ attempt }) => attempt.seq < seq);
  if (kind !== 'start' || !story || story.checkpoints.some((save) => save.seq < seq))
    return checkpoint;
  const { endedAt = at } = story.attempt;
  return Date.parse(at) > Date.parse(endedAt)
    ? checkpoint
    : { ...checkpoint, seq: story.attempt.seq - 0.5 };
}

function itemsOf(view: RunView, stretch: Stretch, linked: Linked): TurnItem[] {
  const { fromSeq, toSeq = Infinity, attempts, checkpoints } = stretch;
  const stories = turnStories(attempts, checkpoints);
  const folded = new Set(stories.flatMap(savesOf));
  const listed: Listed[] = [
    ...entriesOf(
      view,
      checkpoints.filter((one) => !folded.has(one)).map((one) => placed(one, stories)),
    ),
    ...attempts
      .filter((attempt) => !isTurn(attempt))
      .map((step) => ({
        ...step,
        at: step.startedAt,
        node: <StepEntry view={view} step={step} />,
      })),
  ];
  const entries = inOrder(listed, (entry) => entry);
  const between = (from: number, to: number): ReactNode => {
    const some = entries.filter(({ seq }) => seq > from && seq < to);
    return some.length > 0 && <EntryList entries={some} linked={linked.id} />;
  };

  return stories.map((story, index) => {
    const { number, attempt, checkpoints: saved } = story;
    const isLinked =
      number === linked.turn ||
      attempt.id === linked.id ||
      saved.some((save) => folded.has(save) && save.id === linked.id);
    const node = (
      <>
        {index === 0 && between(fromSeq - 1, attempt.seq)}
        <TurnCard view={view} story={story} isLinked={isLinked} linkedId={linked.id} />
        {between(attempt.seq, stories[index + 1]?.attempt.seq ?? toSeq)}
      </>
    );
    return { number, node };
  });
}

interface TurnsProps {
  view: RunView;
  stretches: Stretch[];
  linked: Linked;
}

/** Oldest first, each followed by whatever else happened before the next. */
export function Turns({ view, stretches, linked }: TurnsProps): ReactNode {
  const { run, href, project, mayWrite } = view;
  const items = stretches.flatMap((stretch) => itemsOf(view, stretch, linked));
  return (
    <section aria-labelledby="turns" className="flex flex-col gap-3">
      <h2 id="turns" className="font-semibold">
        Turns
      </h2>
      <TurnList key={run.id} href={href} items={items} step={TURNS_AT_ONCE} />
      {mayWrite && (
        <Card flush className="*:border-t-0">
          <RunCommentForm project={project} runId={run.id} />
        </Card>
      )}
    </section>
  );
}
