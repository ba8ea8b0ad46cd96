// One process's hold on a conversation. Its hooks run side by side, and take turns here.
import { randomUUID } from 'node:crypto';
import type { ClientName } from '@/lib/domain/clients';
import type { Draft, EventData, Run } from '@/lib/domain/model';
import { redact } from '@/lib/domain/redact';
import { isOpen } from '@/lib/domain/run-state';
import { cutAt } from '@/lib/domain/text';
import { turnStage } from '@/lib/domain/turns';
import type { WordChoice } from '@/lib/domain/word-choice';
import type { Workspace } from '../../store/workspace/workspace';
import { waitForLock } from '../../system/lock';
import { knownSecrets } from '../../system/secrets';
import { isBusy, readConversation, saveConversation } from '../../work/sessions/conversations';
import type { Conversation, RecentTurn } from '../../work/sessions/conversations';
import { recordWithWords, wordChoice } from '../../work/sessions/turn-words';
import { RAW_CHARS } from './tool-payload';
import { Tray } from './tray';

export type OnFault = (error: unknown, isLoss?: boolean) => undefined;

/** Redacted before it is cut, so that no half of a secret stays. */
export function kept(words: string | undefined, max: number): string | undefined {
  return words && cutAt(redact(cutAt(words, max + RAW_CHARS), knownSecrets()), max);
}

export class Sitting {
  /** Recorded together, since each transaction waits for the disk. */
  readonly drafts: Draft[] = [];
  /** The agent's folder, as its client names it. */
  cwd?: string;

  constructor(
    readonly workspace: Workspace,
    readonly conversation: Conversation,
    readonly tray: Tray,
    readonly choice: WordChoice,
    /** For a fault that should not cost the rest of the work. */
    readonly onFault: OnFault,
  ) {
    this.cwd = tray.label?.notesFrom;
  }

  get turn(): RecentTurn | undefined {
    return this.conversation.turns?.at(-1);
  }

  /** Undefined once a person has deleted it or taken it over. */
  get run(): Run | undefined {
    const run = this.workspace.journal.get('run', this.conversation.runId);
    return run?.owner === this.workspace.id ? run : undefined;
  }

  add<T extends Draft['type']>(type: T, data: EventData<T>, more?: Pick<Draft, 'id' | 'at'>): void {
    this.drafts.push({ ...more, type, stream: this.conversation.runId, data } as Draft);
  }

  /** Adds to a turn's story. What was not chosen is dropped when it is recorded. */
  tell(data: EventData<'attempt.told'>): void {
    this.add('attempt.told', data);
  }

  flush(): void {
    const drafts = this.drafts.splice(0);
    if (drafts.length > 0 && this.run) recordWithWords(this.workspace, this.choice, drafts);
  }

  private signal(): void {
    const { run, conversation } = this;
    if (!run || !isOpen(run) || !this.turn) return;
    const asks = conversation.asks?.[0]?.ask;
    const resting = conversation.isLost ? 'lost' : 'idle';
    const activity = asks ? 'needs_you' : isBusy(conversation) ? 'working' : resting;
    const said = run.signal;
    const text = this.workspace.link && asks?.text;
    const isSame = said?.activity === activity && said.asks?.tool === asks?.tool;
    if (!isSame || (said.asks?.text ?? '') !== (text ?? ''))
      this.add('run.signalled', { activity, asks });
  }

  /** Records the drafts, and keeps the conversation for the next hook. */
  save(): void {
    const { workspace, conversation, choice } = this;
    this.signal();
    try {
      this.flush();
    } finally {
      // Also after a refusal, which the next hook would otherwise meet again.
      saveConversation(workspace, conversation);
    }
    const takesNotes = conversation.working && !conversation.asks?.length;
    this.tray.setLabel({
      root: conversation.place?.root ?? workspace.root,
      runId: conversation.runId,
      notesFrom: takesNotes ? this.cwd : undefined,
      commands: choice.commands,
    });
  }
}

function matchJournal({ journal, id }: Workspace, conversation: Conversation): void {
  const last = conversation.turns?.at(-1);
  const known = last && journal.get('attempt', last.attemptId);
  // A journal that was lost or replaced has none of its turns.
  if (last && !known) forgetTurns(conversation);
  const run = journal.get('run', conversation.runId);
  if (run?.owner !== id || (run.turnCount ?? 0) <= (known?.turn ?? 0)) return;
  // A hook was killed after it had begun a turn, and before it could note that.
  const where = { stage: turnStage(run.turnCount ?? 0), status: 'running' };
  const begun = journal.latest('attempt', { stream: run.id, where });
  if (!begun) return;
  (conversation.turns ??= []).push({ attemptId: begun.id, startedAt: begun.startedAt, tokens: [] });
  conversation.working = true;
}

export async function sit<T>(
  workspace: Workspace,
  { client, id, onFault }: { client: ClientName; id: string; onFault: OnFault },
  work: (sitting: Sitting) => Promise<T>,
): Promise<T> {
  const tray = new Tray(client, id, workspace.home);
  const choice = await wordChoice(workspace);
  const lock = await waitForLock(tray.lock);
  try {
    const { root, treeId } = workspace;
    const fresh = { version: 1, client, id, runId: randomUUID(), working: false } as const;
    const conversation: Conversation = readConversation(workspace, client, id) ?? { ...fresh };
    if ((conversation.home ?? treeId) === treeId) conversation.place ??= { root, treeId };
    matchJournal(workspace, conversation);
    const sitting = new Sitting(workspace, conversation, tray, choice, onFault);
    const result = await work(sitting);
    sitting.save();
    return result;
  } finally {
    lock?.release();
  }
}

export function forgetTurns(conversation: Conversation): void {
  Object.assign(conversation, { turns: [], subagents: [], calls: [], asks: [] });
}
