// Someone who may approve a pause may first correct its documents. The server and the runner both ask.
import { ruleFor, whyNotApprover } from './approval-rules';
import { nameOf } from './identity';
import type { Approval, ApprovalRule, Artifact, LedgerReader, Plan, Refusal } from './model';
import type { Role, Run } from './model';
import { getIn } from './model/ledger';
import { LIMITS } from './model/limits';
import { isDeclaredBy } from './declared-artifacts';
import { formatBytes } from './format';
import { whatItSteers } from './steering-paths';

export type Edit = NonNullable<Approval['edits']>[number];

/** Why nobody may edit this artifact, or nothing if it is a document of this plan. */
export function whyNotEditable(
  plan: Plan | undefined,
  { path, bytes, withheld }: Pick<Artifact, 'path' | 'bytes' | 'withheld'>,
): string | undefined {
  if (!/\.(md|txt)$/i.test(path)) return 'Only .md and .txt files can be edited.';
  // Some file systems read a backslash, a colon, `~1` or an invisible mark as part of another name.
  if (/[\\:\p{C}]|~\d/u.test(path) || path.split('/').some((name) => !/^[^.]/.test(name)))
    return 'Nothing hidden, in a dot-folder or outside the workspace can be edited.';
  const steers = whatItSteers(path.normalize('NFKC'));
  if (steers) return `This file is part of ${steers}, so it cannot be edited here.`;
  if (withheld) return 'This file was withheld, so it cannot be edited here.';
  if (bytes > LIMITS.documentBytes)
    return `Only files of up to ${formatBytes(LIMITS.documentBytes)} can be edited.`;
  return isDeclaredBy(plan, path)
    ? undefined
    : 'No stage of the plan declares this file under "artifacts".';
}

/** The edit of each path that stands: what an approval covers in place of its snapshot's file. */
export function standingEdits({ edits = [] }: Pick<Approval, 'edits'>): Edit[] {
  return edits.filter((edit) => edit === edits.findLast(({ path }) => path === edit.path));
}

/** Refuses a yes from someone who has not seen the latest edit. */
export function whyUnseen({ edits }: Approval, seenEdit: string | undefined): Refusal | undefined {
  const last = edits?.at(-1);
  if (!last || last.artifactId === seenEdit) return undefined;
  return {
    ok: false,
    code: 'invalid',
    message: `${nameOf(last.by)} has edited ${last.path}, and your approval is not for that version.`,
    hint: "Read the edit on the run's page, and approve it there.",
  };
}

/** Why this person may not put a new version in this one's place now. The approval is open. */
export function whyNotEditor(
  run: Run | undefined,
  person: { userId: string; role: Role },
  rules: readonly ApprovalRule[],
  { approval, artifact }: { approval: Approval; artifact: Artifact },
): Refusal | undefined {
  const refuse = (code: Refusal['code'], message: string): Refusal => ({
    ok: false,
    code,
    message,
  });
  // Anyone may answer a pause of `--interactive`, whatever the project's rules say.
  if (run?.authority !== 'server' || (approval.kind !== 'stage' && approval.kind !== 'drift'))
    return refuse('invalid', "Files are edited only at a pause under the project's rules.");
  const obstacle = whyNotApprover(person, ruleFor(rules, approval), run);
  if (obstacle) return refuse('forbidden', `Only those who may approve can edit. ${obstacle}`);
  const unfit = whyNotEditable(run.plan, artifact);
  if (unfit) return refuse('forbidden', unfit);
  const last = approval.edits?.findLast(({ path }) => path === artifact.path);
  if (last && last.artifactId !== artifact.id) {
    const winner = { name: last.by.name, did: `edited ${last.path}`, at: last.at };
    return { ...refuse('lost', `${nameOf(last.by)} edited ${last.path} first.`), winner };
  }
  return last || approval.editable?.includes(artifact.id)
    ? undefined
    : refuse('invalid', "The run's machine has not offered this version for editing.");
}

/** The versions that an edit took the place of, newest first. The last is the one that a stage left. */
export function versionsBefore(ledger: LedgerReader, artifact: Artifact): Artifact[] {
  const versions: Artifact[] = [];
  for (let at = artifact; ;) {
    const earlier = getIn(ledger, at.stream, 'artifact', at.edit?.replaces);
    if (!earlier || earlier.seq >= at.seq) return versions;
    versions.push((at = earlier));
  }
}

/** Whether something other than its reviewers' edits has changed an artifact since a pause began. */
export function wasReplacedAt({ id, seq }: Approval, versions: readonly Artifact[]): boolean {
  return versions.some((artifact, index) => {
    if (artifact.seq < seq || artifact.edit?.approvalId === id) return false;
    const before = versions.slice(0, index).findLast(({ path }) => path === artifact.path);
    return !!before && before.blob !== artifact.blob;
  });
}
