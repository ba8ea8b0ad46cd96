// What the client waits for its person to answer. No client reports the answer, so it is told from
// what the agent does next.
import type { Ask } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { sha256 } from '../../store/journal/blobs';
import { childrenOf } from '../../system/process-facts';
import type { Conversation, OpenAsk } from '../../work/sessions/conversations';
import { kept, type Sitting } from './sitting';

export const OUTLIVED = 'The prompt was closed in the terminal.';

/** A client quotes a command in its own way, which leaves these as they are. */
const wordsIn = (line: string): string[] => line.match(/[\w./-]+/g) ?? [];

export function openAsk({ conversation, choice }: Sitting, asked: Ask, subagent?: string): void {
  const { process, calls = [], asks = [] } = conversation;
  const tool = asked.tool ?? calls.at(-1)?.tool;
  const isKept = asked.kind === 'question' ? choice.words : choice.commands;
  const ask = { ...asked, tool, text: isKept ? kept(asked.text, LIMITS.callChars) : undefined };
  const [word] = wordsIn(asked.text ?? '').sort((a, b) => b.length - a.length);
  const command =
    process && word && asked.kind === 'permission'
      ? { word: sha256(word), children: childrenOf(process.pid).map(({ pid }) => pid) }
      : undefined;
  conversation.asks = [
    ...asks.filter((open) => open.subagent !== subagent),
    { ask, subagent, command },
  ];
}

/** The agent has begun another call, or has ended one of `tool`. Calls beside it answer nothing. */
export function closeAsk({ conversation }: Sitting, subagent?: string, tool?: string): void {
  conversation.asks = conversation.asks?.filter(
    ({ ask, subagent: whose }) => whose !== subagent || (tool && ask.tool && ask.tool !== tool),
  );
}

/** At the end of a turn, a prompt on the web is one whose hook was killed. */
export function withdrawPrompts(sitting: Sitting): void {
  for (const approvalId of sitting.run?.openAskIds ?? []) {
    if (sitting.workspace.journal.get('approval', approvalId)?.kind === 'prompt')
      sitting.add('approval.withdrawn', { approvalId, reason: OUTLIVED });
  }
}

/** Those whose command is running, and may be for half an hour. */
export function grantedAsks({ process, asks = [] }: Conversation): OpenAsk[] {
  if (!process || !asks.some(({ command }) => command)) return [];
  const children = childrenOf(process.pid);
  return asks.filter(({ command }) =>
    children.some(
      ({ pid, args }) =>
        command &&
        !command.children.includes(pid) &&
        wordsIn(args.join(' ')).some((word) => sha256(word) === command.word),
    ),
  );
}
