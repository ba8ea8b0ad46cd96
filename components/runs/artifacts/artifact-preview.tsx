'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { CloudUpload, Download, File, Lock } from 'lucide-react';
import { Suspense, type ReactNode } from 'react';
import { fetchJson } from '@/components/live/fetch-json';
import { buttonClass } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { lazyPart } from '@/components/ui/lazy-part';
import { ErrorNotice } from '@/components/ui/notice';
import { Picture } from '@/components/ui/picture';
import { Skeleton } from '@/components/ui/skeleton';
import type { Artifact } from '@/lib/domain/model';
import type { Token } from '@/lib/server/features/highlight';
import type { Preview } from '@/lib/server/features/queries/artifacts';

const Markdown = lazyPart(async () => (await import('@/components/ui/markdown')).Markdown);
const TerminalText = lazyPart(async () => (await import('../log/terminal-text')).TerminalText);

/** An upload is not an event, so the changes feed does not tell of it. */
const AWAITED_POLL_MS = 2000;

interface Props {
  project: string;
  artifact: Artifact;
}

export function usePreview({
  project,
  artifact: { id, withheld },
}: Props): UseQueryResult<Preview> {
  return useQuery({
    queryKey: ['artifact', id, withheld],
    queryFn: ({ signal }) => fetchJson<Preview>(`/api/ui/${project}/artifacts/${id}`, signal),
    refetchInterval: ({ state }) => (state.data?.kind === 'awaited' ? AWAITED_POLL_MS : false),
  });
}

function blobUrl({ project, artifact: { blob, path } }: Props): string {
  return `/api/v1/projects/${project}/blobs/${blob}?${new URLSearchParams({ name: path })}`;
}

export function ArtifactDownload(props: Props): ReactNode {
  const kind = usePreview(props).data?.kind;
  if (!kind || kind === 'awaited' || kind === 'withheld' || kind === 'empty') return null;
  return (
    <a href={`${blobUrl(props)}&download=1`} download className={buttonClass({})}>
      <Download /> Download
    </a>
  );
}

function NumberedLines({ lines }: { lines: Token[][] }): ReactNode {
  return (
    <pre className="numbered-lines py-3 pr-4 font-mono text-xs leading-5">
      {lines.map((tokens, line) => (
        <span key={line}>
          <span>
            {tokens.map(({ text, color }, index) => (
              <span key={index} style={{ color }}>
                {text}
              </span>
            ))}
            {'\n'}
          </span>
        </span>
      ))}
    </pre>
  );
}

function Content({ preview, ...props }: Props & { preview: Preview }): ReactNode {
  switch (preview.kind) {
    case 'markdown':
      return (
        <Markdown isFile className="markdown-page px-5 py-4">
          {preview.text}
        </Markdown>
      );
    case 'code':
      return <NumberedLines lines={preview.lines} />;
    case 'terminal':
      return <TerminalText text={preview.text} />;
    case 'image':
      return (
        <div className="p-4">
          <Picture src={blobUrl(props)} alt={props.artifact.path} />
        </div>
      );
    case 'binary':
      return (
        <EmptyState
          icon={File}
          title="This file is not text"
          action={<ArtifactDownload {...props} />}
        />
      );
    case 'empty':
      return <EmptyState icon={File} title="This file is empty" />;
    case 'withheld':
      return (
        <EmptyState icon={Lock} title="Withheld">
          Its content stays on the machine that made it ({preview.reason}).
        </EmptyState>
      );
    case 'awaited':
      return (
        <EmptyState icon={CloudUpload} title="Not uploaded yet" command="waypost sync">
          It shows here as soon as the machine that made it has synced.
        </EmptyState>
      );
  }
}

export function ArtifactPreview(props: Props): ReactNode {
  const { data: preview, error } = usePreview(props);
  const loading = <Skeleton label="Loading the artifact" />;
  if (!preview) return error ? <ErrorNotice error={error} className="m-4" /> : loading;
  return (
    <Suspense fallback={loading}>
      <Content {...props} preview={preview} />
      {'cut' in preview && preview.cut && (
        <p className="border-t px-4 py-2 text-xs text-muted">
          This is only the beginning. Download the file for the rest.
        </p>
      )}
    </Suspense>
  );
}
