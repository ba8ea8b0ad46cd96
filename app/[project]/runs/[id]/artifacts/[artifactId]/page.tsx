import clsx from 'clsx';
import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { ArtifactDownload, ArtifactPreview } from '@/components/runs/artifacts/artifact-preview';
import { EditDiff } from '@/components/runs/documents/edit-diff';
import { artifactHref, runHref } from '@/components/runs/links';
import { missingRun } from '@/components/runs/missing-run';
import type { PageProps } from '@/components/shell/page-props';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Time } from '@/components/ui/time';
import { formatBytes } from '@/lib/domain/format';
import { nameOf } from '@/lib/domain/identity';
import { titleOf } from '@/lib/domain/run-words';
import { findRuns } from '@/lib/server/features/queries/runs';
import { requireProject } from '@/lib/server/http/auth/page';
import { streamRecords } from '@/lib/server/store/records/read';

export const metadata: Metadata = { title: 'Artifact' };

export default async function ArtifactPage({
  params,
}: PageProps<{ project: string; id: string; artifactId: string }>): Promise<ReactNode> {
  const { project: slug, id, artifactId } = await params;
  const { project } = await requireProject(slug);
  const matches = await findRuns(project.id, id);
  const [run, other] = matches;
  if (!run || other) return missingRun(project, id, matches);
  const artifacts = await streamRecords(project.id, 'artifact', run.id);
  const artifact = artifacts.find((each) => each.id === artifactId) ?? notFound();
  const versions = artifacts.filter(({ path }) => path === artifact.path);
  const replaced = versions.find((each) => each.id === artifact.edit?.replaces);
  const href = runHref(slug, run.id);

  return (
    <Page>
      <PageHeader
        crumbs={[
          { label: 'Runs', href: `/${slug}/runs` },
          { label: titleOf(run, 60), href },
          { label: 'Artifact' },
        ]}
        title={artifact.path}
        description={
          <>
            {formatBytes(artifact.bytes)}, {replaced ? 'edited' : 'saved'}{' '}
            {artifact.stage ? `by “${artifact.stage}”` : `by ${nameOf(artifact.by)}`}{' '}
            <Time at={artifact.at} />
          </>
        }
        actions={<ArtifactDownload project={slug} artifact={artifact} />}
      />
      {versions.length > 1 && (
        <nav aria-label="Versions" className="segments self-start">
          {versions.map((version, index) => (
            <Link
              key={version.id}
              href={artifactHref(href, version.id)}
              aria-current={version === artifact ? 'page' : undefined}
              className={clsx('segment', version === artifact && 'segment-current')}
            >
              Version {index + 1}
            </Link>
          ))}
        </nav>
      )}
      {replaced && (
        <Card flush title={`What ${nameOf(artifact.by)} changed`}>
          <EditDiff project={slug} before={replaced} after={artifact} />
        </Card>
      )}
      <Card flush>
        <ArtifactPreview project={slug} artifact={artifact} />
      </Card>
    </Page>
  );
}
