// A laptop that saved for a long time with no server in reach.
import { openWorkspace, type Workspace } from '@/lib/local/store/workspace/workspace';
import { saveManualCheckpoint } from '@/lib/local/work/checkpoints/manual';
import type { Sandbox } from './sandbox';

export function linkQuietly(box: Sandbox, to: { url: string; slug: string; token: string }) {
  Object.assign(box.env, {
    WAYPOST_URL: to.url,
    WAYPOST_PROJECT: to.slug,
    WAYPOST_TOKEN: to.token,
    WAYPOST_SHARE_FILES: '1',
    WAYPOST_BACKGROUND_SYNC: '0',
  });
  return openWorkspace({ dir: box.root, env: box.env });
}

/** Each changes one small file. Returns the last checkpoint. */
export async function saveMany(box: Sandbox, workspace: Workspace, count: number, word = 'edit') {
  for (let index = 0; index < count; index += 1) {
    box.write({ [`src/part${index % 20}.txt`]: `${word} ${index}\n` });
    await saveManualCheckpoint(workspace, `${word} ${index}`);
  }
  const { stream } = workspace.journal.latest('checkpoint')!;
  return workspace.journal.latest('checkpoint', { stream })!;
}

export function askApproval(workspace: Workspace, { id, stream }: { id: string; stream: string }) {
  const data = { kind: 'request', checkpointId: id } as const;
  workspace.record([{ type: 'approval.requested', stream, data }]);
}
