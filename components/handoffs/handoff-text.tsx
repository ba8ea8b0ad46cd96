import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code';
import { Link } from '@/components/ui/link';
import { PageMarkdown } from '@/components/ui/page-markdown';

/** What a section says besides its list. */
export function Beside({ text, className }: { text?: string; className?: string }): ReactNode {
  if (!text) return null;
  return (
    <PageMarkdown className={clsx('text-sm', className ?? 'border-b px-4 py-3')}>
      {text}
    </PageMarkdown>
  );
}

interface HandoffTextProps {
  href: string;
  prose: string;
  /** The file exactly as it was written, if the reader asked for that. */
  source?: string;
}

export function HandoffText({ href, prose, source }: HandoffTextProps): ReactNode {
  const isSource = source !== undefined;
  const toggle = (
    <Link href={isSource ? href : `${href}?view=source`} scroll={false} className="link text-xs">
      {isSource ? 'Show it formatted' : 'Show the file as written'}
    </Link>
  );
  if (!prose && !isSource) return <p>{toggle}</p>;
  return (
    <Card title="Where things stand" aria-label="Where things stand" actions={toggle}>
      {isSource ? (
        <CodeBlock className="max-h-none">{source}</CodeBlock>
      ) : (
        <PageMarkdown className="text-sm">{prose}</PageMarkdown>
      )}
    </Card>
  );
}
