// A laptop comes back online with a queue of small checkpoints, and an approval that opened last.
import { randomUUID } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createProject } from '@/lib/server/features/accounts/projects';
import { createToken } from '@/lib/server/features/accounts/tokens';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { db } from '@/lib/server/store/db';
import { askApproval, linkQuietly, saveMany } from '../test/support/backlog';
import { createInstallation } from '../test/support/installation';
import { Sandbox } from '../test/support/sandbox';
import { QUICK, ratioRow, sideBySide, type Row } from './support/measure';

const [SMALL, LARGE] = QUICK ? [20, 200] : [100, 1000];

export default async function backlog(): Promise<Row[]> {
  const installation = await createInstallation();
  const { url } = (await installation.serve()).server;

  async function laptop(count: number) {
    const box = new Sandbox();
    const workspace = linkQuietly(box, { url, slug: 'none', token: 'none' });
    const last = await saveMany(box, workspace, count);
    askApproval(workspace, last);
    workspace.close();
    const kept = join(box.base, 'queued');
    cpSync(box.home, kept, { recursive: true });

    const state = { place: 0, sync };
    /** Each round sends the same queue to a new project. */
    async function sync(): Promise<number> {
      rmSync(box.home, { recursive: true });
      cpSync(kept, box.home, { recursive: true });
      const { id: projectId, slug } = await createProject(
        { slug: `p-${randomUUID().slice(0, 8)}` },
        OPERATOR,
      );
      const { token } = await createToken(projectId, { name: 'laptop' }, OPERATOR);
      const start = performance.now();
      await box.ok(['sync'], { env: { WAYPOST_PROJECT: slug, WAYPOST_TOKEN: token } });
      const time = performance.now() - start;
      const where = { projectId, type: 'checkpoint.shared' };
      const shared = await db().event.findMany({ where, orderBy: { seq: 'asc' } });
      if (shared.length !== count) throw new Error(`${shared.length} of ${count} arrived.`);
      state.place = shared.findIndex(({ data }) => data.includes(last.id)) + 1;
      return time;
    }
    return state;
  }

  try {
    const [small, large] = [await laptop(SMALL), await laptop(LARGE)];
    const times = await sideBySide(large.sync, small.sync, QUICK ? 1 : 3);
    const queued = `${LARGE.toLocaleString('en')} queued checkpoints`;
    return [
      ratioRow(`Uploading ${queued}`, times, `${SMALL} of them`, 12),
      {
        work: `An open approval's diff, behind ${queued}`,
        measured: `complete with upload ${large.place}`,
        result: large.place <= 2 ? 'first' : 'not first',
        target: 'first',
        met: large.place <= 2,
      },
    ];
  } finally {
    await installation.remove();
  }
}
