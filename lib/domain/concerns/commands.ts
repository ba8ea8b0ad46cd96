// What a pipeline could still make a machine run.
import { loopsOf } from '../going-back';
import type { Approval, Plan, PlannedStage, Provider, Stage } from '../model';

export interface PlannedCommand {
  stage: string;
  role: 'run' | 'provider' | 'fallback' | 'prompt' | 'instructions' | 'gate';
  text: string;
}

function describeProvider(provider: Provider): string {
  if (typeof provider === 'string') return provider;
  if ('command' in provider) return provider.command;
  return [provider.name, provider.model, ...(provider.args ?? [])].filter(Boolean).join(' ');
}

function commandsOf(plan: Plan, planned: PlannedStage): PlannedCommand[] {
  const provider = planned.run ? undefined : (planned.provider ?? plan.provider);
  const fallbacks = provider ? (plan.fallback ?? []) : [];
  const parts: [PlannedCommand['role'], string | undefined][] = [
    ['run', planned.run],
    ['provider', provider && describeProvider(provider)],
    ...fallbacks.map((each): ['fallback', string] => ['fallback', describeProvider(each)]),
    ['instructions', provider && plan.instructions],
    ['prompt', planned.prompt],
    ['gate', planned.gate],
  ];
  return parts.flatMap(([role, text]) => (text ? [{ stage: planned.name, role, text }] : []));
}

/** A stage that waits may be sent back, so it is ahead too. */
function firstAhead(plan: Plan, next: number): number {
  return plan.stages[next - 1]?.approval ? next - 1 : next;
}

/** Everything from the stage at `next` to the end. */
export function commandsAhead(plan: Plan, next: number): PlannedCommand[] {
  return plan.stages.slice(firstAhead(plan, next)).flatMap((planned) => commandsOf(plan, planned));
}

/** The rest, to any of which a reviewer or a failure may send the work back. */
export function commandsBehind(plan: Plan, next: number): PlannedCommand[] {
  return plan.stages
    .slice(0, firstAhead(plan, next))
    .flatMap((planned) => commandsOf(plan, planned));
}

function upToPause(stages: PlannedStage[]): PlannedStage[] {
  const pause = stages.findIndex(({ approval }) => approval);
  return pause === -1 ? stages : stages.slice(0, pause + 1);
}

export interface Released {
  commands: PlannedCommand[];
  /** The stage after which the run asks again. Without it, the run goes on to its end. */
  until?: string;
}

/** What a yes lets run. Pauses of `--interactive` do not bound it, since a resume can drop them. */
export function releasedBy(approval: Approval, plan: Plan, stages: readonly Stage[]): Released {
  const done = new Set(stages.flatMap(({ name, status }) => (status === 'completed' ? name : [])));
  const ahead = plan.stages
    .slice(plan.stages.findIndex(({ name }) => name === approval.stage) + 1)
    .filter(({ name }) => !done.has(name));
  const released = new Set(upToPause(ahead));
  // A failure of one of these runs earlier stages again, with nobody asked first.
  for (const planned of released) {
    const back = plan.stages.findIndex(({ name }) => name === planned.backTo);
    if (back < 0 || loopsOf(planned) === 0) continue;
    const again = plan.stages.slice(back, plan.stages.indexOf(planned));
    for (const each of upToPause(again)) released.add(each);
  }
  const commands = [...released].flatMap((planned) => commandsOf(plan, planned));
  return { commands, until: ahead.find((planned) => planned.approval)?.name };
}
