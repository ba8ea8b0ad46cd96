// Developers' machines: real journals, and the product's own sync and decision code.
import { randomUUID } from 'node:crypto';
import { openWorkspace, type Workspace } from '@/lib/local/store/workspace/workspace';
import { submitDecision } from '@/lib/local/sync/decisions';
import { clientOf, exchange } from '@/lib/local/sync/refresh';
import { sendUploads } from '@/lib/local/sync/uploads';
import type { Random } from '../support/random';
import { Sandbox } from '../support/sandbox';

export const CHOICES = ['approve', 'approve', 'request_changes', 'abort'] as const;

/** What people were told had happened, to hold the server to afterwards. */
export class Promises {
  /** Each machine's events, in the order in which it saved them. */
  readonly saved = new Map<Machine, string[]>();
  decisions: { approvalId: string; choice: string; comment: string; isOnWeb?: true }[] = [];
  readonly unexpected: string[] = [];
  wasRestored = false;
  /** What the reviewer said that a restore may take. Journals keep it. */
  readonly lostOnWeb = new Set<string>();
}

export class Machine {
  readonly workspace: Workspace;
  clockOffsetMs = 0;
  /** How often it found its disk full. */
  refusedWrites = 0;
  readonly saved: string[] = [];

  constructor(
    readonly name: string,
    link: { url: string; project: string; token: string },
    private readonly random: Random,
    private readonly promises: Promises,
  ) {
    const { root, env } = new Sandbox();
    const linked = {
      WAYPOST_URL: link.url,
      WAYPOST_PROJECT: link.project,
      WAYPOST_TOKEN: link.token,
    };
    this.workspace = openWorkspace({ dir: root, by: name, env: { ...env, ...linked } });
    promises.saved.set(this, this.saved);
  }

  /** SQLite then answers as it does on a full disk. */
  setDiskFull(isFull: boolean) {
    const { db } = (this.workspace.journal as any).tables;
    db.pragma(`max_page_count = ${isFull ? 1 : 2 ** 30}`);
  }

  /** One piece of work, then a few tries at the server. */
  async work() {
    const acts = [
      this.pausedRun,
      this.pausedRun,
      this.comment,
      this.comment,
      this.claim,
      this.answer,
      this.answer,
    ];
    await this.attempt(this.random.pick(acts));
    for (let tries = 0; tries < 4 && !(await this.attempt(this.sync));) tries += 1;
  }

  private async attempt(act: () => unknown) {
    try {
      await act.call(this);
      return true;
    } catch (error: any) {
      if (error.code === 'SQLITE_FULL') this.refusedWrites += 1;
      else if (!/^(unreachable|rate_limited)$/.test(error.code))
        this.promises.unexpected.push(error.stack);
      return false;
    }
  }

  async sync() {
    const client = clientOf(this.workspace);
    const patience = { timeoutMs: 3000 };
    const result = { pushed: 0, pulled: 0, uploaded: 0 };
    await exchange(this.workspace, client, result, patience);
    await sendUploads(this.workspace, client);
    return result;
  }

  addTask() {
    this.save([
      { type: 'task.created', stream: randomUUID(), data: { title: `Task of ${this.name}` } },
    ]);
  }

  private save(drafts: any[]) {
    const at = new Date(Date.now() + this.clockOffsetMs).toISOString();
    this.saved.push(
      ...this.workspace.record(drafts.map((draft) => ({ ...draft, at }))).map(({ id }) => id),
    );
  }

  private pausedRun() {
    const [stream, attemptId, checkpointId] = [randomUUID(), randomUUID(), randomUUID()];
    const plan = { hash: '', stages: [{ name: 'build' }, { name: 'ship' }] };
    const kind = this.random.pick(['stage', 'interactive']);
    const content = this.workspace.blobs.put(`report of ${stream}`);
    const drafts = [
      {
        type: 'run.started',
        data: {
          kind: 'pipeline',
          agent: this.name,
          title: 'Build',
          plan,
          ...this.workspace.runContext(),
        },
      },
      { id: attemptId, type: 'attempt.started', data: { stage: 'build' } },
      {
        type: 'log.appended',
        data: { attemptId, text: 'compiling\n'.repeat(1 + this.random.below(200)) },
      },
      { type: 'artifact.saved', data: { attemptId, path: 'report.md', ...content } },
      { type: 'attempt.finished', data: { attemptId, status: 'completed' } },
      {
        id: checkpointId,
        type: 'checkpoint.saved',
        data: { kind: 'stage', message: 'build', attemptId },
      },
      { type: 'approval.requested', data: { kind, checkpointId, stage: 'build' } },
    ];
    this.save(drafts.map((draft) => ({ ...draft, stream, epoch: 1 })));
  }

  private comment() {
    const task = this.random.pick(this.workspace.journal.list('task'));
    const note = { done: randomUUID(), open: '', next: 'go on' };
    if (task)
      this.save([
        {
          type: 'comment.added',
          stream: task.id,
          data: { subject: 'task', body: note.done, note },
        },
      ]);
  }

  private async claim() {
    const task = this.random.pick(this.workspace.journal.list('task'));
    if (!task) return;
    const type = task.claim?.holder === this.name ? 'task.release' : 'task.claim';
    await submitDecision(this.workspace, {
      type,
      taskId: task.id,
      holder: this.name,
      owner: this.workspace.id,
    });
  }

  /** Everyone goes for the oldest open approvals, so that answers collide. */
  private async answer() {
    const approval = this.random.pick(
      this.workspace.journal.list('approval', { where: { status: 'open' }, limit: 3 }),
    );
    if (!approval) return;
    const decision = {
      approvalId: approval.id,
      choice: this.random.pick(CHOICES),
      comment: randomUUID(),
    };
    const outcome = await submitDecision(this.workspace, {
      type: 'approval.decide',
      ...decision,
      bypass: true,
    });
    if (outcome.ok && outcome.confirmed) this.promises.decisions.push(decision);
  }
}
