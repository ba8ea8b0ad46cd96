import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useCallback, useState, type ReactNode } from 'react';
import { fetchJson } from '@/components/live/fetch-json';
import { withQuery } from '@/components/shell/page-props';
import { Button } from '@/components/ui/button';
import { Picture } from '@/components/ui/picture';
import { ErrorNotice } from '@/components/ui/notice';
import { baseName } from '@/lib/domain/diff/changes';
import { formatBytes } from '@/lib/domain/format';
import type { ChangedFile, FileLines } from '@/lib/server/features/diffs/types';
import { FILE_LINES } from './missing-lines';
import { useReview, type PlacedComment } from './review';
import type { Layout } from './rows';
import type { Target } from './target';
import { TextDiff } from './text-diff';

const IMAGE = /\.(png|jpe?g|gif|webp|avif)$/i;
const SHOWN_IMAGE_BYTES = 10 * 1024 * 1024;
const WHY_NO_LINES = {
  binary: 'Binary file',
  too_large: 'Too large to compare here',
  unavailable: 'Its content is no longer on the server, or the project takes no file contents',
};

export function Remark({ children }: { children: ReactNode }): ReactNode {
  return <div className="px-3 py-2.5 wrap-anywhere text-muted">{children}</div>;
}

export function sizesOf({ before, after }: ChangedFile): string {
  return [before, after].flatMap((side) => (side ? formatBytes(side.bytes) : [])).join(' → ');
}

/** Lines are 1.25rem high and folds 1.75rem, unless a line wraps. */
export function expectedHeight({ shown = { lines: 2, folds: 0 } }: ChangedFile): string {
  return `${Math.min(shown.lines * 1.25 + shown.folds * 1.75, 1250)}rem`;
}

/** Keeps the room that the lines will take, so that the page does not jump as they come. */
export function Placeholder({ file }: { file: ChangedFile }): ReactNode {
  return (
    <div aria-busy className="overflow-hidden" style={{ height: expectedHeight(file) }}>
      <p className="px-3 leading-5 text-muted">Loading…</p>
    </div>
  );
}

/** Both versions of a file that has no lines to compare. */
function Versions({ file, why }: { file: ChangedFile; why: keyof typeof WHY_NO_LINES }): ReactNode {
  const { project } = useReview();
  const name = baseName(file.path);
  const versions = Object.entries({ Before: file.before, After: file.after }).flatMap(
    ([label, side]) =>
      side?.blob && !side.masked && why !== 'unavailable'
        ? {
            label,
            bytes: side.bytes,
            url: withQuery(`/api/v1/projects/${project}/blobs/${side.blob}`, { name }),
          }
        : [],
  );
  return (
    <Remark>
      {WHY_NO_LINES[why]}, {sizesOf(file)}.
      <div className="mt-1 flex flex-wrap gap-x-6 gap-y-2">
        {versions.map(({ label, bytes, url }) => (
          <div key={label} className="flex min-w-0 flex-col items-start gap-2">
            <a href={`${url}&download=1`} className="link py-0.5">
              Download {label.toLowerCase()}
            </a>
            {IMAGE.test(name) && bytes <= SHOWN_IMAGE_BYTES && (
              <Picture src={url} alt={`${name}, ${label.toLowerCase()}`} className="max-h-64" />
            )}
          </div>
        ))}
      </div>
    </Remark>
  );
}

function MaskedRemark(): ReactNode {
  return (
    <div className="border-b">
      <Remark>
        Secrets in this file stayed on its machine. Each shows as <code>[masked …]</code>, with a
        tag that changes when the secret does.
      </Remark>
    </div>
  );
}

interface Props {
  file: ChangedFile;
  layout: Layout;
  comments: PlacedComment[];
  target?: Target;
}

export function FileBody({ file, ...view }: Props): ReactNode {
  const { project } = useReview();
  const [whole, setWhole] = useState(false);
  const [askedAt] = useState(Date.now);
  const needWhole = useCallback(() => setWhole(true), []);
  const url = withQuery(`/api/ui/${project}/diffs/file`, {
    path: baseName(file.path),
    before: file.before?.blob,
    after: file.after?.blob,
    whole: whole ? 'true' : undefined,
  });
  const { data, error, refetch } = useQuery({
    queryKey: [FILE_LINES, url],
    meta: { askedAt },
    queryFn: ({ signal }) => fetchJson<FileLines>(url, signal),
    // The address names the contents by their hashes.
    staleTime: Infinity,
    placeholderData: keepPreviousData,
  });

  if (error) {
    return (
      <div className="flex flex-col items-start gap-2 p-3">
        <ErrorNotice error={error} className="w-full" />
        <Button onClick={() => void refetch()}>Try again</Button>
      </div>
    );
  }
  if (!data) return <Placeholder file={file} />;
  if (data.kind !== 'text') return <Versions file={file} why={data.kind} />;
  if (data.oldLength + data.newLength === 0) return <Remark>Empty file.</Remark>;
  return (
    <>
      {(file.before?.masked ?? file.after?.masked) && <MaskedRemark />}
      <TextDiff path={file.path} text={data} onNeedWhole={needWhole} {...view} />
    </>
  );
}
