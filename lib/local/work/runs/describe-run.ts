import type {
  Approval,
  Artifact,
  Attempt,
  Budget,
  Checkpoint,
  Comment,
  Gate,
  Round,
  Run,
  Stage,
} from '@/lib/domain/model';
import { summarizeNote } from '@/lib/domain/note';
import { oldestFirst } from '@/lib/domain/order';
import { redactDeep } from '@/lib/domain/redact';
import { placeOfComment } from '@/lib/domain/remarks';
import { isDone } from '@/lib/domain/run-state';
import { isTurn } from '@/lib/domain/turns';
import type { Journal } from '../../store/journal/journal';
import { pageUrl } from '../../store/workspace/link';
import type { Workspace } from '../../store/workspace/workspace';
import { knownSecrets } from '../../system/secrets';
import { stepsOf } from '../sessions/progress';
import { withLocalWords } from '../sessions/turn-words';

const SUMMARY_KEYS = [
  'id',
  'agent',
  'status',
  'pauseReason',
  'kind',
  'title',
  'name',
  'taskId',
  'person',
  'machine',
  'branch',
  'stagesDone',
  'stageCount',
  'turnCount',
  'startedAt',
  'updatedAt',
  'endedAt',
  'empty',
] as const;

/** What `runs list --json` promises of each run. */
export type RunSummary = Pick<Run, (typeof SUMMARY_KEYS)[number]>;

export type AttemptDetail = Omit<Attempt, 'stream' | 'seq'> & {
  gates: Omit<Gate, 'stream' | 'seq'>[];
};

/** What `runs show --json` promises. */
export interface RunDetail
  extends
    RunSummary,
    Pick<
      Run,
      'commit' | 'mode' | 'usage' | 'unknownCosts' | 'error' | 'source' | 'retry' | 'stalled'
    > {
  url?: string;
  budget?: Budget;
  commits: NonNullable<Run['commits']>;
  replacedCommits: string[];
  pullRequests: NonNullable<Run['pullRequests']>;
  stages: (Pick<Stage, 'name' | 'status'> & { attempts: AttemptDetail[] })[];
  /** Each time that a pipeline's work went back. */
  rounds?: Omit<Round, 'stream' | 'seq'>[];
  checkpoints: Omit<Checkpoint, 'stream' | 'seq'>[];
  /** Its pauses and its asks, which `kind` tells apart. */
  approvals: Omit<Approval, 'stream' | 'seq'>[];
  /** What was sent to its agent. */
  messages: Omit<Comment, 'stream' | 'seq'>[];
  /** Notes and comments, in the order of the run's page. `on` is a comment's line. */
  notes: (Pick<Comment, 'id' | 'by' | 'at'> & { text: string; on?: string })[];
  artifacts: Omit<Artifact, 'stream' | 'seq'>[];
}

/** A conversation's turns are counted apart from its stages. */
export function summarizeRun({ journal }: Workspace, run: Run): RunSummary {
  const summary = Object.fromEntries(SUMMARY_KEYS.map((key) => [key, run[key]])) as RunSummary;
  if (!run.turnCount) return summary;
  const steps = run.stageCount > run.turnCount ? stepsOf(journal, run.id) : [];
  return { ...summary, stageCount: steps.length, stagesDone: steps.filter(isDone).length };
}

export function runPageUrl({ link }: Workspace, runId: string): string | undefined {
  return link && pageUrl(link, `runs/${runId}`);
}

function notesOf(journal: Journal, stream: string): RunDetail['notes'] {
  const checkpoints = journal.list('checkpoint', { stream, where: { kind: 'note' } });
  const comments = journal.list('comment', { stream, where: { toAgent: null } });
  return oldestFirst([...checkpoints, ...comments]).map((record) => {
    const { id, by, at } = record;
    if ('body' in record) return { id, by, at, text: record.body, on: placeOfComment(record) };
    // The copy of a task's note has only the start of it as its message.
    const text = record.note && record.commentId ? summarizeNote(record.note) : record.message;
    return { id, by, at, text };
  });
}

/** Redacted: the journal keeps a stage's output exact, for the prompts of later stages. */
export function describeRun(workspace: Workspace, run: Run): RunDetail {
  const { journal } = workspace;
  const query = { stream: run.id };
  const bare = <R extends { stream: string; seq: number }>(
    records: R[],
  ): Omit<R, 'stream' | 'seq'>[] => records.map(({ stream: _stream, seq: _seq, ...rest }) => rest);
  const gates = bare(journal.list('gate', query));
  const steps = journal.list('attempt', query).filter((one) => !isTurn(one));
  const attempts = bare(steps.map((one) => (one.calls ? withLocalWords(workspace, one) : one))).map(
    (attempt) => ({
      ...attempt,
      gates: gates.filter(({ attemptId }) => attemptId === attempt.id),
    }),
  );
  const stages = stepsOf(journal, run.id).map(({ name, status }) => ({
    name,
    status,
    attempts: attempts.filter(({ stage }) => stage === name),
  }));
  const { commit, mode, usage, unknownCosts, error, source } = run;
  const detail: RunDetail = {
    ...summarizeRun(workspace, run),
    commit,
    commits: run.commits ?? [],
    replacedCommits: run.replacedCommits ?? [],
    pullRequests: run.pullRequests ?? [],
    mode,
    usage,
    unknownCosts,
    error,
    retry: run.retry,
    stalled: run.stalled,
    source,
    budget: run.plan?.budget,
    url: runPageUrl(workspace, run.id),
    stages,
    rounds: run.rounds && bare(run.rounds),
    checkpoints: bare(journal.list('checkpoint', query)),
    approvals: bare(journal.list('approval', query)),
    messages: bare(journal.list('comment', { ...query, where: { toAgent: true } })),
    notes: notesOf(journal, run.id),
    artifacts: bare(journal.list('artifact', query)),
  };
  return redactDeep(detail, knownSecrets());
}
