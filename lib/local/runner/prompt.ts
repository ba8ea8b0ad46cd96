import type { Approval, Artifact, Attempt, Comment, LedgerReader, Run } from '@/lib/domain/model';
import { nameOf } from '@/lib/domain/identity';
import { placeAt, type Place } from '@/lib/domain/pauses';
import {
  belongsTo,
  isFeedbackFor,
  listRemarks,
  placeOfComment,
  type Remark,
} from '@/lib/domain/remarks';
import { plainText } from '@/lib/domain/text';
import { abridge } from './abridge';
import type { Setback } from './rework';

/** Shared by all earlier stages, so that a long pipeline still fits a model's context. */
const EARLIER_OUTPUT_CHARS = 120_000;
const FAILURE_CHARS = 8000;

/** `WAYPOST_FEEDBACK`: the comment on the decision, then each remark with its path and line. */
export function feedbackOf(approval: Approval, comments: readonly Comment[]): string {
  const remarks = comments
    .filter((comment) => belongsTo(comment, approval) && !comment.deletedAt)
    .map((comment) => [placeOfComment(comment), comment.body].filter(Boolean).join(': '));
  return [approval.decision?.comment, ...remarks].filter(Boolean).join('\n');
}

export interface PromptParts extends Place {
  run: Run;
  artifactsFolder: string;
  /** Names of the artifacts that the run has so far. */
  artifacts: readonly string[];
  /** Those whose present version a reviewer wrote. */
  edited: readonly Artifact[];
  remarks: readonly Remark[];
  /** The failed attempt that this one retries, and the output of its gate if that failed. */
  failed?: { attempt: Attempt; gateLog?: string };
  /** The failure, mostly a later stage's, that sent the work back here. */
  setback?: Setback;
}

function earlierOutputs(ledger: LedgerReader, { run, stage }: PromptParts): string[] {
  const finished = Array.from({ length: stage.index }, (_, index) => placeAt(ledger, run, index))
    .map((place) => place?.stage)
    .flatMap((earlier) => {
      const output = ledger.get('attempt', earlier?.lastAttemptId ?? '')?.output?.trim();
      return earlier && output ? [{ name: earlier.name, output }] : [];
    });
  const share = Math.floor(EARLIER_OUTPUT_CHARS / Math.max(1, finished.length));
  return finished.map(({ name, output }) => `## ${name}\n\n${abridge(plainText(output), share)}`);
}

function aboutSetback({ plan }: Run, { attempt, output }: Setback): (string | undefined)[] {
  const { run: command } = plan?.stages.find(({ name }) => name === attempt.stage) ?? {};
  return [
    'Your earlier work is in the files. Mend the cause of this failure, and that stage will run again.',
    command && `It ran: ${abridge(command.trim(), FAILURE_CHARS)}`,
    attempt.error,
    output,
  ];
}

const FOLLOW_UP =
  'Go on with the same task and the same stage. The files may have changed since your last answer, so read each one again before you edit it.';

export function buildPrompt(ledger: LedgerReader, parts: PromptParts, isFollowUp = false): string {
  const { run, planned, stage, artifactsFolder, artifacts, remarks, failed, setback } = parts;
  const section = (title: string, ...bodies: (string | undefined | false)[]): string => {
    const body = bodies.filter(Boolean).join('\n\n').trim();
    return body && `# ${title}\n\n${body}`;
  };
  const failureOutput = failed?.gateLog ?? failed?.attempt.output;
  const feedback = remarks.filter((remark) => isFeedbackFor(stage, remark));
  const others = remarks.filter((remark) => !feedback.includes(remark));
  const withEditor = (path: string): string => {
    const { by } = parts.edited.find((each) => each.path === path) ?? {};
    return by ? `${path} (${nameOf(by)} edited it, so it stands over any output above)` : path;
  };
  const setting = [
    run.plan?.instructions?.trim(),
    section('Task', run.title),
    section('Output of the earlier stages', ...earlierOutputs(ledger, parts)),
    section(
      `This stage: ${stage.name} (${stage.index + 1} of ${run.stageCount})`,
      planned.prompt?.trim(),
      planned.gate && `When you are done, this command must pass: ${planned.gate}`,
    ),
    section(
      'Artifacts',
      `Files in ${artifactsFolder} are kept with the run for people to read.`,
      artifacts
        .slice(0, 100)
        .map((path) => `- ${withEditor(path)}`)
        .join('\n'),
    ),
  ];
  const sections = [
    ...(isFollowUp ? [FOLLOW_UP] : setting),
    section('What people have said about this run', listRemarks(others)),
    section('A reviewer sent your last result back', listRemarks(feedback)),
    setback &&
      section(
        `The work came back to you, because stage "${setback.attempt.stage}" failed`,
        ...aboutSetback(run, setback),
      ),
    section(
      'Your last try failed',
      failed?.attempt.error,
      failureOutput && abridge(plainText(failureOutput), FAILURE_CHARS),
    ),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

/** Only what is new to an agent that goes on in its session. */
export function buildFollowUp(ledger: LedgerReader, parts: PromptParts): string {
  const remarks = parts.remarks.filter(({ heardAt }) => !heardAt);
  // The try that failed was told why the work had come back.
  const setback = parts.failed ? undefined : parts.setback;
  return buildPrompt(ledger, { ...parts, remarks, setback }, true);
}
