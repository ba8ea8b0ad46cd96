import { redactionHidesCommand } from '@/lib/domain/guards/hidden-commands';
import type { Workspace } from '../../store/workspace/workspace';
import { knownSecrets, secretsToKeepBack } from '../../system/secrets';

/** Whether whoever reads this line, less its secrets, would miss something that it runs. */
export async function hidesCommand(workspace: Workspace, line?: string): Promise<boolean> {
  if (!line) return false;
  const { known } = await secretsToKeepBack(workspace.secrets);
  return redactionHidesCommand(line, [...known, ...knownSecrets()]);
}
