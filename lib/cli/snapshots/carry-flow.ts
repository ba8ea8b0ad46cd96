// Shows what bringing a teammate's work would do, asks, and does it.
import { isWaypostError } from '@/lib/domain/errors';
import { formatAgo } from '@/lib/domain/format';
import { shortId } from '@/lib/domain/references';
import { oneLine, plainText, plural } from '@/lib/domain/text';
import { bringWork, type Brought } from '@/lib/local/work/carry/bring';
import type { Saved } from '@/lib/local/work/carry/find';
import { explainConflict } from '@/lib/local/work/carry/words';
import { colours, type Colours, type Context } from '../terminal';
import { confirmPreview } from './confirm-preview';
import { firstOf, reasonLines } from './paths';
import { withProgress } from './progress';
import { changeLines } from './restore-flow';

export interface CarryFlow {
  yes?: boolean;
  dryRun?: boolean;
  paths?: string[];
  goesBack?: boolean;
  /** With this, the lack of a terminal is no failure: it is the command that would bring the files. */
  later?: string;
  /** Asked even if no file would change, and `onYes` runs before any does. */
  question?: string;
  onYes?: () => Promise<void>;
}

export interface CarryOutcome {
  /** `incomplete` has conflicts or missing files, and `failed` brought nothing. */
  state: 'brought' | 'incomplete' | 'here' | 'offered' | 'declined' | 'failed';
  text: string;
  brought?: Brought;
}

function nameOf({ person, target }: Brought): string {
  const saved = `"${oneLine(target.message, 60)}", saved ${formatAgo(target.createdAt)}`;
  return `${plainText(person)}'s work (${target.shortId} ${saved})`;
}

function details(brought: Brought, paint: Colours, all = false): string[] {
  const { changes, conflicts, missing, unchecked, notes, person } = brought;
  const explained = conflicts.map((one) => ({ path: one.path, reason: explainConflict(one) }));
  return [
    ...firstOf(changeLines(changes, paint), all),
    ...reasonLines(paint.red('Conflicts to resolve:'), explained, true),
    ...reasonLines(paint.red(`Not brought, so ask ${plainText(person)} for them:`), missing, all),
    ...reasonLines('Not compared, though they show no sign of a change:', unchecked, all),
    ...notes.map(plainText),
  ];
}

function previewText(brought: Brought, paint: Colours, all = false): string {
  const heading = `Bringing ${nameOf(brought)} would change ${plural(brought.changes.length, 'file')}:`;
  return [heading, ...details(brought, paint, all)].join('\n');
}

function resultText(brought: Brought, wasShown: boolean): string {
  const paint = colours();
  const { changes, conflicts, missing, complete, safetyId } = brought;
  const trouble = [
    ...(conflicts.length > 0 ? [plural(conflicts.length, 'conflict')] : []),
    ...(missing.length > 0 ? [`${plural(missing.length, 'file')} missing`] : []),
  ].join(' and ');
  const count = `${plural(changes.length, 'file')} changed`;
  let heading = `${paint.red('✖')} Only part of ${nameOf(brought)} is in place: ${count}, ${trouble}`;
  if (complete && changes.length > 0) {
    heading = `${paint.green('✔')} Brought ${nameOf(brought)}: ${count}`;
  } else if (complete)
    heading = `No files came: ${nameOf(brought)} has no change since its base that is not here already.`;
  const undo =
    safetyId &&
    `The files as they were are saved as ${shortId(safetyId)}. To go back: waypost checkpoint undo`;
  const lines = details(wasShown ? { ...brought, changes: [], notes: [] } : brought, paint);
  return [heading, ...lines, ...(undo ? [undo] : [])].join('\n');
}

export async function carryWithPreview(
  context: Context,
  checkpoint: Saved,
  flow: CarryFlow,
): Promise<CarryOutcome> {
  const { yes, paths, goesBack, later, question } = flow;
  const bring = (dryRun: boolean): Promise<Brought | undefined> =>
    withProgress(context, (onProgress) =>
      bringWork(context.workspace, checkpoint, { paths, goesBack, dryRun, onProgress }),
    );
  const savedHere: CarryOutcome = {
    state: 'here',
    text: `No files came: the work was saved in this workspace. To put the files back as they were then: waypost checkpoint restore ${shortId(checkpoint.snapshot.id)}`,
  };
  let shown: Brought | undefined;
  // A take-over must not be claimed for files that cannot come.
  if (flow.dryRun || !yes || flow.onYes) {
    const preview = await bring(true);
    if (!preview && !question) return savedHere;
    const textOf = (one?: Brought): string =>
      one ? previewText(one, colours(process.stderr), flow.dryRun) : '';
    const text = textOf(preview);
    if (flow.dryRun) return { state: 'offered', text, brought: preview };
    if (!yes && (question || preview?.changes.length)) {
      if (later && !context.canPrompt) {
        if (text) context.info(text);
        const why = 'No files came, since there is no terminal to ask in.';
        return { state: 'offered', text: `${why} To bring them: ${later}`, brought: preview };
      }
      const asked = question ?? 'Save the present files, then bring this work?';
      const again = (): Promise<Brought | undefined> => bring(true);
      const answer = await confirmPreview(context, asked, preview, { again, textOf });
      if (!answer) return { state: 'declined', text: 'No files came, and nothing was changed.' };
      shown = answer.agreed;
    }
  }
  await flow.onYes?.();
  const brought = await bring(false);
  if (!brought) return savedHere;
  const state = brought.complete ? 'brought' : 'incomplete';
  const wasShown = JSON.stringify(shown?.changes) === JSON.stringify(brought.changes);
  return { state, text: resultText(brought, wasShown), brought };
}

/** For a command that has more to print: why no files can come is then part of its result. */
export async function offerFiles(
  context: Context,
  find: () => Saved | Promise<Saved>,
  flow: CarryFlow & { later: string },
): Promise<CarryOutcome & { exitCode: number }> {
  const wasWanted = flow.yes || context.canPrompt;
  let outcome: CarryOutcome;
  try {
    outcome = await carryWithPreview(context, await find(), flow);
  } catch (error) {
    // A restore that stopped half way did change files, and says so itself.
    if (!isWaypostError(error) || (wasWanted && error.code === 'failed')) throw error;
    const next = wasWanted ? [] : `Then: ${flow.later}`;
    const text = plainText(
      ['No files came.', error.message, error.hint ?? [], next].flat().join(' '),
    );
    outcome = { state: 'failed', text };
  }
  const fellShort = outcome.state === 'failed' || outcome.state === 'incomplete';
  return { ...outcome, exitCode: wasWanted && fellShort ? 1 : 0 };
}
