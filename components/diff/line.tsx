import type { CSSProperties, MouseEvent, ReactNode } from 'react';
import type { Line, Span } from '@/lib/server/features/diffs/types';
import { useReview } from './review';
import { hashOf, positionKey, type Position } from './target';

/** A comment on an unchanged line belongs to the new side, which is what the agent will see. */
export function positionsOf(line: Line | undefined): Position[] {
  return (['new', 'old'] as const).flatMap((side) => {
    const number = line?.[side];
    return number === undefined ? [] : [{ side, line: number }];
  });
}

function spanOf({ text, color, changed }: Span, index: number): ReactNode {
  if (!changed && !color) return text;
  const Tag = changed ? 'mark' : 'span';
  return (
    <Tag key={index} style={{ '--syntax': color } as CSSProperties}>
      {text}
    </Tag>
  );
}

interface Props {
  path: string;
  line: Line | undefined;
  /** The numbers to show: both in the unified view, one in each half of the split view. */
  sides: Position['side'][];
  selected?: string;
  onComment: (position: Position, line: Line) => void;
}

export function DiffLine({ path, line, sides, selected, onComment }: Props): ReactNode {
  const { href, select, mayComment } = useReview();
  const positions = positionsOf(line);
  const [position] = positions;
  if (!line || !position) return <div className="diff-line" data-change="blank" />;

  const change = positions.length > 1 ? undefined : position.side === 'new' ? 'added' : 'removed';
  const sign = change === 'added' ? '+' : change && '−';
  const name = `${change ? `${change} ` : ''}line ${position.line}`;
  const follow = (event: MouseEvent, to: Position): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    select({ path, position: to, isInView: true });
  };
  const tap = (): void => {
    if (mayComment && matchMedia('(pointer: coarse)').matches)
      select({ path, position, isInView: true });
  };
  return (
    <div
      className="diff-line"
      data-change={change}
      data-selected={positions.some((each) => positionKey(each) === selected) || undefined}
    >
      {sides.map((side) => {
        const here = positions.find((each) => each.side === side);
        if (!here) return <span key={side} className="diff-number" />;
        return (
          <a
            key={side}
            className="diff-number"
            tabIndex={-1}
            href={href + hashOf(path, here)}
            onClick={(event) => follow(event, here)}
          >
            {here.line}
          </a>
        );
      })}
      {mayComment ? (
        <button
          type="button"
          className="diff-sign"
          data-sign={sign}
          aria-label={`Comment on ${name}`}
          onClick={() => onComment(position, line)}
        />
      ) : (
        <span className="diff-sign" data-sign={sign} role={change && 'img'} aria-label={change} />
      )}
      <code data-sign={sign} onClick={tap}>
        {line.spans.map(spanOf)}
        {line.noNewline && change && (
          <span className="ml-2 font-sans text-muted select-none">(no newline at the end)</span>
        )}
      </code>
    </div>
  );
}
