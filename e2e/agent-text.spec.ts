// What agents and people write is shown whole, as typed, and in one order wherever it appears.
import { randomUUID } from 'node:crypto';
import type { Page } from '@playwright/test';
import { db } from '@/lib/server/store/db';
import { ConversationScript } from '../test/support/conversation';
import { expect, expectAccessible, screenshots, test } from './support/fixtures';
import { RunScript } from './support/runs';

const AGENT = { env: { WAYPOST_AGENT: 'developer' } };

const line = (label: string) => `${label}: pkg/__init__.py, src/*.ts and lib/*.ts`;
const lines = (label: string) => `${line(label)}\nthen ~/a and ~/b\nand a third line`;

/** As a reader sees it, with the line breaks that are drawn. */
const shownText = (page: Page) => page.getByRole('main').innerText();

async function expectShown(page: Page, url: string, texts: string[]) {
  await page.goto(url);
  for (const text of texts) await expect.poll(() => shownText(page), url).toContain(text);
}

/** The words of `expected` in the order in which `text` has them. */
const orderIn = (text: string, expected: string[]) =>
  text.match(new RegExp(expected.join('|'), 'g'));

test('every page shows what was written whole and as typed', async ({ page, project, sandbox }) => {
  await db().project.update({ where: { id: project.id }, data: { sharePrompts: true } });
  const wide = `| ${Array(9).fill('Configuration').join(' | ')} |`;
  const task = await sandbox.json([
    'task',
    'add',
    line('Title'),
    '--body',
    `**Bold** ${lines('Description')}`,
  ]);
  await sandbox.ok(['note', '--task', task.id, '--next', lines('Note')], AGENT);
  sandbox.write({
    'limit.js': 'export const limit = 10;\n',
    'handoff.md': `---\nrisk: high\nplan: (none)\n---\n# Rate limits
## Where I am\n${lines('State')}\n\n${wide}\n${wide.replace(/\w+/g, '-')}\n| a || b |||||||| last cell |
## Recent decisions\n(none)
## File pointers\nDo not edit these by hand.\n- \`limit.js:1\` — ${line('Remark')}
## Open questions\nAsk legal first.\n- ${lines('Question').replaceAll('\n', '  \n    ')}
## Lessons\n${['One', 'Two', 'Three', 'Four'].map((n) => `[LEARN:ops] ${line(n)}`).join('\n\n')}\n`,
  });
  const handoff = await sandbox.json(['handoff', 'push', 'handoff.md', '--task', task.id], AGENT);
  await sandbox.ok(['sync']);
  await project.push(
    { type: 'comment.added', stream: task.id, data: { subject: 'task', body: lines('Comment') } },
    {
      type: 'comment.added',
      stream: handoff.id,
      data: { subject: 'handoff', body: lines('Comment') },
    },
    {
      type: 'handoff.answered',
      stream: handoff.id,
      data: { question: 0, answer: lines('Answer') },
    },
  );

  const run = new RunScript(project, { kind: 'session' });
  const checkpointId = run.checkpoint({ kind: 'manual', message: lines('Message') });
  run.add('checkpoint.saved', {
    kind: 'note',
    message: 'A note',
    note: { done: lines('Note'), open: '', next: '' },
  });
  run.add('comment.added', { subject: 'run', body: lines('Comment') });
  const askId = run.add('approval.requested', {
    kind: 'question',
    checkpointId,
    question: lines('Ask'),
  });
  run.add('approval.requested', { kind: 'request', checkpointId, question: lines('Request') });
  const artifactId = await run.artifact('plan.md', `# Plan\n${line('Document')}\n`);
  await run.push();
  const talk = new ConversationScript(project.id);
  await talk.turn({ prompt: lines('Prompt'), answer: lines('Reply'), files: { 'a.ts': 'a\n' } });
  await project.push(...talk.take());

  const handoffUrl = `${project.url}/handoffs/${handoff.id}`;
  const pages: Record<string, string[]> = {
    [`${project.url}/tasks`]: [line('Title'), line('Note')],
    [`${project.url}/tasks/${task.id}`]: [
      line('Title'),
      `Bold ${lines('Description')}`,
      lines('Note'),
      lines('Comment'),
    ],
    [`${project.url}/handoffs/lessons`]: ['One', 'Two', 'Three'].map(line),
    [`${project.url}/handoffs/lessons?status=rejected&lesson=${handoff.lessons[0].id}`]: [
      line('One'),
    ],
    [`${project.url}/inbox`]: ['One', 'Request', 'Ask'].map(line),
    [`${project.url}/approvals/${askId}`]: [lines('Ask')],
    [run.url]: ['Message', 'Note', 'Comment', 'Ask', 'Request'].map(lines),
    [`${run.url}/artifacts/${artifactId}`]: [line('Document')],
    [`${project.url}/runs/${talk.id}`]: ['Prompt', 'Reply'].map(lines),
    [`${handoffUrl}/pointers/1`]: [line('Remark'), 'there is no later work to compare with'],
    [handoffUrl]: [
      ...['State', 'Question', 'Answer', 'Comment'].map(lines),
      ...['Remark', 'One', 'Four'].map(line),
      ...['Do not edit these by hand.', 'Ask legal first.', 'last cell', 'high'],
    ],
  };
  for (const [url, texts] of Object.entries(pages)) await expectShown(page, url, texts);
  expect(await shownText(page)).not.toMatch(/Recent decisions|\(none\)|Unchanged/);
  await screenshots(page, 'handoff-whole');
  await expectAccessible(page);
});

