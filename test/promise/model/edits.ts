// Reviewers' edits of the plan. The files that an edit makes are named after those that it began on.
import { whyNotEditor } from '@/lib/domain/edits';
import type { Approval } from '@/lib/domain/model';
import type { Dice } from './dice';
import type { Laptop } from './laptop';
import type { Oracle } from './oracle';
import { newId, RUN, type Server } from './server';

export const PLAN = 'plan.md';

/** What a yes to this pause is for. */
export function withEdits(files: string | undefined, { edits }: Approval) {
  return files && edits ? `${files}+${edits.at(-1)!.artifactId}` : files;
}

/** The versions that a pause offers for editing. */
export function offer(laptop: Laptop) {
  if (!laptop.run?.plan?.stages[0]?.artifacts) return undefined;
  const data = { path: PLAN, blob: laptop.files, bytes: 1, inWorkspace: true };
  return [laptop.record('artifact.saved', data) ?? []].flat();
}

/** The runner writes an edit, never over other files, and says whether it now has just those. */
export function takeEdit(laptop: Laptop, approval: Approval, shown: string | undefined) {
  if (!approval.edits) return false;
  const edited = withEdits(shown, approval)!;
  if (laptop.files === shown && !laptop.written.has(edited)) laptop.files = edited;
  laptop.written.add(edited);
  return laptop.files === edited;
}

export function editors(server: Server, oracle: Oracle, dice: Dice) {
  const open = () => server.ledger.all('approval').findLast(({ status }) => status === 'open');
  return {
    edit(userId: string) {
      const [approval, role] = [open(), oracle.roles.get(userId)];
      const artifact = server.ledger.all('artifact').at(dice.chance(85) ? -1 : -2);
      if (!approval || !artifact || !role) return;
      const run = server.ledger.get('run', RUN);
      if (whyNotEditor(run, { userId, role }, oracle.rules, { approval, artifact })) return;
      const [id, edit] = [newId(), { approvalId: approval.id, replaces: artifact.id }];
      oracle.edited(approval.id, approval.stage, userId, id);
      server.append({
        ...{ id, at: server.at, stream: RUN, type: 'artifact.saved' },
        ...{ actor: { kind: 'person', name: userId }, origin: { via: 'web', userId } },
        data: { path: PLAN, blob: id, bytes: 1, inWorkspace: true, edit },
      });
    },
    /** A page may be behind. */
    seen() {
      const edits = open()?.edits;
      return edits && { seenEdit: edits.at(dice.chance(80) ? -1 : -2)?.artifactId };
    },
    /** Someone puts the plan back as the stage left it. */
    undo(laptop: Laptop) {
      if (!laptop.runner?.verified) laptop.files = laptop.files.replace(/\+[^+]*$/, '');
    },
  };
}
