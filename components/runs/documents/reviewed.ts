import { whyNotEditor } from '@/lib/domain/edits';
import type { Approval, Artifact } from '@/lib/domain/model';
import { currentArtifacts, lastApproved } from '@/lib/domain/review';
import type { RunView } from '../run-view';
import type { ReviewedDocument } from './document-card';

const OPEN_AT_FIRST = 3;

/** What a review shows of a run's artifacts: those not approved yet, and those that can be edited. */
export function reviewedArtifacts(
  view: RunView,
  approval: Approval,
): { documents: ReviewedDocument[]; others: Artifact[] } {
  const { run, access, artifacts, approvals } = view;
  const approvedUpTo = lastApproved(view, approval)?.seq ?? 0;
  // An edit was approved with the pause at which it was made.
  const isNew = ({ seq, edit }: Artifact): boolean =>
    (approvals.find(({ id }) => id === edit?.approvalId)?.seq ?? seq) > approvedUpTo;
  const isDocument = ({ path, withheld }: Artifact): boolean =>
    !withheld && /\.(md|markdown|txt)$/i.test(path);
  const isOffered = ({ id }: Artifact): boolean => !!approval.editable?.includes(id);
  const replacedBy = ({ edit }: Artifact): Artifact[] => {
    const before =
      edit?.approvalId === approval.id && artifacts.find(({ id }) => id === edit.replaces);
    return before ? [...replacedBy(before), before] : [];
  };

  const current = currentArtifacts(artifacts);
  const fresh = current.filter((each) => isNew(each) && isDocument(each));
  const markdown = fresh.filter(({ path }) => !/\.txt$/i.test(path));
  const open = (markdown.length > 0 ? markdown : fresh).slice(-OPEN_AT_FIRST);
  const documents = current
    .filter((artifact) => isDocument(artifact) && (isNew(artifact) || isOffered(artifact)))
    .map((artifact) => {
      const earlier = replacedBy(artifact);
      const refusal = whyNotEditor(run, access.principal, access.project.rules, {
        approval,
        artifact,
      });
      const startOpen = open.includes(artifact) || earlier.length > 0;
      return { artifact, earlier, startOpen, mayEdit: !refusal };
    });
  // An edit must not move its document under the reader's hands.
  const firstSeq = ({ earlier, artifact }: ReviewedDocument): number =>
    (earlier[0] ?? artifact).seq;
  return {
    documents: documents.sort((a, b) => firstSeq(a) - firstSeq(b)),
    others: current.filter((each) => isNew(each) && !isDocument(each)),
  };
}
