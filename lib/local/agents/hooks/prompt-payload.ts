// Claude Code's prompt as a person on the web reads it, and their answer as Claude Code takes it.
import { decidersOf } from '@/lib/domain/approval-rules';
import type { Approval } from '@/lib/domain/model';
import { LIMITS } from '@/lib/domain/model/limits';
import { redact } from '@/lib/domain/redact';
import { knownSecrets } from '../../system/secrets';
import type { Asked } from '../../work/sessions/asks';
import { fieldsOf, list, text, type Fields } from './fields';
import type { ToolUse } from './tool-payload';

export type Decision =
  { behavior: 'allow'; updatedInput?: Fields } | { behavior: 'deny'; message: string };

type Question = NonNullable<Asked['questions']>[number];

/** Of a shell tool's input, what changes nothing about what the command may do. */
const HARMLESS = ['command', 'description', 'timeout', 'run_in_background'];

const questionsIn = (input: Fields): Fields[] => list(input.questions).map(fieldsOf);
const masked = (words: string): string => redact(words, knownSecrets());

function questionOf({ question, options, multiSelect }: Fields): Question {
  const offered = list(options)
    .map(fieldsOf)
    .filter(({ label }) => text(label));
  const meanings = offered.flatMap(({ label, description }) =>
    text(description) ? `${text(label)}: ${text(description)}` : [],
  );
  return {
    question: masked([text(question), ...meanings].join('\n')),
    choices: offered.map(({ label }) => masked(String(label))),
    ...(multiSelect === true && { multiple: true }),
  };
}

function wordsOf({ tool, kind }: ToolUse, input: Fields): { command?: string; input?: string } {
  const json = masked(JSON.stringify(input, undefined, 2));
  const [plan, command] = [text(input.plan), text(input.command)];
  if (tool === 'ExitPlanMode' && plan) return { input: masked(plan) };
  if (kind !== 'shell' || !command) return { input: json };
  const saysMore = Object.keys(input).some((key) => !HARMLESS.includes(key));
  return { command: masked(command), input: saysMore ? json : undefined };
}

/** Nothing for a prompt that cannot be shown whole, which then stays in the terminal. */
export function promptToAsk(
  use: ToolUse,
  input: Fields | undefined,
  place: { folder: string; branch?: string; paths?: string[] },
): Asked | undefined {
  if (!input) return { kind: 'prompt', call: { tool: use.tool, ...place } };
  if (JSON.stringify(input, undefined, 2).length > LIMITS.textChars / 2) return undefined;
  if (use.tool !== 'AskUserQuestion')
    return { kind: 'prompt', call: { tool: use.tool, ...wordsOf(use, input), ...place } };
  const questions = questionsIn(input).map(questionOf);
  const lists = [questions, ...questions.map(({ choices }) => choices)];
  const fits = questions.length > 0 && lists.every(({ length }) => length <= LIMITS.choices);
  return fits ? { kind: 'prompt', questions } : undefined;
}

/** Nothing unless a person has answered. Only the browser's yes is one. */
export function decisionOf(ask: Approval, use: ToolUse, input: Fields): Decision | undefined {
  if (!ask.decision) return undefined;
  const { choice, via, comment, answers = [] } = ask.decision;
  const said = (did: string): string =>
    `${decidersOf(ask)} ${did}${comment ? `: ${comment}` : '.'}`;
  if (choice !== 'approve')
    return { behavior: 'deny', message: said(ask.questions ? 'declined to answer' : 'said no') };
  if (via !== 'web') return undefined;
  // A tool that is itself a question takes no plain yes: its input is what carries the answer.
  if (!ask.questions) return { behavior: 'allow', updatedInput: use.ask && input };
  const given = questionsIn(input).map(({ question }, at) => [question, answers[at]]);
  return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(given) } };
}
