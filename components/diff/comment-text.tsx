import { useState, type ReactNode } from 'react';
import { AsTyped } from '@/components/ui/as-typed';
import { cutAt, plural } from '@/lib/domain/text';

/** A diff may have hundreds of comments, and laying out all of each would freeze the browser. */
const AT_FIRST_CHARS = 10_000;

export function CommentText({ children: text }: { children: string }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  if (isWhole || text.length <= AT_FIRST_CHARS) return <AsTyped>{text}</AsTyped>;
  const rest = (
    <>
      {'… '}
      <button type="button" className="link" onClick={() => setWhole(true)}>
        Show all {plural(text.length, 'character')}
      </button>
    </>
  );
  return <AsTyped tail={rest}>{cutAt(text, AT_FIRST_CHARS)}</AsTyped>;
}
