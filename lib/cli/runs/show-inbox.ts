import { formatAgo } from '@/lib/domain/format';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import type { Waiting } from '@/lib/local/work/runs/inbox';
import { colours, table } from '../terminal';
import { statusCell } from './status';

type Look = [status: Parameters<typeof statusCell>[0], word: string];

const LOOKS: Record<Waiting['kind'], Look> = {
  approval: ['waiting', 'approval'],
  guard: ['waiting', 'guarded call'],
  question: ['waiting', 'question'],
  prompt: ['waiting', 'prompt'],
  asking: ['needs_you', 'needs you'],
  failed: ['failed', 'failed'],
  disconnected: ['lost', 'disconnected'],
  paused: ['paused', 'paused'],
  handoff: ['pending', 'handoff'],
  lesson: ['pending', 'lesson'],
};

/** The next step has a line of its own, since a table would cut an address short. */
export function formatWaiting(items: readonly Waiting[]): string {
  const paint = colours();
  const rows = items.map(({ kind, id, runId = id, since, person, title }) => {
    // A newer server may have more kinds.
    const [status, word] = (LOOKS[kind] as Look | undefined) ?? ['waiting', kind];
    const whose = oneLine(person, 24);
    return [
      statusCell(status, paint, word),
      shortId(runId),
      formatAgo(since),
      whose,
      oneLine(title, 80),
    ];
  });
  const headings = table(rows).split('\n');
  return items
    .flatMap(({ about, next }, index) => [
      headings[index],
      about && `  ${paint.dim(`│ ${oneLine(about)}`)}`,
      `  Next: ${oneLine(next)}`,
    ])
    .filter(Boolean)
    .join('\n');
}
