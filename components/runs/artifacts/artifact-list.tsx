'use client';

import { ChevronRight, FileText, Lock } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { formatBytes } from '@/lib/domain/format';
import { nameOf } from '@/lib/domain/identity';
import type { Artifact } from '@/lib/domain/model';
import { artifactHref, runHref } from '../links';
import { ArtifactPreview } from './artifact-preview';

interface RowProps {
  project: string;
  artifact: Artifact;
}

const hrefOf = ({ project, artifact }: RowProps): string =>
  artifactHref(runHref(project, artifact.stream), artifact.id);

function Details({ artifact }: Pick<RowProps, 'artifact'>): ReactNode {
  const { withheld, stage, bytes, edit, by } = artifact;
  return (
    <>
      {withheld && (
        <Badge tone="warning">
          <Lock /> Withheld
        </Badge>
      )}
      <span className="max-w-[45%] shrink-0 truncate text-xs text-muted">
        {edit && `edited by ${nameOf(by)} · `}
        {stage && `${stage} · `}
        {formatBytes(bytes)}
      </span>
    </>
  );
}

/** Its content is fetched when it is first opened. */
function InlineRow(row: RowProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details className="group" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="disclosure">
        <ChevronRight className="size-3.5 shrink-0 text-muted group-open:rotate-90" />
        <span className="min-w-0 flex-1 truncate font-medium">{row.artifact.path}</span>
        <Details artifact={row.artifact} />
      </summary>
      {open && (
        <div className="flex flex-col items-start gap-2 px-4 pb-3">
          <div tabIndex={0} className="max-h-96 w-full overflow-auto rounded-md border">
            <ArtifactPreview {...row} />
          </div>
          <Link href={hrefOf(row)} className="link text-xs">
            Open or download
          </Link>
        </div>
      )}
    </details>
  );
}

function LinkRow(row: RowProps): ReactNode {
  return (
    <div className="disclosure relative">
      <FileText className="size-3.5 shrink-0 text-muted" />
      <Link
        href={hrefOf(row)}
        title={row.artifact.path}
        className="row-link min-w-0 flex-1 truncate font-medium"
      >
        {row.artifact.path}
      </Link>
      <Details artifact={row.artifact} />
    </div>
  );
}

interface ArtifactListProps {
  project: string;
  artifacts: Artifact[];
  /** Rows open in place. */
  inline?: boolean;
}

export function ArtifactList({ project, artifacts, inline = false }: ArtifactListProps): ReactNode {
  return (
    <ul className="divide-y">
      {artifacts.map((artifact) => (
        <li key={artifact.id}>
          {inline ? (
            <InlineRow project={project} artifact={artifact} />
          ) : (
            <LinkRow project={project} artifact={artifact} />
          )}
        </li>
      ))}
    </ul>
  );
}
