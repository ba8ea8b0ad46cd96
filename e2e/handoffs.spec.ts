import type { Locator, Page } from '@playwright/test';
import type { Sandbox } from '../test/support/sandbox';
import { DESKTOP, expect, expectAccessible, PHONE, screenshots, test } from './support/fixtures';

const AGENT = { env: { WAYPOST_AGENT: 'developer' } };
const LIMITER = `export function allow(bucket) {
  refill(bucket);
  return bucket.tokens-- > 0;
}
`;

/** An agent works on a task, writes a handoff, and then the files move on. */
async function handOff(sandbox: Sandbox) {
  sandbox.write({ 'src/limit.js': LIMITER, 'src/old.js': 'export const old = 1;\n' });
  const task = await sandbox.json(['task', 'add', 'Limit requests per token']);
  await sandbox.ok(['task', 'claim', task.id], AGENT);
  await sandbox.ok(
    ['note', '--done', 'the bucket', '--open', 'tests', '--next', 'Cover bursts'],
    AGENT,
  );
  const handoff = await sandbox.json(
    [
      ...['handoff', 'write', 'rate-limit', '--title', 'Rate limits'],
      ...['--pointer', 'src/limit.js:3 — takes a token', '--pointer', 'src/old.js:1'],
      ...['--question', 'Return 429 or 503?', '--question', 'Do admins have a limit?'],
      ...['--decision', 'A token bucket, since bursts are normal'],
      ...['--lesson', 'ops: Drain the queue before a restart. Why: jobs were lost'],
    ],
    AGENT,
  );
  sandbox.write({
    'src/limit.js': `import { refill } from './refill.js';\n\n${LIMITER}`,
    'src/old.js': 'export const old = 2;\n',
  });
  await sandbox.ok(['checkpoint', 'save', 'Import refill'], AGENT);
  await sandbox.ok(['sync']);
  return { task, handoff };
}

/** Presses Tab until the control has the focus, as someone without a mouse would. */
async function tabTo(page: Page, control: Locator) {
  await expect(control).toBeVisible();
  for (let presses = 0; presses < 80; presses += 1) {
    if (await control.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press('Tab');
  }
  throw new Error('Tab never reaches the control.');
}

test('a teammate reviews a handoff by keyboard, and the next brief has the answers', async ({
  page,
  project,
  sandbox,
}) => {
  await page.setViewportSize(DESKTOP);
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  const { handoff } = await handOff(sandbox);
  const use = async (control: Locator, text?: string) => {
    await tabTo(page, control);
    if (text) await page.keyboard.type(text);
    await page.keyboard.press(text ? 'Control+Enter' : 'Enter');
  };

  await page.goto(`/${project.slug}/inbox`);
  await use(page.getByRole('link', { name: 'Rate limits' }));
  const pointers = page.getByRole('region', { name: 'File pointers' }).getByRole('listitem');
  await expect(pointers).toHaveText([/limit\.js:3.*Moved now at line 5/, /old\.js:1.*Changed/]);
  await expect(page.getByText(`waypost handoff pick-up ${handoff.id.slice(0, 8)}`)).toBeVisible();
  await expectAccessible(page);
  await screenshots(page, 'handoff');

  await use(page.getByLabel('Answer to question 1'), '429, with Retry-After');
  await expect(page.getByText('1 of 2 answered')).toBeVisible();
  await use(page.getByLabel('Write a comment'), 'Mind the clock in tests');
  await expect(page.getByRole('region', { name: 'Comments' }).getByRole('listitem')).toHaveCount(1);
  await use(page.getByRole('button', { name: 'Copy resume prompt' }));
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toContain(handoff.path);
  await use(page.getByRole('button', { name: 'Pick up' }));
  await expect(page.getByText('Picked up by Demo Admin')).toBeVisible();

  expect(await sandbox.json(['brief'], AGENT)).toMatchObject({
    answers: [
      { question: 'Return 429 or 503?', answer: '429, with Retry-After', by: 'Demo Admin' },
    ],
    comments: [{ text: 'Mind the clock in tests' }],
    openQuestions: ['Do admins have a limit?'],
    nextActions: ['Cover bursts'],
  });

  await use(page.getByRole('link', { name: 'src/limit.js:3' }));
  await expect(page.locator('mark')).toHaveText('3  return bucket.tokens-- > 0;');
  await expect(page.getByRole('region', { name: 'Code' })).not.toContainText('import');
  await expectAccessible(page);
  await screenshots(page, 'pointer');
  await use(page.getByRole('link', { name: 'In the latest snapshot' }));
  await expect(page.locator('mark')).toHaveText('5  return bucket.tokens-- > 0;');
});

test('on a phone, a person answers and accepts a lesson that the terminal could not', async ({
  page,
  project,
  sandbox,
  openAs,
}) => {
  await page.setViewportSize(PHONE);
  const { handoff } = await handOff(sandbox);
  const refused = await sandbox.run(['lesson', 'accept', 'last']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('/handoffs/lessons') });
  expect(sandbox.exists('MEMORY.md')).toBe(false);

  await page.goto(`/${project.slug}/handoffs`);
  await expect(page.getByRole('list', { name: 'Handoffs' })).toContainText('2 open questions');
  await expectAccessible(page);
  await screenshots(page, 'handoffs');
  await page.getByRole('link', { name: 'Rate limits' }).click();
  const question = page.getByRole('listitem').filter({ hasText: 'Do admins' });
  for (const answer of ['Yes', 'No, they are exempt']) {
    if (answer !== 'Yes') await question.getByRole('button', { name: 'Change' }).click();
    await question.getByRole('textbox').fill(answer);
    await question.getByRole('button', { name: 'Answer' }).click();
    await expect(question.getByRole('paragraph').filter({ hasText: answer })).toBeVisible();
  }
  await expectAccessible(page);
  expect((await sandbox.json(['brief', handoff.id])).answers).toMatchObject([
    { answer: 'No, they are exempt' },
  ]);

  const viewer = await openAs('viewer');
  await viewer.goto(`/${project.slug}/handoffs/${handoff.id.slice(0, 8)}`);
  await expect(viewer.getByText('No, they are exempt')).toBeVisible();
  await expect(viewer.getByRole('button', { name: /Answer|Pick up|Accept|Comment/ })).toHaveCount(
    0,
  );

  await page.goto(`/${project.slug}/handoffs/lessons`);
  await expectAccessible(page);
  await screenshots(page, 'lessons');
  await page.getByRole('button', { name: 'Accept' }).click();
  await expect(page.getByText('Demo Admin accepted it')).toBeVisible();
  await sandbox.ok(['sync']);
  await sandbox.ok(['sync']);
  expect(sandbox.read('MEMORY.md')).toBe(
    '[LEARN:ops] Drain the queue before a restart.\n**Why:** jobs were lost\n',
  );
  await page.reload();
  await expect(page.getByText('It is in MEMORY.md')).toBeVisible();
});

