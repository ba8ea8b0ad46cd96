import clsx from 'clsx';
import { ChevronRight, History, ListTree, Lock, MessageSquare } from 'lucide-react';
import { memo, useRef, useState, type ReactNode } from 'react';
import { fileHistoryHref } from '@/components/runs/links';
import { Badge } from '@/components/ui/badge';
import { Button, ButtonLink } from '@/components/ui/button';
import { CopyLink } from '@/components/ui/copy-button';
import { ErrorNotice, type Problem } from '@/components/ui/notice';
import { formatMode } from '@/lib/domain/diff/changes';
import type { ChangedFile } from '@/lib/server/features/diffs/types';
import { expectedHeight, FileBody, Placeholder, Remark, sizesOf } from './file-body';
import { LineTally, MaskedBadge, visibleName } from './file-marks';
import { useReview, type PlacedComment } from './review';
import type { Layout } from './rows';
import { hashOf, type Target } from './target';
import { useNear } from './use-near';
import type { Mark, Viewed } from './use-viewed';

const TONES = { added: 'success', deleted: 'danger', renamed: 'accent' } as const;
const TYPES = { file: 'File', symlink: 'Link', folder: 'Folder' };
const HEADER_HEIGHT = '2.25rem + 1px';
const NO_COMMENTS: PlacedComment[] = [];

function Badges({ file }: { file: ChangedFile }): ReactNode {
  const { status, before, after, generated } = file;
  const types = [...new Set([before, after].flatMap((side) => (side ? TYPES[side.type] : [])))];
  const isNewProgram = !before && after?.type === 'file' && (after.mode & 0o100) !== 0;
  return (
    <>
      {status !== 'modified' && (
        <Badge tone={TONES[status]} className="capitalize">
          {status}
        </Badge>
      )}
      {types.join() !== TYPES.file && <Badge>{types.join(' → ')}</Badge>}
      {before && before.type === after?.type && before.mode !== after.mode && (
        <Badge tone="warning">
          Mode {formatMode(before.mode)} → {formatMode(after.mode)}
        </Badge>
      )}
      {isNewProgram && <Badge tone="warning">Executable</Badge>}
      {(before?.withheld ?? after?.withheld) && (
        <Badge tone="warning">
          <Lock /> Withheld
        </Badge>
      )}
      <MaskedBadge {...file} />
      {generated && <Badge>Generated</Badge>}
    </>
  );
}

interface Props {
  file: ChangedFile;
  layout: Layout;
  comments?: PlacedComment[];
  /** Set when the address points into this file. */
  target?: Target;
  /** Lets the browser skip laying it out while it is off screen. */
  isOneOfMany: boolean;
  /** A new file that the review shows whole, as a document. */
  isShownAbove?: boolean;
  mark?: Mark;
  onViewed: Viewed['setViewed'];
  /** Opens the list of files, if there are others. */
  onList?: (path: string) => void;
}

function Card(props: Props): ReactNode {
  const { file, layout, comments = NO_COMMENTS, target, isOneOfMany, mark, onViewed } = props;
  const { href, project } = useReview();
  const card = useRef<HTMLElement>(null);
  const near = useNear(card);
  // A choice holds until the next link into the file.
  const [choice, setChoice] = useState<{ open: boolean; under?: Target }>();
  const [wasTarget, setWasTarget] = useState(false);
  if (target && !wasTarget) setWasTarget(true);
  const chosen = target && choice?.under !== target ? undefined : choice?.open;
  const startsFolded = (file.generated || props.isShownAbove) && comments.length === 0;
  const open = chosen ?? (wasTarget || (mark !== 'viewed' && !startsFolded));
  // Once shown, the body stays, hidden, so that what was unfolded in it outlives a fold.
  const [wasShown, setWasShown] = useState(false);
  if (open && (near || wasTarget) && !wasShown) setWasShown(true);

  const [problem, setProblem] = useState<Problem>();
  const setViewed = (viewed: boolean): void => {
    setChoice({ open: !viewed, under: target });
    // Folding a file that the reader is deep in would otherwise throw them past the next ones.
    if (viewed && (card.current?.getBoundingClientRect().top ?? 0) < 0)
      card.current?.scrollIntoView();
    void onViewed(file.path, viewed).then(setProblem);
  };

  const name = [file.oldPath ?? [], file.path].flat().map(visibleName).join(' → ');
  const withheld = file.after?.withheld ?? file.before?.withheld;
  let body: ReactNode = <Placeholder file={file} />;
  if (!file.contentChanged) body = <Remark>The content is the same.</Remark>;
  else if (withheld) {
    body = (
      <Remark>
        Its content ({sizesOf(file)}) stayed on its machine, because {withheld}.
      </Remark>
    );
  } else if (wasShown) body = <FileBody {...{ file, layout, comments, target }} />;

  return (
    <section
      ref={card}
      role="group"
      data-current={target && true}
      aria-label={name}
      className="overflow-clip rounded-md border bg-surface"
      style={{
        contentVisibility: isOneOfMany && !target ? 'auto' : undefined,
        containIntrinsicBlockSize: `auto calc(${HEADER_HEIGHT} + ${open ? expectedHeight(file) : '0px'})`,
      }}
    >
      <div
        className={clsx(
          'sticky top-12 z-10 flex items-center gap-2 bg-subtle pr-1 md:top-0',
          open && 'border-b',
        )}
      >
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setChoice({ open: !open, under: target })}
          className="flex min-h-9 min-w-0 flex-1 items-center gap-2 py-1.5 pl-2 text-left -outline-offset-2 pointer-coarse:min-h-10"
        >
          <ChevronRight className={clsx('size-3.5 shrink-0 text-muted', open && 'rotate-90')} />
          <span className="flex min-w-0 flex-wrap items-center gap-x-2 gap-y-1">
            <span className="font-mono text-xs font-medium wrap-anywhere">{name}</span>
            <Badges file={file} />
            {props.isShownAbove && <Badge>Shown above</Badge>}
            {mark === 'changed' && (
              <Badge
                tone="warning"
                className="max-sm:h-auto max-sm:shrink max-sm:whitespace-normal"
              >
                Changed since you viewed it
              </Badge>
            )}
            {comments.length > 0 && (
              <Badge tone="accent">
                <MessageSquare role="img" aria-label="Comments" /> {comments.length}
              </Badge>
            )}
          </span>
        </button>
        <LineTally {...file} />
        <label className="flex min-h-9 shrink-0 items-center gap-1.5 pl-1 text-xs text-muted pointer-coarse:min-h-10">
          <input
            type="checkbox"
            className="size-4 accent-accent-solid"
            checked={mark === 'viewed'}
            onChange={(event) => setViewed(event.target.checked)}
          />
          Viewed
        </label>
        <ButtonLink
          variant="ghost"
          size="icon"
          href={fileHistoryHref(project, file.path)}
          aria-label="History of this file"
          title="History of this file"
          className="-mr-2 max-sm:hidden"
        >
          <History />
        </ButtonLink>
        <span className={clsx('flex', props.onList && 'max-sm:hidden')}>
          <CopyLink href={href + hashOf(file.path)} label="Copy a link to this file" />
        </span>
        {props.onList && (
          <Button
            variant="ghost"
            size="icon"
            aria-label="Go to another file"
            title="Go to another file"
            className="@3xl:hidden"
            onClick={() => props.onList?.(file.path)}
          >
            <ListTree />
          </Button>
        )}
      </div>
      <ErrorNotice error={problem} className="m-2" />
      <div hidden={!open}>{body}</div>
    </section>
  );
}

export const FileCard = memo(Card);
