// What a year of conversations leaves on a laptop, written in bulk: the journal's rows, words, the
// hooks' own files, and the snapshots' packs and refs.
import { randomBytes, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Draft, SnapshotRef } from '@/lib/domain/model';
import { THIN_AFTER_MS, thinningEvents } from '@/lib/domain/thinning';
import { turnStage } from '@/lib/domain/turns';
import { Tray } from '@/lib/local/agents/hooks/tray';
import { writeTree, type TreeEntry } from '@/lib/local/snapshots/git/tree';
import { formatCommit } from '@/lib/local/snapshots/repository/commit';
import { writeStore } from '@/lib/local/snapshots/repository/open';
import { refOf } from '@/lib/local/snapshots/repository/refs';
import type { Store } from '@/lib/local/snapshots/repository/store';
import { openWorkspace, type Workspace } from '@/lib/local/store/workspace/workspace';
import { KEEP_MS, saveConversation } from '@/lib/local/work/sessions/conversations';
import { startSession } from '@/lib/local/work/sessions/start';
import { localWords } from '@/lib/local/work/sessions/turn-words';
import { nameOf, type Tree } from './tree';

const YEAR_MS = 365 * 86_400_000;
const TURNS_PER_PACK = 100;
const TURNS_PER_WRITE = 1000;
const TOKENS = { input: 100, cacheRead: 20_000, cacheWrite: 900, cacheWriteLong: 0, output: 1000 };
const ANSWER = 'I changed the cart, and its tests pass. '.repeat(12);

/** The conversation that the benchmark's hooks go on with. */
export const LATEST = 'latest';

class History {
  private readonly files: TreeEntry[] = [];
  private drafts: Draft[] = [];
  private thinned: string[] = [];

  store!: Store;

  constructor(private readonly workspace: Workspace) {}

  private add(stream: string, time: number, type: Draft['type'], data: object): string {
    const id = randomUUID();
    this.drafts.push({ id, at: new Date(time).toISOString(), stream, type, data } as Draft);
    return id;
  }

  /** One that thinning would have taken by now has its record alone. */
  private snapshot(runId: string, n: number, time: number, kind: 'start' | 'fine' | 'turn') {
    const { objects, gitdir, place } = this.store;
    const changes = [{ path: nameOf(n % 200), status: 'modified' as const }];
    const counts = { filesChanged: 1, linesAdded: 12, linesRemoved: 3, changes };
    if (kind === 'fine' && Date.now() - time > THIN_AFTER_MS) {
      const id = randomBytes(20).toString('hex');
      return { id, tree: id, ...counts };
    }
    const blob = objects.write('blob', Buffer.from(`// ${time}\n`));
    this.files[n % 20] = { name: `file${n % 20}.ts`, kind: 'file', id: blob };
    const tree = writeTree(objects, [
      { name: 'src', kind: 'folder', id: writeTree(objects, this.files) },
    ]);
    const createdAt = new Date(time).toISOString();
    const about = { kind, message: 'A turn', createdAt, author: 'claude', runId, skipped: [] };
    const id = objects.write('commit', formatCommit({ ...about, tree }));
    const ref = join(gitdir, refOf({ treeId: place.treeId, stamp: time, kind, id }));
    if (n === 0) fs.mkdirSync(dirname(ref), { recursive: true });
    fs.writeFileSync(ref, `${id}\n`);
    return { id, tree, ...counts } satisfies SnapshotRef;
  }

  open(conversation: string, n: number, time: number): string {
    const at = new Date(time).toISOString();
    const details = { agent: 'claude', client: 'claude', title: `Work ${n}` } as const;
    const { id } = startSession(this.workspace, { ...details, conversation, at });
    const snapshot = this.snapshot(id, n, time - 1, 'start');
    this.add(id, time, 'checkpoint.saved', { kind: 'start', message: 'Before', snapshot });
    return id;
  }

