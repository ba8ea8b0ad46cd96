// What a run's records say of one file, on either side.
import { personOf } from '../identity';
import type { Attempt, Checkpoint, Run } from '../model';
import type { AttemptStory, Passage, RunStory, Writing } from '../model/blame';
import { ownChangesOf } from '../own-changes';
import { oneLine } from '../text';
import { coveredSaves, isConversation } from '../turns';
import { passagesOf } from './passages';

const PROMPT_CHARS = 500;

/** A file's text at a checkpoint: empty if there was none, and nothing if it cannot be read. */
export type ReadText = (checkpoint: Checkpoint, path: string) => Promise<string | undefined>;

/** Outside its attempts, a pipeline or a conversation saves only what people did. */
function isOwn(run: Run, saved: Checkpoint, all: readonly Checkpoint[]): boolean {
  const { kind, attemptId } = saved;
  if (kind === 'start') return false;
  if (run.kind === 'session') return !isConversation(run) || kind === 'turn' || !!attemptId;
  // An attempt is saved a second time when someone changes its files after their approval.
  const closing = all.find((each) => each.kind === 'stage' && each.attemptId === attemptId);
  return !!attemptId && (!closing || saved.seq <= closing.seq);
}

function arrivedWith({ git }: Checkpoint): string[] | undefined {
  if (!git?.own) return undefined;
  const { commit, base, merging, made = [] } = git;
  const ids = [commit, base, merging].flatMap((id) => (id && !made.includes(id) ? id : []));
  return [...new Set(ids)];
}

/** A first snapshot counts from no other of the run's, so it may hold anyone's work, and is left out. */
export async function writingsOf(
  run: Run,
  checkpoints: readonly Checkpoint[],
  paths: ReadonlySet<string>,
  read: ReadText,
  compare: (before: string, after: string) => Passage[] | Promise<Passage[]> = passagesOf,
): Promise<Writing[]> {
  const byId = new Map(checkpoints.map((checkpoint) => [checkpoint.id, checkpoint]));
  const covered = coveredSaves(checkpoints);
  const writings: Writing[] = [];
  for (const saved of run.review ? [] : checkpoints) {
    const previous = byId.get(saved.previousId ?? '');
    if (!previous || covered.has(saved) || saved.git?.entered) continue;
    for (const { path, oldPath } of ownChangesOf(saved)?.changes ?? []) {
      if (!paths.has(path)) continue;
      const [before, after] = await Promise.all([
        read(previous, oldPath ?? path),
        read(saved, path),
      ]);
      writings.push({
        checkpointId: saved.id,
        attemptId: saved.attemptId,
        isOwn: isOwn(run, saved, checkpoints),
        from: previous.at,
        to: saved.at,
        branch: saved.git?.branch,
        oldPath,
        arrived: arrivedWith(saved),
        passages:
          before === undefined || after === undefined ? undefined : await compare(before, after),
      });
    }
  }
  return writings;
}

function attemptStory({ plan }: Run, attempt: Attempt): AttemptStory {
  const { id, stage, turn, agent, tokens, usage } = attempt;
  // A stage's whole input begins with the task and earlier outputs, and a command is no prompt.
  const input = plan ? plan.stages.find(({ name }) => name === stage)?.prompt : attempt.input;
  const model = tokens?.find((each) => each.model && !each.subagent)?.model ?? usage?.model;
  return { id, stage, turn, agent, model, prompt: input && oneLine(input, PROMPT_CHARS) };
}

export function storyOf(
  { run, checkpoints }: { run: Run; checkpoints: readonly Checkpoint[] },
  writings: Writing[],
  attempts: readonly Attempt[],
): RunStory {
  const commits = [
    ...(run.commits ?? []).map(({ id }) => id),
    ...(run.replacedCommits ?? []),
    ...checkpoints.flatMap(({ git }) => git?.made ?? []),
  ];
  return {
    id: run.id,
    title: oneLine(run.title, 200),
    agent: run.agent,
    person: personOf(run),
    owner: run.owner,
    commits: [...new Set(commits)],
    writings,
    attempts: attempts.map((attempt) => attemptStory(run, attempt)),
    approved: [],
  };
}

export const attemptIdsOf = (writings: readonly Writing[]): string[] => [
  ...new Set(writings.flatMap(({ attemptId }) => attemptId ?? [])),
];
