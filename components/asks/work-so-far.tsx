import { Suspense, type ReactNode } from 'react';
import { TotalChanges } from '@/components/conversations/total-changes';
import { Link } from '@/components/ui/link';
import { Skeleton } from '@/components/ui/skeleton';
import { oneLine } from '@/lib/domain/text';
import { getRecord } from '@/lib/server/store/records/read';
import type { AskView } from './ask-view';

export async function WorkSoFar({ view }: { view: AskView }): Promise<ReactNode> {
  const { run, access, href } = view;
  const turn = run.lastTurnId && (await getRecord(access.project.id, 'attempt', run.lastTurnId));
  const prompt = turn && turn.input !== run.title && turn.input;
  return (
    <div className="border-t">
      <div className="flex items-baseline justify-between gap-4 px-4 pt-3">
        <h2 className="font-semibold">The work so far</h2>
        <Link href={href} className="link text-xs">
          Open the run
        </Link>
      </div>
      {prompt && (
        <p className="px-4 pt-2 wrap-anywhere">
          <span className="text-muted">Its latest prompt: </span>
          {oneLine(prompt, 400)}
        </p>
      )}
      <Suspense fallback={<Skeleton rows={2} label="Loading the changes" />}>
        <TotalChanges view={view} />
      </Suspense>
    </div>
  );
}
