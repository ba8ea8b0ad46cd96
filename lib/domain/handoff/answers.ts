import type { Handoff } from '../model';
import { inOrder } from '../order';

export type Answer = Handoff['answers'][number];

type Asked = Pick<Handoff, 'questions' | 'answers'>;

/** Two members may have one name, and so may two people's agents. */
function haveOneAuthor(a: Answer, b: Answer): boolean {
  if (a.userId && b.userId) return a.userId === b.userId;
  return a.by.name === b.by.name && (a.by.account ?? a.by.name) === (b.by.account ?? b.by.name);
}

/** For each question, the answers that stand, oldest first. An answer replaces only its author's own. */
export function standingAnswers({ questions, answers }: Asked): Answer[][] {
  const ordered = inOrder([...answers.entries()], ([seq, { at, userId }]) => ({
    stream: '',
    seq,
    at,
    mayBeLate: !userId,
  }));
  const standing = questions.map((): Answer[] => []);
  for (const [, answer] of ordered) {
    const given = standing[answer.question];
    if (given)
      standing[answer.question] = [...given.filter((one) => !haveOneAuthor(one, answer)), answer];
  }
  return standing;
}

export function countUnanswered(handoff: Asked): number {
  return standingAnswers(handoff).filter((given) => given.length === 0).length;
}

/** What to paste into the next session: the author's own prompt, or one that leads to the brief. */
export function resumePromptOf({ id, resumePrompt }: Pick<Handoff, 'id' | 'resumePrompt'>): string {
  const brief = `waypost brief ${id.slice(0, 8)}`;
  return resumePrompt
    ? `${resumePrompt}\n\nFor the reviewers' answers and the latest notes, run \`${brief}\`.`
    : `Resume from a handoff: run \`${brief}\`, then continue with its first next action.`;
}
