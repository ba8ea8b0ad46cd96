// What a person reads when a form's input does not fit its schema.
import type { z } from 'zod';

/** Where a field's name in the schema is not what a form calls it. */
const NOUNS: Record<string, string> = {
  body: 'text',
  holder: 'name',
  required: 'number of approvals',
  remindAfterMinutes: 'number of minutes',
  retentionDays: 'number of days',
  stage: 'name of the stage',
  url: 'address',
};

const UNITS: Record<string, string> = { string: ' characters', array: ' entries' };

export function plainWords(issue: z.core.$ZodIssue): string {
  const field = issue.path.findLast((part) => typeof part === 'string') ?? 'value';
  const noun = NOUNS[field] ?? field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const amount = (limit: number | bigint, origin: string): string =>
    limit.toLocaleString('en') + (UNITS[origin] ?? '');
  switch (issue.code) {
    case 'too_big':
      return `The ${noun} can be at most ${amount(issue.maximum, issue.origin)}.`;
    case 'too_small':
      if (issue.origin in UNITS && issue.minimum === 1) return `The ${noun} cannot be empty.`;
      if (!issue.inclusive) return `The ${noun} must be more than ${issue.minimum}.`;
      return `The ${noun} must be at least ${amount(issue.minimum, issue.origin)}.`;
    case 'invalid_type':
      if (issue.expected === 'int') return `The ${noun} must be a whole number.`;
      if (issue.expected === 'number') return `The ${noun} must be a number.`;
  }
  return `The ${noun} is not one that Waypost can take. Check it, or reload the page.`;
}
