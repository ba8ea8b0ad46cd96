import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { aboutFiles } from '@/lib/domain/asks';
import { currentArtifacts, currentGates } from '@/lib/domain/review';
import { ArtifactList } from './artifacts/artifact-list';
import { GateList } from './gate-list';
import type { RunView } from './run-view';

/** The run's artifacts and gates, of which it may have neither. */
export function Results({ view }: { view: RunView }): ReactNode {
  const { artifacts, approvals, run, project } = view;
  const isReviewed = aboutFiles(approvals).some(({ status }) => status === 'open');
  // An open review lists them itself.
  const gates = isReviewed ? [] : currentGates(view.gates);
  if (artifacts.length + gates.length === 0) return null;
  return (
    <div className="flex min-w-0 flex-col gap-5">
      {artifacts.length > 0 && (
        <Card flush title="Artifacts" aria-label="Artifacts">
          <ArtifactList project={project} artifacts={currentArtifacts(artifacts)} />
        </Card>
      )}
      {gates.length > 0 && (
        <Card flush title="Gates" aria-label="Gates">
          <GateList gates={gates} run={run} />
        </Card>
      )}
    </div>
  );
}
