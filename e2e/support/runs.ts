// Runs for stories that are about the pages, pushed as events rather than made by a runner.
import { randomUUID } from 'node:crypto';
import { mock } from 'node:test';
import AxeBuilder from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';
import type { Choice } from '@/lib/domain/model';
import type { Draft, EventData, EventType } from '@/lib/domain/model/events';
import { personAccess } from '@/lib/server/features/accounts/access';
import type { User } from '@/lib/server/features/accounts/users';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { putBlob } from '@/lib/server/store/blobs';
import { db } from '@/lib/server/store/db';
import { runStarted } from '../../test/support/events';
import type { Teammate } from '../../test/support/team';
import { expectAccessible, screenshots } from './pages';
import { SharedFiles, type Files } from './shared-files';

const STAGES = [{ name: 'plan' }, { name: 'implement', approval: true }, { name: 'test' }];

const NOTHING_HIDDEN: Partial<EventData<'checkpoint.saved'>> = {
  footing: { git: 'commit' },
  surroundings: { rules: [], rulesCount: 0, hidden: [], hiddenCount: 0 },
};

/** Writes a run's events on a clock of its own, then pushes them together. */
export class RunScript {
  readonly id = randomUUID();
  readonly url: string;
  private drafts: Draft[] = [];
  private readonly stages = structuredClone(STAGES);
  private clock: number;
  private snapshots = 0;
  private readonly shared?: SharedFiles;
  private approvalId = '';
  /** The newest. */
  checkpointId = '';

  constructor(
    private readonly project: Teammate,
    { minutesAgo = 10, files, ...start }: StartOptions = {},
  ) {
    this.url = `${project.url}/runs/${this.id}`;
    this.shared = files && new SharedFiles(files);
    this.clock = Date.now() - minutesAgo * 60_000;
    const plan = start.kind === 'session' ? undefined : { hash: 'f00dfeed', stages: this.stages };
    this.add('run.started', runStarted({ plan, branch: 'main', ...start }).data);
    this.checkpoint({ kind: 'start', message: 'Before the run' });
  }

  /** Returns the event's id, which is that of the record it makes. */
  add<T extends EventType>(type: T, data: EventData<T>, afterSeconds = 0): string {
    this.clock += afterSeconds * 1000;
    const id = randomUUID();
    this.drafts.push({
      id,
      type,
      stream: this.id,
      data,
      at: new Date(this.clock).toISOString(),
    } as Draft);
    return id;
  }

  /** The tree of the newest snapshot. */
  get tree() {
    return String(this.snapshots).padStart(40, '0');
  }

  checkpoint(
    data: Omit<EventData<'checkpoint.saved'>, 'snapshot'>,
    paths: string[] = [],
    files?: Files,
  ) {
    if (files || !this.shared) this.snapshots += 1;
    const changes = paths.map((path) => ({ path, status: 'modified' as const }));
    const snapshot = { id: this.tree, tree: this.tree, filesChanged: paths.length, changes };
    if (files) Object.assign(snapshot, this.shared?.write(files));
    const checkpointId = this.add('checkpoint.saved', {
      ...data,
      ...(this.shared && NOTHING_HIDDEN),
      snapshot,
    });
    if (this.shared)
      this.add('checkpoint.shared', { checkpointId, listing: this.shared.listing() });
    this.checkpointId = checkpointId;
    return checkpointId;
  }

  /** A whole attempt with its log and checkpoint. */
  stage(
    stage: string,
    { seconds = 30, log = `${stage} is done\n`, paths = [], files, ...end }: StageOptions = {},
  ) {
    const attemptId = this.add('attempt.started', { stage, input: `The prompt of ${stage}` });
    this.log(attemptId, log);
    this.add('attempt.finished', { attemptId, status: 'completed', exitCode: 0, ...end }, seconds);
    const checkpointId = this.checkpoint(
      { kind: 'stage', message: `After ${stage}`, attemptId },
      paths,
      files,
    );
    return { attemptId, checkpointId };
  }

  log(attemptId: string, text: string) {
    for (let at = 0; at < text.length; at += 60_000) {
      this.add('log.appended', { attemptId, text: text.slice(at, at + 60_000) });
    }
  }

  async artifact(path: string, content: string | Buffer, attemptId?: string) {
    const { hash: blob, bytes } = await putBlob(this.project.id, Buffer.from(content));
    return this.add('artifact.saved', { path, blob, bytes, attemptId });
  }

  /** Plans, implements, and asks for an approval. */
  pause(changed: string[] | Files = ['src/limit.ts']) {
    this.stage('plan', { seconds: 20 });
    return this.review(Array.isArray(changed) ? { paths: changed } : { files: changed });
  }

  /** Implements, and asks for an approval. */
  review(options: StageOptions) {
    const { attemptId, checkpointId } = this.stage('implement', { seconds: 60, ...options });
    const evidence = { command: 'npm run lint', exitCode: 0, durationMs: 1200, log: 'No problems' };
    this.add('gate.recorded', {
      name: 'lint',
      result: 'pass',
      attemptId,
      evidence,
      tree: this.tree,
    });
    this.approvalId = this.add('approval.requested', {
      kind: 'stage',
      stage: 'implement',
      checkpointId,
    });
    return this;
  }

  wait(seconds: number) {
    this.clock += seconds * 1000;
    return this;
  }

  /** Answers the newest pause as a person in a browser would, at the time on the run's clock. */
  async decide(user: User, choice: Choice, comment?: string) {
    await this.push();
    const access = await personAccess(user, this.project.slug);
    const command = {
      type: 'approval.decide',
      approvalId: this.approvalId,
      choice,
      comment,
    } as const;
    mock.timers.enable({ apis: ['Date'], now: this.clock });
    const verdict = await runDecision(access!, command).finally(() => mock.timers.reset());
    expect(verdict).toMatchObject({ ok: true });
    return this;
  }

  finish(status: 'completed' | 'failed' = 'completed') {
    const error = status === 'failed' ? 'plan exited with code 1' : undefined;
    this.stage('plan', { status, exitCode: error ? 1 : 0, error });
    // The server lets no run past a pause that nobody answered, so this one is planned without.
    if (!error) for (const stage of this.stages) delete stage.approval;
    if (!error) for (const stage of ['implement', 'test']) this.stage(stage);
    this.add('run.finished', { status, error });
    return this;
  }

  async push() {
    await this.shared?.upload(this.project.id);
    while (this.drafts.length > 0) await this.project.push(...this.drafts.splice(0, 60));
    return this;
  }

  /** As if its runner had last been heard from an hour ago. */
  async fallSilent() {
    const data = { lastSeenAt: new Date(Date.now() - 3_600_000) };
    await db().run.updateMany({ where: { projectId: this.project.id, id: this.id }, data });
    return this;
  }
}

type StartOptions = Partial<EventData<'run.started'>> & {
  minutesAgo?: number;
  /** What it begins on. With these, its snapshots have contents and diffs. */
  files?: Files;
};

type StageOptions = Partial<EventData<'attempt.finished'>> & {
  seconds?: number;
  log?: string;
  paths?: string[];
  files?: Files;
};

/** Only colours differ between the themes, so the dark one is checked for contrast alone. */
export async function expectAccessibleInBothThemes(page: Page, name: string) {
  await screenshots(page, name);
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: 'dark' });
  const colours = ['color-contrast', 'link-in-text-block'];
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .withRules(colours)
    .analyze();
  expect(
    violations.flatMap(({ nodes }) => nodes.map((node) => node.failureSummary + node.html)),
  ).toEqual([]);
  await page.emulateMedia({ colorScheme: 'light' });
}
