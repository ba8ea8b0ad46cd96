import type { Run } from './model';
import { WaypostError } from './errors';

/** The eight characters that lists show. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

export function meansLatest(reference: string): boolean {
  return /^(last|latest)$/i.test(reference);
}

/** Picks the one match of a reference, or refuses and lists the candidates. */
export function onlyMatch<T extends { id: string }>(
  matches: readonly T[],
  search: { reference: string; noun: string; listCommand: string; describe: (match: T) => string },
): T {
  const { reference, noun, listCommand, describe } = search;
  const [first, second] = matches;
  if (!first) {
    const message = meansLatest(reference)
      ? `There is no ${noun} yet.`
      : `No ${noun} matches "${reference}".`;
    throw new WaypostError('not_found', message, `See what there is: ${listCommand}`);
  }
  if (!second) return first;
  const candidates = matches.slice(0, 10).map((m) => `  ${m.id.slice(0, 12)}  ${describe(m)}`);
  throw new WaypostError(
    'ambiguous',
    `Ambiguous ${noun} reference "${reference}". It matches:\n${candidates.join('\n')}`,
    'Give more characters of the id.',
  );
}

/** The stage of a run's plan that a person means, by its name or its number from 1. */
export function stageTyped({ plan }: Pick<Run, 'plan'>, typed: string): string | undefined {
  const names = plan?.stages.map(({ name }) => name) ?? [];
  return (
    names.find((each) => each === typed) ??
    names.find((each) => each.toLowerCase() === typed.toLowerCase()) ??
    names[Number(typed) - 1]
  );
}
