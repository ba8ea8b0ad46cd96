import type { Approval, Attempt, Checkpoint, LedgerReader, Run } from './model';
import { getIn, stageId } from './model/ledger';
import { firstUnfinished } from './next-action';
import { isReworkedByAgent, pausesBefore, placeAt } from './pauses';

/**
 * What a workspace saw its own attempts do, by which its runner tells their changes from anyone
 * else's. It is never sent or pulled: whatever holds the run's token can tell the server anything.
 */
export interface Trail {
  /** The branch on which the run left off. */
  branch?: string;
  /** An attempt that was begun here, and that has not run to its end. */
  begun?: string;
  /** The files that each attempt left, the seal of what ignore rules hid, and the approval that it ran on. */
  left: {
    approvalId: string;
    stage: number;
    tree: string;
    seal?: string;
    /** The files of that approval, which tie it to an earlier one once the work goes back. */
    base?: string;
  }[];
}

const KEPT_TREES = 200;

/** The approval that an attempt at this stage builds on, if what it leaves may count as approved. */
export function approvalBehind(
  ledger: LedgerReader,
  run: Run,
  stage: number,
): Approval | undefined {
  const place = placeAt(ledger, run, stage);
  return place && !isReworkedByAgent(place)
    ? pausesBefore(ledger, run, stage).at(-1)?.approval
    : undefined;
}

export function withLeft(trail: Trail, left: Trail['left'][number]): Trail {
  return { ...trail, left: [...trail.left, left].slice(-KEPT_TREES) };
}

export function ended(trail: Trail, status: Attempt['status']): Trail {
  return status === 'interrupted' ? trail : { ...trail, begun: undefined };
}

/** What the stages from this one on wrote belongs to tries that are being given up. */
export function rewound(trail: Trail, from: number): Trail {
  return { ...trail, begun: undefined, left: trail.left.filter(({ stage }) => stage < from) };
}

/**
 * The part of the trail that the next stage may start on. Commands that follow a pause with no agent
 * between are there to get what people approved, also when work comes back to them from a later agent.
 */
export function trailForNext(
  ledger: LedgerReader,
  run: Run,
  trail: Trail,
  { stage: name }: Approval,
): Trail {
  const stages = run.plan?.stages ?? [];
  const pause = stages.findIndex((planned) => planned.name === name);
  const agent = stages.findIndex((planned, index) => index > pause && planned.run === undefined);
  if (agent <= firstUnfinished(ledger, run)) return trail;
  return { ...trail, left: trail.left.filter(({ stage }) => stage < agent) };
}

/** The files from which attempts after this approval start. An edit is no work of the run's own. */
export function baseOf(
  ledger: LedgerReader,
  { stream, checkpointId, edits }: Approval,
): string | undefined {
  return edits ? undefined : getIn(ledger, stream, 'checkpoint', checkpointId)?.snapshot?.tree;
}

/**
 * What attempts made of an approval's files, also past a later pause that they reached unchanged. The
 * chain begins with an attempt that ran on this very yes: earlier work counts only if it was shown.
 */
export function leftAfter({ left }: Trail, approval: Approval): Trail['left'] {
  const trees = new Set<string>();
  return left.filter(({ approvalId, base, tree }) => {
    const descends = approvalId === approval.id || (!!base && trees.has(base));
    if (descends) trees.add(tree);
    return descends;
  });
}

/** Whether these are the approved files, or what the run's attempts have since made of them. */
export function isCovered(
  trail: Trail,
  approval: Approval,
  approved: Checkpoint,
  tree: string,
): boolean {
  // What was approved is then the edited file, which the checkpoint does not hold.
  const isEdited = approval.edits?.some(({ inWorkspace }) => inWorkspace);
  return (
    (tree === approved.snapshot?.tree && !isEdited) ||
    leftAfter(trail, approval).some((each) => each.tree === tree)
  );
}

/** After a take-over, the earlier runner's reports are all there is. Attempts come oldest first. */
export function reportedTrail(ledger: LedgerReader, run: Run, attempts: readonly Attempt[]): Trail {
  const left = attempts.flatMap(({ seq, tree, stage: name }) => {
    const stage = ledger.get('stage', stageId(run.id, name));
    const approval = stage && pausesBefore(ledger, run, stage.index).at(-1)?.approval;
    const stands = tree && approval && seq > approval.seq;
    return stands
      ? [{ approvalId: approval.id, stage: stage.index, tree, base: baseOf(ledger, approval) }]
      : [];
  });
  const last = attempts.at(-1);
  const begun = last?.status === 'running' || last?.status === 'interrupted' ? last.id : undefined;
  return { branch: run.branch, begun, left: left.slice(-KEPT_TREES) };
}
