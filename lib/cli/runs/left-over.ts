import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import type { Refused } from '@/lib/local/store/journal/outbox';
import type { WorkspaceStatus } from '@/lib/local/sync/status';

const SHOWN = 10;

/** What the server did not take, each with its reason. */
export function describeLeftOver(
  refused: Refused[],
  uploads: WorkspaceStatus['failedUploads'],
): string[] {
  const lines = [
    ...uploads.map(({ name, problem }) => `Not uploaded: ${name}. ${problem}`),
    ...refused
      .map(
        ({ id, type, stream, state, reason }) =>
          `Event ${shortId(id)} (${type} of ${shortId(stream)}) is ${state}: ${reason}`,
      )
      .reverse(),
  ].map((line) => oneLine(line, 400));
  if (lines.length <= SHOWN) return lines;
  return [...lines.slice(0, SHOWN), `…and ${lines.length - SHOWN} more: waypost status --json`];
}
