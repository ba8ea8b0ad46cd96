// An ask in one line, for messages, tables and summaries.
import { decidersOf, shortcutWords } from './approval-rules';
import type { Approval } from './model';

type Ask = Omit<Approval, 'stream' | 'seq'>;

export function askHeadline({ kind, guards = [] }: Ask, agent: string): string {
  if (kind === 'guard') return `${agent} waits at the guard ${guards.join(', ')}`;
  return kind === 'question' ? `${agent} asks a question` : `${agent} waits at its prompt`;
}

export function askText({ question, call, questions }: Ask): string {
  return question ?? questions?.[0]?.question ?? call?.command ?? call?.tool ?? '';
}

export function askOutcome(ask: Ask): string {
  if (!ask.decision) return ask.status === 'open' ? 'Waiting' : 'Withdrawn';
  const yes = ask.kind === 'question' ? 'Answered' : 'Allowed';
  return `${ask.status === 'approved' ? yes : 'Refused'} by ${decidersOf(ask)}${shortcutWords(ask)}`;
}
