import type { ReactNode } from 'react';
import { LinesInAll, LineTally, StatusIcon, visibleName } from '@/components/diff/file-marks';
import { hashOf } from '@/components/diff/target';
import { changesHref } from '@/components/runs/links';
import type { RunView } from '@/components/runs/run-view';
import { Link } from '@/components/ui/link';
import { plural } from '@/lib/domain/text';
import { totalChanges } from '@/lib/server/features/diffs/total';
import { DiffFold } from './diff-fold';

const FILES_LISTED = 6;

/** All that a run has changed itself. */
export async function TotalChanges({
  view,
}: {
  view: Pick<RunView, 'run' | 'project' | 'href' | 'access'>;
}): Promise<ReactNode> {
  const { run, project, href, access } = view;
  const total = await totalChanges(access.project.id, run);
  if (!total || total.files.length === 0) {
    const words = total ? 'Its changes have all been undone.' : 'It has changed no files.';
    return <p className="px-4 py-3 text-muted">{words}</p>;
  }
  const { files, others, range, hasMoved } = total;
  const whole = changesHref(href, range.to, range.from);
  return (
    <>
      <div className="flex flex-col gap-1.5 px-4 pt-3 pb-1">
        <h2 className="flex items-center gap-2 text-xs text-muted">
          {plural(files.length, 'file')} changed in all{' '}
          <LinesInAll files={files} recorded={total.recorded} />
        </h2>
        <ul aria-label="Changed files" className="grid gap-x-8 gap-y-1.5 md:grid-cols-2">
          {files.slice(0, FILES_LISTED).map((file) => (
            <li key={file.path} className="flex min-w-0 items-center gap-2">
              <StatusIcon status={file.status} />
              <Link
                href={whole + hashOf(file.path)}
                className="truncate font-mono text-xs hover:underline"
              >
                {visibleName(file.path)}
              </Link>
              <LineTally {...file} />
            </li>
          ))}
        </ul>
      </div>
      <DiffFold project={project} runId={run.id} range={range} leftOut={others}>
        <span className="shrink-0 font-medium">Total diff</span>
        <span className="min-w-0 text-xs text-muted">
          {files.length > FILES_LISTED &&
            `Has ${plural(files.length - FILES_LISTED, 'more file')}. `}
          {hasMoved && 'Shows the last work tree only. Each turn has its own diff.'}
          {others.length > 0 &&
            !hasMoved &&
            `Leaves out ${plural(others.length, 'file')} that changed between ${run.turnCount ? 'turns' : 'stages'} or came with commits.`}
        </span>
      </DiffFold>
    </>
  );
}
