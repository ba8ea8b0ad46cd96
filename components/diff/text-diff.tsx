import { UnfoldVertical } from 'lucide-react';
import { Fragment, memo, useCallback, useEffect, useMemo, useState } from 'react';
import type { CSSProperties, ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { plural } from '@/lib/domain/text';
import type { FileLines, Line } from '@/lib/server/features/diffs/types';
import { CommentCard, CommentForm } from './comments';
import { DiffLine, positionsOf } from './line';
import { useLineDraftActions, useLineDrafts } from './line-drafts';
import { isOnDiff, useReview, type PlacedComment } from './review';
import { toRows, type Gap, type Layout, type Row } from './rows';
import { positionKey, quoteOf, type Position, type Target } from './target';

const PAGE_ROWS = 1000;
/** A click on a fold opens at most this many lines, those next to the change. */
const OPENED_LINES = 100;
const SIDES: Record<Layout, Position['side'][][]> = {
  unified: [['old', 'new']],
  split: [['old'], ['new']],
};

const Cell = memo(DiffLine);

interface Props {
  path: string;
  text: Extract<FileLines, { kind: 'text' }>;
  layout: Layout;
  comments: PlacedComment[];
  target?: Target;
  /** Asks for the lines that are far from any change, which are not fetched at first. */
  onNeedWhole: () => void;
}

function keysOf(row: Row): string[] {
  return row.gap ? [] : [...new Set(row.lines.flatMap(positionsOf).map(positionKey))];
}

export function TextDiff({ path, text, layout, comments, target, onNeedWhole }: Props): ReactNode {
  const [opened, setOpened] = useState<Gap[]>([]);
  const [pages, setPages] = useState(1);
  const { project, runId, from, to, approvalId } = useReview();
  const { start } = useLineDraftActions(project, runId);
  const drafts = useLineDrafts(runId, path).filter((draft) => isOnDiff({ from, to }, draft));
  const [started, setStarted] = useState<string>();
  const selected = target?.position && positionKey(target.position);

  // Lines that show even if they are far from any change. Joined, so that typing lays nothing out.
  const pinnedKeys = [
    ...comments.map(({ position }) => positionKey(position)),
    ...drafts.map(({ anchor }) => positionKey(anchor)),
    ...(selected ? [selected] : []),
  ].join();
  const pinned = useMemo(() => new Set(pinnedKeys.split(',').filter(Boolean)), [pinnedKeys]);
  const rows = useMemo(() => {
    const isShown = (line: Line): boolean =>
      opened.some(
        ({ first, count }) => (line.new ?? 0) >= first && (line.new ?? 0) < first + count,
      ) || positionsOf(line).some((position) => pinned.has(positionKey(position)));
    return toRows(text, layout, isShown).map((row) => ({ ...row, keys: keysOf(row) }));
  }, [text, layout, opened, pinned]);
  const present = useMemo(() => new Set(rows.flatMap(({ keys }) => keys)), [rows]);

  const lacksPinned = [...pinned].some((key) => !present.has(key));
  useEffect(() => {
    if (lacksPinned) onNeedWhole();
  }, [lacksPinned, onNeedWhole]);

  const startComment = useCallback(
    (position: Position, { spans }: Line) => {
      const quote = quoteOf(spans.map((span) => span.text).join(''));
      const anchor = { checkpointId: to, path, ...position };
      start({ anchor, fromCheckpointId: from, quote, approvalId });
      setStarted(positionKey(position));
    },
    [start, from, to, path, approvalId],
  );

  const open = ({ first, count }: Gap): void => {
    const part = Math.min(count, OPENED_LINES);
    setOpened([...opened, { first: first === 1 ? first + count - part : first, count: part }]);
    onNeedWhole();
  };

  const thread = (keys: string[]): ReactNode => {
    if (!keys.some((key) => pinned.has(key))) return null;
    const said = comments.filter(({ position }) => keys.includes(positionKey(position)));
    const forms = drafts.flatMap((draft) => {
      const key = positionKey(draft.anchor);
      if (!keys.includes(key)) return [];
      const form = { project, runId, approvalId, draft, autoFocus: key === started };
      return <CommentForm key={key} {...form} />;
    });
    if (said.length + forms.length === 0) return null;
    return (
      <div className="border-y bg-subtle p-2 font-sans text-sm">
        <div className="flex max-w-3xl flex-col gap-2">
          {said.map((comment) => (
            <CommentCard
              key={comment.id}
              comment={comment}
              selected={comment.id === target?.commentId}
            />
          ))}
          {forms}
        </div>
      </div>
    );
  };

  const lastPinned = rows.findLastIndex(({ keys }) => keys.some((key) => pinned.has(key)));
  const limit = Math.max(pages, Math.ceil((lastPinned + 1) / PAGE_ROWS)) * PAGE_ROWS;
  const digits = Math.max(2, String(Math.max(text.oldLength, text.newLength)).length);
  return (
    <div className="diff-lines" style={{ '--digits': digits } as CSSProperties}>
      {rows.slice(0, limit).map((row) => {
        const { gap, keys } = row;
        if (gap) {
          return (
            <button
              key={gap.first}
              type="button"
              onClick={() => open(gap)}
              className="flex h-7 w-full items-center gap-2 bg-accent-soft/60 px-3 font-sans text-muted -outline-offset-2 hover:text-ink pointer-coarse:h-10"
            >
              <UnfoldVertical className="size-3.5" />
              {plural(gap.count, 'unchanged line')}
            </button>
          );
        }
        const cells = SIDES[layout].map((sides, half) => (
          <Cell
            key={half}
            path={path}
            line={row.lines[half]}
            sides={sides}
            selected={selected && keys.includes(selected) ? selected : undefined}
            onComment={startComment}
          />
        ));
        return (
          <Fragment key={keys.join()}>
            {layout === 'split' ? <div className="diff-pair">{cells}</div> : cells}
            {thread(keys)}
          </Fragment>
        );
      })}
      {rows.length > limit && (
        <div className="border-t p-3 text-center font-sans">
          <Button onClick={() => setPages(limit / PAGE_ROWS + 1)}>
            Show more ({plural(rows.length - limit, 'line')} left)
          </Button>
        </div>
      )}
    </div>
  );
}