test('notes, answers, decisions and lines agree on every page and in the terminal', async ({
  page,
  project,
  sandbox,
}) => {
  const task = await sandbox.json(['task', 'add', 'Limit requests']);
  await sandbox.ok(['task', 'claim', task.id], AGENT);
  const handoff = await sandbox.json(
    ['handoff', 'write', 'limits', '--question', '429 or 503?'],
    AGENT,
  );
  const between = new Date().toISOString();
  await sandbox.ok(['note', '--next', 'newer-note'], AGENT);
  await sandbox.ok(['sync']);
  const note = { done: '', open: '', next: 'older-note' };
  const commentId = randomUUID();
  await project.push(
    {
      id: commentId,
      at: between,
      type: 'comment.added',
      stream: task.id,
      data: { subject: 'task', body: 'checkpoint: next older-note', note },
    },
    {
      at: between,
      type: 'checkpoint.saved',
      stream: handoff.runId,
      data: { kind: 'note', message: 'older-note', note, commentId },
    },
    { type: 'handoff.answered', stream: handoff.id, data: { question: 0, answer: 'first-answer' } },
  );

  await page.goto(`${project.url}/handoffs/${handoff.id}`);
  await page.getByRole('button', { name: 'Add your own' }).click();
  await page.getByLabel('Answer to question 1').fill('second-answer');
  await page.getByRole('button', { name: 'Answer', exact: true }).click();
  await expect(page.getByRole('button', { name: 'Change yours' })).toBeVisible();
  const answers = ['first-answer', 'second-answer'];
  expect(orderIn(await shownText(page), answers)).toEqual(answers);

  const notes = ['older-note', 'newer-note'];
  const history = ['added the task', 'claimed it', ...notes];
  await page.goto(`${project.url}/tasks?q=requests&holder=Demo+Developer`);
  await expect(page.getByRole('list', { name: 'Tasks' })).toContainText('Next: newer-note');
  await page.goto(`${project.url}/tasks/${task.id}`);
  await expect(page.getByRole('region', { name: 'Latest note' })).toContainText('newer-note');
  expect(orderIn(await page.getByRole('list', { name: 'Timeline' }).innerText(), history)).toEqual(
    history,
  );
  await page.goto(`${project.url}/runs/${handoff.runId}`);
  const activity = page.getByRole('region', { name: 'Checkpoints and notes' });
  expect(orderIn(await activity.innerText(), notes)).toEqual(notes);

  await sandbox.ok(['sync']);
  const printed = async (...args: string[]) => (await sandbox.run(args)).stdout;
  const [ofTask, ofRun, ofHandoff, brief] = await Promise.all([
    printed('task', 'show', task.id),
    printed('runs', 'show', handoff.runId),
    printed('handoff', 'show', handoff.id),
    sandbox.json(['brief', task.id]),
  ]);
  expect(orderIn(ofTask, history)).toEqual(['newer-note', ...history]);
  expect(orderIn(ofRun, notes)).toEqual(notes);
  expect(orderIn(ofHandoff, answers)).toEqual(answers);
  expect(brief).toMatchObject({
    notes: [{ next: 'newer-note' }, { next: 'older-note' }],
    answers: answers.map((answer) => ({ answer })),
  });

  // A review of two files, one of which stays on its machine.
  sandbox.write({ 'limit.js': 'one\ntwo\nthree\n', '.env': 'MODE=test\nPORT=80\n' });
  await sandbox.ok(['checkpoint', 'save', 'Add the limit'], AGENT);
  await sandbox.ok(['sync']);
  const { checkpoints } = await sandbox.json(['runs', 'show', handoff.runId]);
  const saved = checkpoints.at(-1);
  const count = `+${saved.snapshot.linesAdded}`;
  expect(await printed('runs', 'show', handoff.runId)).toContain(count);
  const request = { kind: 'request', checkpointId: saved.id, question: 'Ship it?' } as const;
  const [approvalId] = await project.push({
    type: 'approval.requested',
    stream: handoff.runId,
    data: request,
  });
  await project.push({
    type: 'comment.added',
    stream: handoff.runId,
    data: { subject: 'run', body: 'early-comment', approvalId },
  });
  await page.reload();
  await page.getByRole('button', { name: /^Approve/ }).click();
  await expect(activity).toContainText('Demo Admin approved');
  const review = ['early-comment', 'Demo Admin approved'];
  expect(orderIn(await activity.innerText(), review)).toEqual(review);
  await activity
    .getByRole('link', { name: new RegExp(`files changed \\${count}`) })
    .last()
    .click();
  await expect(page.getByRole('main')).toContainText(
    new RegExp(`files changed\\s*\\${count}.*of them not shown`),
  );
  await screenshots(page, 'withheld-lines');
});
