// What a stage is told of the failure that sent the work back to it.
import type { Attempt, Stage } from '@/lib/domain/model';
import { plainText } from '@/lib/domain/text';
import type { Workspace } from '../store/workspace/workspace';
import { abridge, AbridgedText } from './abridge';

const OUTPUT_CHARS = 24_000;

export interface Setback {
  attempt: Attempt;
  /** Both of its streams, since test runners report on either. */
  output: string;
}

function outputOf({ journal }: Workspace, { id: attemptId, stream, output }: Attempt): string {
  const gate = journal.latest('gate', { stream, where: { attemptId } });
  if (gate?.result === 'fail' && gate.evidence) return gate.evidence.log;
  const log = new AbridgedText(2 * OUTPUT_CHARS);
  for (const { text } of journal.list('log', { stream, where: { attemptId } })) log.add(text);
  // After a take-over, the log is on another machine.
  return log.toString() || (output ?? '');
}

export function setbackOf(workspace: Workspace, { reworkFor }: Stage): Setback | undefined {
  const attempt = workspace.journal.get('attempt', reworkFor?.attemptId ?? '');
  if (!attempt) return undefined;
  return { attempt, output: abridge(plainText(outputOf(workspace, attempt)), OUTPUT_CHARS).trim() };
}

/** `WAYPOST_FEEDBACK` after a failure: what a person said of it, its error, and its output. */
export function feedbackOfFailure(workspace: Workspace, stage: Stage, setback?: Setback): string {
  const comment = workspace.journal.get('comment', stage.reworkFor?.commentId ?? '');
  const error =
    setback && `Stage "${setback.attempt.stage}" failed. ${setback.attempt.error ?? ''}`;
  return [comment?.body, error?.trim(), setback?.output].filter(Boolean).join('\n');
}