test("a task's page leads with the latest note, and a person reassigns a silent claim", async ({
  page,
  project,
  sandbox,
}) => {
  const { task } = await handOff(sandbox);
  await page.goto(`/${project.slug}/tasks`);
  await page.getByLabel('Title of a new task').fill('Document the limits');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('list', { name: 'Tasks' }).getByRole('listitem')).toHaveText([
    /Document the limits/,
    /Next: Cover bursts.*developer.*claimed .*last contact .*(now|ago)/,
  ]);
  await expectAccessible(page);
  await screenshots(page, 'tasks');

  await page.getByRole('link', { name: 'Limit requests per token' }).click();
  const note = page.getByRole('region', { name: 'Latest note' });
  await expect(note).toContainText('Cover bursts');
  await page
    .getByLabel('Write a comment')
    .fill('Checkpoint:\nDone: review\nOpen: docs\nNext: merge it');
  await page.getByRole('button', { name: 'Comment' }).click();
  await expect(note.getByRole('definition')).toHaveText(['review', 'docs', 'merge it']);
  await expect(page.getByRole('list', { name: 'Timeline' }).getByRole('listitem')).toHaveText([
    /added the task/,
    /developer \(via Demo Developer\) claimed it/,
    /developer \(via Demo Developer\) left a note/,
    /developer \(via Demo Developer\) started the session/,
    /wrote the handoff Rate limits/,
    /Demo Admin left a note/,
  ]);
  await expectAccessible(page);
  await screenshots(page, 'task');

  const claim = page.getByRole('region', { name: 'Claim' });
  await expect(claim.getByRole('term')).toHaveText(['Held by', 'Claimed', 'Last contact']);
  await claim.getByLabel('Reassign to').fill('tester');
  await claim.getByRole('button', { name: 'Reassign' }).click();
  await expect(claim.getByRole('definition').first()).toHaveText('tester');
  await claim.getByLabel('Status').selectOption('In review');
  await expect
    .poll(() => sandbox.json(['task', 'show', task.id]))
    .toMatchObject({ claimedBy: 'tester', status: 'in_review' });
  expect((await sandbox.run(['note', '--done', 'more'], AGENT)).stderr).toContain(
    'no claimed task',
  );
  await sandbox.ok(['note', '--done', 'more', '--by', 'tester']);
});
