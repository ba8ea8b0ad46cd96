import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onNetworkDisk } from '@/lib/local/agents/doctor/machine';
import type { Workspace } from '@/lib/local/store/workspace/workspace';

/** Once for each home folder. `doctor` goes on saying it. */
export function untoldNetworkDisk(workspace: Workspace): string | undefined {
  const [finding] = onNetworkDisk(workspace);
  if (!finding) return undefined;
  try {
    writeFileSync(join(workspace.home, 'told-network-disk'), '', { flag: 'wx' });
  } catch {
    return undefined;
  }
  return `${finding.message} ${finding.hint}`;
}