  turn(runId: string, turn: number, n: number, time: number): void {
    const add = this.add.bind(this, runId, time);
    const attemptId = add('attempt.started', { stage: turnStage(turn), turn, agent: 'claude' });
    add('run.signalled', { activity: 'working' });
    const call = { status: 'ok', at: new Date(time).toISOString(), paths: [nameOf(n % 200)] };
    const calls = ['read', 'read', 'search', 'edit', 'shell'].map((kind, index) => ({
      ...call,
      id: `toolu_${n}_${index}`,
      tool: kind,
      kind,
    }));
    add('attempt.told', { attemptId, calls });
    const saved = { kind: 'turn', message: 'Changed 1 file', attemptId };
    const fine = this.snapshot(runId, n, time, 'fine');
    const fineId = add('checkpoint.saved', { ...saved, fine: true, snapshot: fine });
    if (fine.id === fine.tree) this.thinned.push(fineId);
    add('checkpoint.saved', { ...saved, snapshot: this.snapshot(runId, n, time + 1, 'turn') });
    add('attempt.metered', { attemptId, tokens: [{ model: 'claude-sonnet-4-5', ...TOKENS }] });
    add('attempt.finished', { attemptId, status: 'completed' });
    add('run.signalled', { activity: 'idle' });
    const words = { attemptId, prompt: `Please fix the cart, part ${n}.`, answer: ANSWER };
    localWords(this.workspace).add(runId, attemptId, words);
    if (n % TURNS_PER_PACK < TURNS_PER_PACK - 1) return;
    // Stands for the edits of real files, which fill a pack in about this many turns.
    this.store.objects.write('blob', randomBytes(2 * 1024 * 1024));
    this.store.objects.writer.flush();
  }

  record(runId: string): void {
    const { workspace, drafts, thinned } = this;
    workspace.record([...drafts, ...(thinned.length > 0 ? thinningEvents(runId, thinned) : [])]);
    for (const id of thinned) workspace.journal.uploads.finish(id);
    [this.drafts, this.thinned] = [[], []];
  }

  /** A third are never ended, as when a terminal is closed. The hooks' own files last a month. */
  close(id: string, runId: string, index: number, time: number): void {
    if (id !== LATEST && index % 3 > 0)
      this.add(runId, time, 'run.finished', { status: 'completed' });
    this.record(runId);
    if (Date.now() - time > KEEP_MS) return;
    const { workspace } = this;
    saveConversation(workspace, { version: 1, client: 'claude', id, runId, working: false });
    new Tray('claude', id, workspace.home).setLabel({
      root: workspace.root,
      runId,
      commands: false,
    });
    const folder = join(workspace.dataDir, 'conversations', workspace.treeId);
    for (const name of fs.readdirSync(folder)) {
      const file = join(folder, name);
      if (fs.statSync(file).mtimeMs > Date.now() - 1000)
        fs.utimesSync(file, time / 1000, time / 1000);
    }
  }
}

export async function seedHistory(tree: Tree, conversations: number, turns: number): Promise<void> {
  const workspace = openWorkspace({ dir: tree.root, env: tree.env, by: 'claude' });
  const total = conversations * turns;
  const end = Date.now() - 60_000;
  const timeOf = (n: number) => Math.round(end - (YEAR_MS * (total - 1 - n)) / total);
  const history = new History(workspace);
  let [id, runId] = ['', ''];
  const addTurn = (n: number): void => {
    const [index, turn] = [Math.floor(n / turns), (n % turns) + 1];
    if (turn === 1) {
      id = index === conversations - 1 ? LATEST : randomUUID();
      runId = history.open(id, n, timeOf(n));
    }
    history.turn(runId, turn, n, timeOf(n));
    if (turn === turns) history.close(id, runId, index, timeOf(n));
    else if (turn % 200 === 0) history.record(runId);
  };
  // Each opening of the store does its usual upkeep.
  for (let from = 0; from < total; from += TURNS_PER_WRITE) {
    await writeStore(workspace, async (store) => {
      history.store = store;
      workspace.journal.transaction(() => {
        for (let n = from; n < Math.min(total, from + TURNS_PER_WRITE); n++) addTurn(n);
      });
    });
  }
  // The day's thinning has been done.
  fs.writeFileSync(join(workspace.dataDir, 'thinned-on'), new Date().toISOString().slice(0, 10));
  workspace.close();
}
