import clsx from 'clsx';
import { ListTree } from 'lucide-react';
import { useDeferredValue, useMemo, useRef, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/field';
import { describeArrived } from '@/lib/domain/own-changes';
import { plural } from '@/lib/domain/text';
import type { ChangedFile, DiffSummary, LineComment } from '@/lib/server/features/diffs/types';
import { ArrivedFiles } from './arrived-files';
import { CommentCard, DraftsElsewhere } from './comments';
import { DiffNotices } from './diff-notices';
import { FileCard } from './file-card';
import { LinesInAll } from './file-marks';
import { FileSheet } from './file-sheet';
import { FileTree } from './file-tree';
import { isNamed, placeComments, type DocumentsAbove } from './review';
import type { Layout } from './rows';
import type { Target } from './target';
import { useFollow } from './use-follow';
import { useLayout } from './use-layout';
import type { Viewed } from './use-viewed';

const PAGE_FILES = 1000;
/** Drawn first, so that a long diff shows before all of it is there. */
const FIRST_FILES = 30;
/** With fewer files than this, a diff inside another page starts without its tree. */
const TREE_FROM_FILES = 6;
const LAYOUTS: Record<Layout, string> = { unified: 'Unified', split: 'Split' };

interface Props {
  summary: DiffSummary;
  comments: LineComment[];
  viewed: Viewed;
  target?: Target;
  fullPage: boolean;
  flagged?: string[];
  documents?: DocumentsAbove;
}

export function DiffView(props: Props): ReactNode {
  const { summary, comments, viewed, target: wanted, fullPage, flagged, documents } = props;
  const [layout, setLayout] = useLayout();
  const [filter, setFilter] = useState('');
  const [listedFrom, setListedFrom] = useState<string>();
  const [pages, setPages] = useState(1);
  const [showsTree, setShowsTree] = useState(
    () => innerWidth >= 1024 && (fullPage || summary.files.length >= TREE_FROM_FILES),
  );
  const { byPath, elsewhere } = useMemo(
    () => placeComments(summary, comments),
    [summary, comments],
  );
  const commentedPath = [...byPath].find(([, said]) =>
    said.some(({ id }) => id === wanted?.commentId),
  )?.[0];
  const targetPath = wanted?.path ?? commentedPath;

  const words = useDeferredValue(filter.trim().toLowerCase());
  const [own, arrived] = useMemo(
    () => [
      summary.files.filter((file) => !file.arrived),
      summary.files.filter((file) => file.arrived),
    ],
    [summary.files],
  );
  const foldable = useMemo(() => {
    const kept = new Set([...byPath.keys(), ...(flagged ?? [])]);
    return new Set(arrived.filter((file) => file.arrived === 'plain' && !kept.has(file.path)));
  }, [arrived, byPath, flagged]);
  const [isUnfolded, setUnfolded] = useState(false);
  const matching = useMemo(
    () =>
      [...own, ...arrived].filter((file) =>
        words
          ? isNamed(file, words)
          : isUnfolded || !foldable.has(file) || file.path === targetPath,
      ),
    [own, arrived, foldable, isUnfolded, targetPath, words],
  );
  const targetEnd = matching.findIndex(({ path }) => path === targetPath) + 1;
  const limit = Math.max(pages, Math.ceil(targetEnd / PAGE_FILES)) * PAGE_FILES;
  const drawn = useDeferredValue(limit, FIRST_FILES);
  const files = useMemo(() => matching.slice(0, drawn), [matching, drawn]);
  const drawnLayout = useDeferredValue(layout);
  const container = useRef<HTMLDivElement>(null);
  useFollow(container, wanted);
  const viewedCount = [...viewed.marks.values()].filter((mark) => mark === 'viewed').length;

  if (
    summary.files.length + elsewhere.length + summary.skipped.length === 0 &&
    !summary.truncated
  ) {
    return <p className="text-muted">No files have changed.</p>;
  }
  const cardOf = (file: ChangedFile): ReactNode => (
    <FileCard
      key={`${file.path} ${file.status}`}
      file={file}
      layout={file.before && file.after ? drawnLayout : 'unified'}
      isOneOfMany={summary.files.length > FIRST_FILES}
      isShownAbove={
        !file.before &&
        documents?.paths.includes(file.path) &&
        documents.blobs.includes(file.after?.blob ?? '')
      }
      mark={viewed.marks.get(file.path)}
      onViewed={viewed.setViewed}
      onList={summary.files.length > 1 ? setListedFrom : undefined}
      comments={byPath.get(file.path)}
      target={file.path === targetPath ? wanted : undefined}
    />
  );
  return (
    <div ref={container} className="@container flex min-w-0 flex-col gap-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <Button
          size="sm"
          aria-expanded={showsTree}
          onClick={() => {
            setShowsTree(!showsTree);
            // A filter that is out of sight would hide files from a reviewer.
            setFilter('');
          }}
        >
          <ListTree /> Files
        </Button>
        <span>
          {words && `${matching.length} of `}
          {plural((words ? summary.files : own).length, 'file')} changed
        </span>
        <LinesInAll files={words ? summary.files : own} recorded={summary.recorded} />
        {arrived.length > 0 && !words && (
          <span className="text-muted">and {describeArrived(arrived.length)}</span>
        )}
        {viewedCount > 0 && <span className="text-muted">{viewedCount} viewed</span>}
        <div role="group" aria-label="Layout" className="segments ml-auto max-md:hidden">
          {Object.entries(LAYOUTS).map(([value, label]) => (
            <button
              key={value}
              type="button"
              aria-pressed={value === layout}
              onClick={() => setLayout(value as Layout)}
              className={clsx('segment', value === layout && 'segment-current')}
            >
              {label}
            </button>
          ))}
        </div>
      </div>
      {listedFrom !== undefined && (
        <FileSheet
          files={summary.files}
          marks={viewed.marks}
          current={listedFrom}
          onPick={() => {
            setListedFrom(undefined);
            setFilter('');
          }}
          onClose={() => setListedFrom(undefined)}
        />
      )}
      <DiffNotices summary={summary} />
      <DraftsElsewhere {...{ summary, fullPage, documents }} />
      {elsewhere.map((comment) => (
        <CommentCard
          key={comment.id}
          comment={comment}
          selected={comment.id === wanted?.commentId}
          withPlace
        />
      ))}
      <div className="flex flex-col gap-3 @3xl:flex-row @3xl:items-start">
        {showsTree && (
          <div
            role="group"
            aria-label="File tree"
            className="flex max-h-80 shrink-0 flex-col gap-2 @3xl:sticky @3xl:top-3 @3xl:max-h-[80vh] @3xl:w-52 @6xl:w-64"
          >
            <Input
              type="search"
              aria-label="Filter files"
              placeholder="Filter files"
              className="shrink-0"
              value={filter}
              onChange={(event) => setFilter(event.target.value)}
            />
            <div className="overflow-y-auto contain-paint">
              <FileTree files={files} marks={viewed.marks} current={targetPath} />
            </div>
          </div>
        )}
        <div className="flex min-w-0 flex-1 flex-col gap-3">
          {files.filter((file) => !file.arrived).map(cardOf)}
          {arrived.length > 0 && (
            <ArrivedFiles
              files={arrived}
              foldable={words ? 0 : foldable.size}
              isOpen={isUnfolded}
              onToggle={() => setUnfolded(!isUnfolded)}
            >
              {files.filter((file) => file.arrived).map(cardOf)}
            </ArrivedFiles>
          )}
          {words && matching.length === 0 && (
            <p className="text-muted">No changed file has that name.</p>
          )}
          {matching.length > limit && (
            <Button className="self-center" onClick={() => setPages(limit / PAGE_FILES + 1)}>
              Show more ({plural(matching.length - limit, 'file')} left)
            </Button>
          )}
        </div>
      </div>
    </div>
  );
}
