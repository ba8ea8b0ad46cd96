// What an approved change makes of a file. Every line of the result was either there already, or is
// one that reviewers saw being added, so it does not matter what a run said that it began on.
import { mergeText } from '../diff/merge';
import type { FileVersion, Step, StepSide } from '../model';
import { asCommitted, type Texts } from './versions';

const NO_LABELS = { labels: { ours: '', theirs: '' }, prefer: 'ours' } as const;

const isPlain = ({ kind }: StepSide): boolean => kind === 'file' || kind === 'executable';

/** The content as it was shown, and as git would commit it if that differs. */
async function formsOf(hash: string, texts?: Texts): Promise<string[]> {
  const text = await texts?.read(hash);
  return texts && text?.includes('\r\n') ? [hash, texts.keep(asCommitted(text))] : [hash];
}

/** As a rebase would carry the change over, and only where that has no conflict. */
async function carriedOver(
  hashes: Record<'base' | 'ours' | 'theirs', string>,
  texts: Texts,
): Promise<string[]> {
  const [base, ours, theirs] = await Promise.all(
    [hashes.base, hashes.ours, hashes.theirs].map((hash) => texts.read(hash)),
  );
  if (base === undefined || ours === undefined || theirs === undefined) return [];
  const forms = [{ base, ours, theirs }];
  if (base.includes('\r\n') || theirs.includes('\r\n'))
    forms.push({ base: asCommitted(base), ours, theirs: asCommitted(theirs) });
  return forms.flatMap((form) => {
    const { text, isClean } = mergeText(form, NO_LABELS);
    return isClean ? texts.keep(text) : [];
  });
}

async function contentsAfter(
  { before, after, keepsContent, shown }: Step,
  current: FileVersion | undefined,
  texts?: Texts,
): Promise<string[]> {
  if (current && keepsContent) return [current.hash];
  if (!after?.hash) return [];
  const lines = shown === 'read' && isPlain(after) ? texts : undefined;
  if (current?.hash === before?.hash) return formsOf(after.hash, lines);
  if (!current || !before?.hash || !lines || !isPlain(before)) return [];
  return carriedOver({ base: before.hash, ours: current.hash, theirs: after.hash }, lines);
}

/** The versions that the step may leave. With no `texts`, only where it fits exactly. */
export async function applyStep(
  step: Step,
  current: FileVersion | undefined,
  texts?: Texts,
): Promise<(FileVersion | undefined)[]> {
  const { before, after } = step;
  if (!before !== !current) return [];
  const isSameSort =
    !before || !current || before.kind === current.kind || (isPlain(before) && isPlain(current));
  if (!isSameSort) return [];
  if (!after) {
    // A file that has changed since is not the one that people agreed to lose.
    const seen = before?.hash ? await formsOf(before.hash, texts) : undefined;
    return !seen || seen.some((hash) => hash === current?.hash) ? [undefined] : [];
  }
  const kind = current && before?.kind === after.kind ? current.kind : after.kind;
  return (await contentsAfter(step, current, texts)).map((hash) => ({ kind, hash }));
}
