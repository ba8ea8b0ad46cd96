// Reading a step or an artifact a piece at a time, so that neither floods an agent's context.
import { createReadStream, statSync } from 'node:fs';
import { relative } from 'node:path';
import { WaypostError } from '@/lib/domain/errors';
import { stageId } from '@/lib/domain/model/ledger';
import { cutAt } from '@/lib/domain/text';
import type { Workspace } from '../../store/workspace/workspace';
import { artifactContentPath } from '../../sync/downloads';
import { encodingOf } from '../../system/text';
import { locateExisting } from './artifact-files';
import { artifactsOfStep, logOfStep, summarizeStep, type StepSummary } from './progress';
import { fetchSession, sessionLabel } from './session';
import { stageName, type StepAddress } from './steps';
import { updateView } from './view';

export const ARTIFACT_CHARS = 4096;
export const STEP_CHARS = 8000;
/** Enough of what follows a cut to tell whether it falls inside an emoji or before an accent. */
const LOOKAHEAD = 64;

export interface Range {
  maxChars?: number;
  offset?: number;
}

export interface Excerpt {
  text: string;
  truncated: boolean;
  /** The `offset` to read on from. */
  nextOffset?: number;
}

/** `rest` is the text from `offset` on, or at least its start. */
function excerpt(rest: string, offset: number, maxChars: number): Excerpt {
  if (rest.length <= maxChars) return { text: rest, truncated: false };
  const segments = new Intl.Segmenter().segment(rest.slice(0, maxChars + LOOKAHEAD));
  const boundary = segments.containing(maxChars)?.index;
  const text = boundary ? rest.slice(0, boundary) : cutAt(rest, Math.max(2, maxChars));
  return { text, truncated: true, nextOffset: offset + text.length };
}

/** Undefined for a file that is not text. Holds no more of the file than it returns. */
async function readFrom(file: string, offset: number, chars: number): Promise<string | undefined> {
  let decoder: TextDecoder | undefined;
  let [text, toSkip] = ['', offset];
  const take = (decoded: string): void => {
    text += decoded.slice(toSkip);
    toSkip = Math.max(0, toSkip - decoded.length);
  };
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    const isFirst = !decoder;
    decoder ??= new TextDecoder(encodingOf(chunk));
    const decoded = decoder.decode(chunk, { stream: true });
    if (isFirst && decoded.includes('\0')) return undefined;
    take(decoded);
    if (text.length > chars) return text;
  }
  take(decoder?.decode() ?? '');
  return text;
}

export async function readArtifact(
  workspace: Workspace,
  session: string,
  typedPath: string,
  { maxChars = ARTIFACT_CHARS, offset = 0 }: Range = {},
): Promise<Excerpt & { path: string; bytes: number }> {
  const run = await fetchSession(workspace, session);
  const place = locateExisting(workspace.root, await updateView(workspace, run), typedPath);
  const { path } = place;
  const saved = workspace.journal.latest('artifact', { stream: run.id, where: { path } });
  const isWritten = statSync(place.file, { throwIfNoEntry: false })?.isFile();
  const file = isWritten ? place.file : saved && (await artifactContentPath(workspace, saved));
  if (!file) {
    const hint = `See what there is: waypost artifact ls ${sessionLabel(run)}`;
    throw new WaypostError('not_found', `${sessionLabel(run)} has no artifact ${path}.`, hint);
  }
  const rest = await readFrom(file, offset, maxChars + LOOKAHEAD);
  if (rest === undefined) {
    const where = isWritten ? relative(workspace.root, file) : file;
    throw new WaypostError('invalid', `${path} is not text.`, `Open the file itself: ${where}`);
  }
  return { path, bytes: statSync(file).size, ...excerpt(rest, offset, maxChars) };
}

export interface StepView extends StepSummary, Partial<Excerpt> {
  session: string;
  artifacts: string[];
  inputChars: number;
  outputChars: number;
  logLines: number;
}

/** A step's facts. With `full`, also a piece of its input, output and log, as one text. */
export async function viewStep(
  workspace: Workspace,
  address: StepAddress,
  { full = false, maxChars = STEP_CHARS, offset = 0 }: Range & { full?: boolean } = {},
): Promise<StepView> {
  const { journal } = workspace;
  const run = await fetchSession(workspace, address.session);
  const session = sessionLabel(run);
  const stage = journal.get('stage', stageId(run.id, stageName(address)));
  if (!stage) {
    const hint = `See its steps: waypost metrics ${session}`;
    throw new WaypostError('not_found', `${session} has no step ${stageName(address)}.`, hint);
  }
  await updateView(workspace, run, { verify: true });
  const attempts = journal.list('attempt', { stream: run.id, where: { stage: stage.name } });
  const attempt = attempts.at(-1);
  const view: StepView = {
    session,
    ...summarizeStep({ stage, attempt }),
    artifacts: artifactsOfStep(journal, stage),
    inputChars: attempt?.input?.length ?? 0,
    outputChars: attempt?.output?.length ?? 0,
    logLines: attempts.reduce((sum, { logLines }) => sum + logLines, 0),
  };
  if (!full) return view;
  const parts = { Input: attempt?.input, Output: attempt?.output, Log: logOfStep(journal, stage) };
  const text = Object.entries(parts)
    .flatMap(([heading, body]) => (body ? `## ${heading}\n${body.trimEnd()}\n` : []))
    .join('\n');
  return { ...view, ...excerpt(text.slice(offset), offset, maxChars) };
}
