import type { ReactNode } from 'react';
import { PageText } from '@/components/ui/page-text';
import { Badge } from '@/components/ui/badge';
import { Code } from '@/components/ui/code';
import { Status } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { nameOf } from '@/lib/domain/identity';
import type { Lesson } from '@/lib/domain/model';
import { LessonDecision } from './lesson-decision';

function Fate({
  lesson: { status, decided, appliedTo, source, by, at },
}: {
  lesson: Lesson;
}): ReactNode {
  const waits = status === 'accepted' && !appliedTo && !source;
  return (
    <p className="text-xs text-muted">
      {source ? 'Imported' : `Proposed by ${nameOf(by)}`} <Time at={at} />.
      {decided && !source && ` ${nameOf(decided.by)} ${status} it.`}
      {waits && ' The workspace that proposed it adds it at its next sync.'}
      {appliedTo && (
        <>
          {' '}
          It is in <Code>{appliedTo}</Code>.
        </>
      )}
    </p>
  );
}

interface LessonListProps {
  project: string;
  lessons: Lesson[];
  mayWrite: boolean;
}

export function LessonList({ project, lessons, mayWrite }: LessonListProps): ReactNode {
  return (
    <ul aria-label="Lessons" className="divide-y">
      {lessons.map((lesson) => {
        const { id, status, category, personal, headline, why, applyWhere } = lesson;
        return (
          <li
            key={id}
            id={id}
            className="flex scroll-mt-16 flex-col gap-2 px-4 py-3 target:bg-accent-soft"
          >
            <div className="flex flex-wrap items-center gap-2 text-xs">
              <Status status={status} />
              <Badge className="max-w-full overflow-hidden">{category}</Badge>
              {personal && <Badge tone="accent">Personal</Badge>}
            </div>
            {/* Not as Markdown, which can hide text: a person accepts exactly what agents will read. */}
            <div>
              <PageText>{headline}</PageText>
              {why && <PageText lead={<b className="font-medium">Why: </b>}>{why}</PageText>}
              {applyWhere && (
                <PageText lead={<b className="font-medium">Apply where: </b>}>
                  {applyWhere}
                </PageText>
              )}
            </div>
            <Fate lesson={lesson} />
            {mayWrite && status === 'proposed' && (
              <LessonDecision project={project} lesson={{ id, personal }} />
            )}
          </li>
        );
      })}
    </ul>
  );
}
