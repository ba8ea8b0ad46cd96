// Where a pipeline stands with the pauses that its plan asks for. The runner and the server both ask.
import { letsRunGoOn } from './approval-rules';
import { isSentBack } from './going-back';
import type { Approval, LedgerReader, PlannedStage, Run, Stage } from './model';
import { getIn, stageId } from './model/ledger';

/** A stage's plan and its record. */
export interface Place {
  planned: PlannedStage;
  stage: Stage;
}

/** A stage that needs a person's yes, with its latest approval. */
export interface Pause extends Place {
  approval?: Approval;
  isApproved: boolean;
}

export function hasPauses({ plan }: Pick<Run, 'plan'>): boolean {
  return plan?.stages.some(({ approval }) => approval) ?? false;
}

export function placeAt(ledger: LedgerReader, run: Run, index: number): Place | undefined {
  const planned = run.plan?.stages[index];
  const stage = planned && ledger.get('stage', stageId(run.id, planned.name));
  return planned && stage && { planned, stage };
}

/** Other tools keep no answers. Only the next stage's attempt, after this one's last, shows one. */
function wasFollowed(ledger: LedgerReader, run: Run, stage: Stage): boolean {
  const [own, next] = [stage, placeAt(ledger, run, stage.index + 1)?.stage].map((each) =>
    getIn(ledger, run.id, 'attempt', each?.lastAttemptId),
  );
  return !!next && next.seq >= (own?.seq ?? 0);
}

/** The pauses of the stages before this index, in order. */
export function pausesBefore(ledger: LedgerReader, run: Run, end: number): Pause[] {
  return (run.plan?.stages.slice(0, end) ?? []).flatMap((planned, index) => {
    const place = planned.approval && placeAt(ledger, run, index);
    if (!place || (place.stage.status === 'skipped' && run.source)) return [];
    const approval = getIn(ledger, run.id, 'approval', place.stage.approvalId);
    if (run.source && !approval && wasFollowed(ledger, run, place.stage)) return [];
    return { ...place, approval, isApproved: !!approval && letsRunGoOn(run, approval) };
  });
}

/** The stages that a later one has followed, though they have no approval that counts. */
export function passedWithoutApproval(ledger: LedgerReader, run: Run): string[] {
  return pausesBefore(ledger, run, Infinity).flatMap(({ stage, isApproved, approval }) => {
    const next = placeAt(ledger, run, stage.index + 1)?.stage;
    const wentOn = next ? next.status !== 'pending' : run.status === 'completed';
    return wentOn && !isApproved && !approval ? [stage.name] : [];
  });
}

/** An agent that was sent back may start on any files: they are shown again before anything follows. */
export function isReworkedByAgent({ planned, stage }: Place): boolean {
  return planned.run === undefined && !!planned.approval && isSentBack(stage);
}
