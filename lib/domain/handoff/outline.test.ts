import { expect, test } from 'vitest';
import type { Handoff } from '../model';
import { standingAnswers } from './answers';
import { outlineOf } from './outline';
import { parseHandoff } from './parse';
import { renderHandoff, type HandoffContent } from './render';

const made = { by: { kind: 'agent', name: 'claude' }, at: '2026-05-14T10:00:00Z' } as const;

function outline(markdown: string) {
  const parsed = parseHandoff(markdown);
  const handoff = { ...parsed, ...made } as unknown as Handoff;
  return outlineOf(handoff, parsed.lessons.slice(0, 3));
}

function written(content: Partial<HandoffContent>): string {
  return renderHandoff({
    ...{ title: 'Limits', status: 'paused', path: 'h.md', date: '2026-05-14', author: 'claude' },
    ...{ pointers: [], decisions: [], questions: [], nextActions: [], todos: [], lessons: [] },
    ...{ gathered: [], others: [] },
    ...content,
  });
}

test('what a section says besides its list is kept beside it, and the list is not repeated', () => {
  const { beside, fields } = outline(`---
risk: high
---
# Limits
## File pointers (stale after the rebase)
Do not edit these by hand.
- \`src/limit.js:3\` — takes a token
- The rest is generated
## Open questions
**Ask legal first.**
- Q1: 429 or 503?
- [x] Is Redis there?
## Lessons
${['one', 'two', 'three', 'four'].map((word) => `[LEARN:ops] Lesson ${word}`).join('\n\n')}
## Resume prompt
Only after the freeze:

> Carry on.
`);
  expect(fields).toEqual([['risk', 'high']]);
  expect(beside).toEqual({
    pointers:
      '**File pointers (stale after the rebase)**\n\nDo not edit these by hand.\n- The rest is generated',
    questions: '**Ask legal first.**\n- [x] Is Redis there?',
    lessons: '[LEARN:ops] Lesson four',
    resume: 'Only after the freeze:',
  });
});

test('empty sections and what was not found are left out, and commits are a list', () => {
  const gathered = [
    'Plan: (none on disk)',
    'Last commits: abc1234 One; two; def5678 Three',
    'Notes: (none)',
  ];
  const lessons = [{ category: 'ops', headline: 'Drain it', why: 'Jobs were lost' }];
  const pointers = [{ path: 'a.js', line: 2, endLine: 4, remark: 'the bucket' }];
  expect(outline(written({ gathered, lessons, pointers, questions: ['Why?'] }))).toEqual({
    fields: [],
    prose:
      '### Found in the workspace\n\n- Last commits:\n  - `abc1234` One; two\n  - `def5678` Three',
    beside: { pointers: '', questions: '', lessons: '', resume: '' },
  });
});

test("a question keeps its lines, unless one would change the file's outline", () => {
  const questions = ['Which one?\n- pkg/__init__.py\n## or this', 'Is it\n```\nfenced?', 'Last?'];
  expect(parseHandoff(written({ questions })).questions).toEqual([
    questions[0],
    'Is it ``` fenced?',
    'Last?',
  ]);
});

test("an answer replaces its author's own, and nobody else's", () => {
  const answer = (text: string, by: object, userId?: string) => ({
    ...made,
    question: 0,
    answer: text,
    by: { ...made.by, ...by },
    userId,
  });
  const answers = [
    answer('first', { name: 'Ada' }, 'ada'),
    answer('namesake', { name: 'Ada' }, 'another-ada'),
    answer("Bob's agent", { account: 'Bob' }),
    answer("Eve's agent", { account: 'Eve' }),
    answer('posing as Ada', { name: 'Ada', account: 'Eve' }),
    answer('second', { name: 'Ada' }, 'ada'),
  ];
  const [given, none] = standingAnswers({ questions: ['Why?', 'How?'], answers });
  expect(given).toEqual(answers.slice(1));
  expect(none).toEqual([]);
});
