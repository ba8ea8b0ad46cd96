import { join } from 'node:path';
import { programLine } from '@/lib/domain/guards/hook-line';
import { guardsInForce, knowsProjectGuards } from '../store/settings/guards';
import { ownProgram } from '../sync/background';
import { refreshGuards } from '../sync/guards';
import type { DrivenRun } from './driven-run';
import type { PromptRequest } from './providers';

/** A linked workspace's stages always get the hook, since an admin may add a guard while one runs. */
export async function guardingOf({
  workspace,
  operator,
  id,
}: DrivenRun): Promise<PromptRequest['guarding']> {
  const away = await refreshGuards(workspace);
  const warn = (message: string): void => operator.report({ type: 'warning', message });
  if (!knowsProjectGuards(workspace))
    warn(`${away} This machine has never heard the project's guards, so they do not hold yet.`);
  const { guards, problems } = await guardsInForce(workspace);
  for (const problem of problems) warn(`${problem} The last good guards hold meanwhile.`);
  if (guards.length === 0 && !workspace.link) return undefined;
  return {
    hasGuards: guards.length > 0,
    program: programLine(ownProgram()),
    sign: join(workspace.dataDir, 'guards', `stage-${id}`),
  };
}
