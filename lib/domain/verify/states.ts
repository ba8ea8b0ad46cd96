// What to call a file's change once it is known whether approvals lead to it.
import type { Step, StepSide } from '../model';
import type { Reached } from './search';
import { asCommitted, lineBalance, type BranchChange, type Texts } from './versions';

/** The agent's name on a run that `waypost review` starts. */
export const REVIEW_AGENT = 'review';

export type FileState = 'approved' | 'changed' | 'unapproved' | 'unknown';

export interface Finding {
  state: FileState;
  /** The approved changes that lead to it, or the one change that it bears the marks of. */
  steps: Step[];
}

export function passes(state: FileState, { strict }: { strict?: boolean }): boolean {
  return state === 'approved' || (state === 'unknown' && !strict);
}

async function textOf(
  side: Omit<StepSide, 'kind'> | undefined,
  texts: Texts,
): Promise<string | undefined> {
  if (!side) return '';
  const hash = side.hash ?? side.masked;
  const text = hash === undefined ? hash : await texts.read(hash);
  return text && asCommitted(text);
}

/**
 * Whether a run's change is part of this one, and not an older one that the base has already. It
 * only chooses the word for a file that is not approved, so it can afford to go by likeness.
 */
async function isTraced(
  step: Step,
  { path, base, head }: BranchChange,
  { texts, headBytes }: { texts: Texts; headBytes?: number },
): Promise<boolean> {
  const before = step.oldPath === undefined || step.oldPath === path ? step.before : undefined;
  const after = step.path === path ? step.after : undefined;
  if (!head || !after) return !head === !after || (!!base && base.hash === before?.hash);
  if (after.hash === head.hash && (base?.hash !== head.hash || before?.kind !== after.kind))
    return true;
  if (after.hash === undefined && after.bytes === headBytes) return true;
  // An approved change to these very files that someone then wrote over.
  if (step.approvalId && base?.hash === before?.hash && !before === !base) return true;
  const [was, became, baseText, headText] = await Promise.all(
    [before, after, base, head].map((side) => textOf(side, texts)),
  );
  if (was === undefined || became === undefined) return false;
  if (baseText === undefined || headText === undefined) return false;
  const made = [...lineBalance(was, became)];
  const worded = made.filter(([line]) => /[^\s{}()[\];,]/.test(line));
  const marks = worded.length > 0 ? worded : made;
  const missingFromBase = lineBalance(baseText, became);
  const onBranch = lineBalance(baseText, headText);
  const goesAlong = (balance: Map<string, number>, [line, count]: [string, number]): boolean =>
    count * (balance.get(line) ?? 0) > 0;
  return marks.some((mark) => goesAlong(missingFromBase, mark) && goesAlong(onBranch, mark));
}

/** `steps` are those that name the file, newest first. */
export async function findingFor(
  change: BranchChange,
  reached: Reached | undefined,
  steps: readonly Step[],
  context: { texts: Texts; headBytes?: number },
): Promise<Finding> {
  if (reached?.distance === 0) return { state: 'approved', steps: reached.via };
  if (reached?.via.length) return { state: 'changed', steps: reached.via };
  const isApproved = ({ approvalId, shown }: Step): boolean => !!approvalId && !!shown;
  for (const step of [...steps.filter(isApproved), ...steps.filter((each) => !isApproved(each))]) {
    if (!(await isTraced(step, change, context))) continue;
    // The very file that a reviewer was shown, with lines that the diff did not mark as new.
    const holdsUnseen =
      !!change.head &&
      step.after?.hash === change.head.hash &&
      step.after.kind === change.head.kind;
    return { state: isApproved(step) && !holdsUnseen ? 'changed' : 'unapproved', steps: [step] };
  }
  return { state: 'unknown', steps: [] };
}
