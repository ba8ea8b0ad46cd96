import clsx from 'clsx';
import type { ReactNode } from 'react';
import { PageText } from '@/components/ui/page-text';
import type { Note } from '@/lib/domain/model';

export function NoteParts({ note, className }: { note: Note; className?: string }): ReactNode {
  const parts = Object.entries({ Done: note.done, Open: note.open, Next: note.next });
  return (
    <dl
      className={clsx(
        'grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-4 gap-y-1',
        className,
      )}
    >
      {parts
        .filter(([, text]) => text.trim())
        .map(([name, text]) => (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd>
              <PageText>{text}</PageText>
            </dd>
          </div>
        ))}
    </dl>
  );
}
