'use client';

import { ArrowDownToLine, ChevronDown, ChevronUp, Download } from 'lucide-react';
import { useDeferredValue, useMemo, useRef, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { CopyLink } from '@/components/ui/copy-button';
import { Input } from '@/components/ui/field';
import { ErrorNotice } from '@/components/ui/notice';
import { Skeleton } from '@/components/ui/skeleton';
import { plural } from '@/lib/domain/text';
import type { LogBuffer } from './log-buffer';
import { LogLines } from './log-lines';
import { useLog } from './use-log';
import { usePlace, type Place } from './use-place';

function download(buffer: LogBuffer, name: string): void {
  const file = new Blob(buffer.lines.map(({ plain }) => `${plain}\n`));
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: `${name}.log` }).click();
  URL.revokeObjectURL(href);
}

interface LogViewerProps {
  project: string;
  runId: string;
  attemptId: string;
  stage: string;
  running: boolean;
  /** The attempt's own address. A line's is this and `#L<number>`. */
  href: string;
}

export function LogViewer({
  project,
  runId,
  attemptId,
  stage,
  running,
  href,
}: LogViewerProps): ReactNode {
  const { log, error } = useLog(`/api/ui/${project}/logs/${attemptId}`, runId);
  const searchBox = useRef<HTMLInputElement>(null);
  const { place, go, leave } = usePlace(href, searchBox);
  const shown = useDeferredValue(place);
  /** The place from which the reader scrolled down to the end. */
  const [leftBehind, setLeftBehind] = useState<Place>();
  const following = place === undefined || place === leftBehind;
  const [typed, words] = [place?.words ?? '', shown?.words ?? ''];
  const matches = useMemo(() => log?.buffer.find(words) ?? [], [log, words]);
  const target = shown?.line ?? matches[0];

  function step(by: 1 | -1): void {
    const at = place?.line ?? matches[0] ?? 0;
    const line =
      by > 0
        ? (matches.find((index) => index > at) ?? matches[0])
        : (matches.findLast((index) => index < at) ?? matches.at(-1));
    go({ words: typed, line });
  }
  function follow(wanted: boolean): void {
    if (wanted) setLeftBehind(place);
    else if (following) go({ words: typed });
  }
  const hrefOf = (index: number): string => `${href}#L${index + 1}`;

  if (!log)
    return error ? (
      <ErrorNotice error={error} className="m-4" />
    ) : (
      <Skeleton label="Loading the log" />
    );
  const { lines } = log.buffer;
  if (lines.length === 0) {
    return (
      <p className="px-4 py-8 text-center text-muted">
        {running ? 'Waiting for output…' : 'This attempt logged nothing.'}
      </p>
    );
  }
  const position = target === undefined ? 0 : matches.indexOf(target) + 1;
  const found =
    matches.length > 0
      ? `${position > 0 ? `${position} of` : 'In'} ${plural(matches.length, 'line')}`
      : 'No match';
  return (
    <div>
      <div className="flex flex-wrap items-center gap-1 px-4 py-2">
        <Input
          ref={searchBox}
          type="search"
          aria-label="Search the log"
          placeholder="Search the log"
          data-shortcut="f"
          value={typed}
          onChange={(event) => go({ words: event.target.value })}
          onKeyDown={({ key, shiftKey }) => key === 'Enter' && step(shiftKey ? -1 : 1)}
          className="max-w-60 flex-1 basis-28"
        />
        {words && (
          <>
            <Button
              variant="ghost"
              size="icon"
              aria-label="Previous match"
              onClick={() => step(-1)}
            >
              <ChevronUp />
            </Button>
            <Button variant="ghost" size="icon" aria-label="Next match" onClick={() => step(1)}>
              <ChevronDown />
            </Button>
          </>
        )}
        <span
          aria-live={words ? 'polite' : 'off'}
          className="mr-auto px-2 text-xs whitespace-nowrap text-muted tabular-nums"
        >
          {words ? found : plural(lines.length, 'line')}
          {log.more && ', loading more…'}
        </span>
        {target !== undefined && (
          <CopyLink href={hrefOf(target)} label={`Copy the link to line ${target + 1}`} />
        )}
        {!following && (
          <Button variant="ghost" size="sm" onClick={leave}>
            <ArrowDownToLine /> {running ? 'Follow' : 'End'}
          </Button>
        )}
        <Button
          variant="ghost"
          size="icon"
          aria-label="Download the log"
          title="Download the log"
          disabled={log.more}
          onClick={() => download(log.buffer, stage)}
        >
          <Download />
        </Button>
      </div>
      <ErrorNotice error={error} className="mx-4 mb-2" />
      <LogLines
        label={`Log of ${stage}`}
        lines={lines}
        version={log.buffer.length}
        mark={words}
        target={target}
        following={following}
        visit={shown}
        onFollow={follow}
        hrefOf={hrefOf}
        onPick={(line) => go({ words: typed, line })}
      />
    </div>
  );
}
