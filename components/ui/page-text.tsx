// A page may hold hundreds of texts of 256 KB. Once it has its fill, the rest show their beginning.
import { headers } from 'next/headers';
import { cache, type ReactNode } from 'react';
import { cutAt, plural } from '@/lib/domain/text';
import { sha256 } from '@/lib/server/hash';
import { localPath } from '@/lib/server/http/auth/origin';
import { breathe } from '@/lib/server/threads/breathe';
import { AsTyped, type AsTypedProps } from './as-typed';
import { Link } from './link';

const PAGE_CHARS = 300_000;
/** No shorter text is ever cut. */
const BEGINNING_CHARS = 2000;

const page = cache(() => ({ charsLeft: PAGE_CHARS, whole: new Set<string>() }));

/** If the page has no room for the text: the address of the same page with this one in full. */
export async function wholeTextHref(text: string): Promise<string | undefined> {
  const room = page();
  if (text.length <= BEGINNING_CHARS || room.whole.has(text)) return undefined;
  if (text.length <= room.charsLeft) {
    room.charsLeft -= text.length;
    room.whole.add(text);
    return undefined;
  }
  const url = new URL(localPath((await headers()).get('x-waypost-path')), 'http://page');
  await breathe();
  const name = sha256(text).slice(0, 12);
  if (url.searchParams.get('whole') === name) return undefined;
  url.searchParams.delete('_rsc');
  url.searchParams.set('whole', name);
  return url.pathname + url.search;
}

/** `AsTyped` for a server component that a page may have many of. */
export async function PageText({ children: text, ...props }: AsTypedProps): Promise<ReactNode> {
  const href = await wholeTextHref(text);
  if (!href) return <AsTyped {...props}>{text}</AsTyped>;
  const rest = (
    <>
      {'… '}
      <Link href={href} scroll={false} className="link whitespace-nowrap">
        Show all {plural(text.length, 'character')}
      </Link>
    </>
  );
  return (
    <AsTyped {...props} tail={rest}>
      {cutAt(text, BEGINNING_CHARS)}
    </AsTyped>
  );
}
