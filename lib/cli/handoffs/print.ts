import { formatAgo } from '@/lib/domain/format';
import { countUnanswered, resumePromptOf, standingAnswers } from '@/lib/domain/handoff/answers';
import { describeVerdict, type PointerState } from '@/lib/domain/handoff/check-pointer';
import { formatPointer } from '@/lib/domain/handoff/pointers';
import { nameOf } from '@/lib/domain/identity';
import { lessonPage } from '@/lib/domain/inbox';
import type { Comment, Handoff, Lesson } from '@/lib/domain/model';
import { oldestFirst } from '@/lib/domain/order';
import { shortId } from '@/lib/domain/references';
import { oneLine, plainText } from '@/lib/domain/text';
import { pageUrl } from '@/lib/local/store/workspace/link';
import type { CheckedPointer } from '@/lib/local/work/handoffs/check';
import type { SavedHandoff } from '@/lib/local/work/handoffs/record';
import type { Proposals } from '@/lib/local/work/lessons/propose';
import { quoted } from '../sessions/describe-task';
import { colours, table, type Context } from '../terminal';

/** The record for `--json`, with people by name. */
export function handoffJson({ stream: _, seq: _seq, by, at, ...handoff }: Handoff): object {
  return { ...handoff, by: by.name, account: by.account, createdAt: at };
}

export function howToAccept(context: Context, lesson: Lesson): string {
  const { link } = context.workspace;
  return link && lesson.authority === 'server'
    ? pageUrl(link, lessonPage(lesson.id))
    : `waypost lesson accept ${shortId(lesson.id)}`;
}

export function describeProposals(context: Context, { proposed, skipped }: Proposals): string[] {
  return [
    ...proposed.flatMap((lesson) => [
      oneLine(
        `Proposed [LEARN:${lesson.category}]${lesson.personal ? ' (personal)' : ''} ${lesson.headline}`,
        160,
      ),
      `  A person accepts it: ${howToAccept(context, lesson)}`,
    ]),
    ...skipped.map(
      ({ headline, reason }) => `Not proposed, since ${reason}: ${oneLine(headline, 80)}`,
    ),
  ];
}

export function printSaved(
  context: Context,
  verb: string,
  saved: SavedHandoff,
  plan?: string,
): void {
  const { handoff, proposed, skipped, warnings } = saved;
  const { link } = context.workspace;
  for (const warning of warnings) context.warn(warning);
  const facts = [
    ['Branch', handoff.branch ?? '(none)'],
    ['Status', handoff.status],
    ...(plan ? [['Plan', plan]] : []),
    ['Pointers', handoff.pointers.length],
    ['Open questions', countUnanswered(handoff)],
    ['Resume with', `waypost brief ${shortId(handoff.id)}`],
  ];
  const lines = [
    `${colours().green('✔')} ${verb} ${shortId(handoff.id)}: ${oneLine(handoff.path ?? handoff.title)}`,
    quoted(table(facts)),
    ...(link ? [`Review it: ${pageUrl(link, `handoffs/${handoff.id}`)}`] : []),
    ...describeProposals(context, saved),
  ];
  context.result(
    { ...handoffJson(handoff), lessons: proposed, skippedLessons: skipped, warnings },
    lines.join('\n'),
  );
}

export function describeHandoff(handoff: Handoff, comments: Comment[]): string {
  const { bold, dim } = colours();
  const said = (by: string, at: string, what: string, text: string): string =>
    `${bold(oneLine(`${by} ${what}`, 160))} ${dim(formatAgo(at))}${text && `\n${quoted(text)}`}`;
  const { pickedUp, questions } = handoff;
  const review = [
    ...standingAnswers(handoff)
      .flat()
      .map(({ by, at, question, answer }) =>
        said(nameOf(by), at, `answered Q${question + 1}: ${questions[question]}`, answer),
      ),
    ...oldestFirst(comments).map(({ by, at, body }) => said(nameOf(by), at, 'commented', body)),
    ...(pickedUp ? [said(nameOf(pickedUp.by), pickedUp.at, 'picked it up', '')] : []),
  ];
  return [plainText(handoff.markdown).trimEnd(), review.join('\n')].filter(Boolean).join('\n\n');
}

export function describePickedUp(handoff: Handoff): string {
  return `Picked up ${shortId(handoff.id)}. Give the next agent this:\n${quoted(resumePromptOf(handoff))}`;
}

export function describePointers(pointers: CheckedPointer[]): string {
  if (pointers.length === 0) return 'This handoff has no file pointers.';
  const { green, yellow, red, dim } = colours();
  const tones: Record<PointerState, (text: string) => string> = {
    unchanged: green,
    moved: yellow,
    changed: yellow,
    gone: red,
    unknown: dim,
  };
  return table(
    pointers.map((pointer) => [
      { text: pointer.state, colour: tones[pointer.state] },
      formatPointer(pointer),
      describeVerdict(pointer),
    ]),
  );
}
