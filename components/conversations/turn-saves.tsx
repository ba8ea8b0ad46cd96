import clsx from 'clsx';
import type { ReactNode } from 'react';
import { ChangeCounts, restoreCommand } from '@/components/checkpoints/entries';
import { changesHref } from '@/components/runs/links';
import { CommandLine } from '@/components/ui/command-line';
import { Fold } from '@/components/ui/fold';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import type { Checkpoint } from '@/lib/domain/model';
import { oneLine, plural } from '@/lib/domain/text';
import type { TurnStory } from '@/lib/domain/turn-story';

/** The checkpoints that the hooks made for a turn. Those that someone asked for stand by themselves. */
export function savesOf({ checkpoints }: TurnStory): Checkpoint[] {
  return checkpoints.filter(({ kind, fine, snapshot }) => snapshot && (fine || kind === 'turn'));
}

interface TurnSavesProps {
  href: string;
  saves: Checkpoint[];
  linkedId?: string;
}

export function TurnSaves({ href, saves: all, linkedId }: TurnSavesProps): ReactNode {
  const saves = all.filter(({ thinned }) => !thinned);
  const thinned = all.length - saves.length;
  return (
    <Fold
      startOpen={saves.some(({ id }) => id === linkedId)}
      summary={
        <span className="text-muted">
          {plural(saves.length, 'save')} to return to
          {thinned > 0 && `, and ${thinned} thinned to save space`}
        </span>
      }
    >
      <ol aria-label="Saves" className="pb-2">
        {saves.map((save) => {
          const { id, at, fine, message, snapshot } = save;
          return (
            <li
              key={id}
              id={id}
              className={clsx(
                'flex flex-wrap items-center gap-x-3 gap-y-1 py-1 pr-4 pl-9.5 text-xs',
                id === linkedId && 'bg-accent-soft',
              )}
            >
              <Time at={at} format="time" className="text-muted tabular-nums" />
              <span className="min-w-0 flex-1 basis-32 truncate">
                {fine ? oneLine(message, 200) : 'End of the turn'}
              </span>
              {snapshot && snapshot.filesChanged > 0 && (
                <Link href={changesHref(href, id)}>
                  <ChangeCounts checkpoint={save} />
                </Link>
              )}
              {snapshot && <CommandLine command={restoreCommand(snapshot)} />}
            </li>
          );
        })}
      </ol>
    </Fold>
  );
}
