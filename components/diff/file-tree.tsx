import clsx from 'clsx';
import { Check, ChevronRight } from 'lucide-react';
import { memo, useMemo, type ReactNode } from 'react';
import type { ChangedFile } from '@/lib/server/features/diffs/types';
import { StatusIcon, visibleName } from './file-marks';
import { useReview } from './review';
import { hashOf } from './target';
import type { Viewed } from './use-viewed';

interface Folder {
  folders: Map<string, Folder>;
  files: { name: string; file: ChangedFile }[];
}

function treeOf(files: ChangedFile[]): Folder {
  const top: Folder = { folders: new Map(), files: [] };
  for (const file of files) {
    const names = file.path.split('/');
    const name = names.pop() ?? '';
    let folder = top;
    for (const step of names) {
      const inner = folder.folders.get(step) ?? { folders: new Map(), files: [] };
      folder.folders.set(step, inner);
      folder = inner;
    }
    folder.files.push({ name, file });
  }
  return top;
}

/** A chain of folders with nothing else in them takes one row. */
function joined(name: string, folder: Folder): [string, Folder] {
  const [only] = folder.folders;
  const isChain = only && folder.folders.size === 1 && folder.files.length === 0;
  return isChain ? joined(`${name}/${only[0]}`, only[1]) : [name, folder];
}

const ROW =
  'flex h-7 items-center gap-1.5 rounded px-1.5 -outline-offset-2 hover:bg-hover pointer-coarse:h-11';

interface Shown {
  current?: string;
  marks: Viewed['marks'];
  onPick?: () => void;
}

function Branch({ folder, current, marks, onPick }: Shown & { folder: Folder }): ReactNode {
  const { href, select } = useReview();
  return (
    <ul>
      {[...folder.folders].map(([first, start]) => {
        const [name, inner] = joined(first, start);
        return (
          <li key={`${name}/`}>
            <details open className="[&[open]>summary>svg]:rotate-90">
              <summary
                className={clsx(ROW, 'list-none text-muted [&::-webkit-details-marker]:hidden')}
              >
                <ChevronRight className="size-3.5 shrink-0" />
                <span className="truncate">{visibleName(name)}</span>
              </summary>
              <div className="ml-3 border-l pl-1">
                <Branch folder={inner} {...{ current, marks, onPick }} />
              </div>
            </details>
          </li>
        );
      })}
      {folder.files.map(({ name, file: { path, status } }) => (
        <li key={name}>
          <a
            href={href + hashOf(path)}
            title={visibleName(path)}
            aria-current={path === current ? 'location' : undefined}
            className={clsx(ROW, path === current && 'bg-hover font-medium')}
            onClick={(event) => {
              if (event.metaKey || event.ctrlKey || event.shiftKey) return;
              event.preventDefault();
              onPick?.();
              select({ path });
            }}
          >
            <StatusIcon status={status} />
            <span className="truncate">{visibleName(name)}</span>
            {marks.get(path) === 'viewed' && (
              <Check
                role="img"
                aria-label="viewed"
                className="ml-auto size-3.5 shrink-0 text-muted"
              />
            )}
          </a>
        </li>
      ))}
    </ul>
  );
}

function Tree({ files, ...shown }: Shown & { files: ChangedFile[] }): ReactNode {
  const top = useMemo(() => treeOf(files), [files]);
  return <Branch folder={top} {...shown} />;
}

export const FileTree = memo(Tree);
