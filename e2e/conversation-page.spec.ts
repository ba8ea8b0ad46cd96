import { db } from '@/lib/server/store/db';
import { thinFineSaves } from '@/lib/server/features/maintenance/thinning';
import { ConversationScript } from '../test/support/conversation';
import { expect, expectAccessible, PHONE, screenshots, test } from './support/fixtures';
import type { TestProject } from './support/fixtures';
import { expectAccessibleInBothThemes, RunScript } from './support/runs';

const shareWords = ({ id }: TestProject) =>
  db().project.update({ where: { id }, data: { sharePrompts: true, shareCommands: true } });

test('a lead reads a long conversation, and keeps their place while it goes on', async ({
  page,
  project,
}) => {
  await shareWords(project);
  const script = new ConversationScript(project.id, { title: 'Limit the logins' });
  await script.turn({
    prompt: 'Limit the logins\nin pkg/__init__.py, src/*.ts and lib/*.ts',
    answer: 'The walrus allows **ten** a minute.',
    calls: [{ detail: 'npx vitest run limits', isTest: true, status: 'failed', exitCode: 1 }],
  });
  for (let turn = 2; turn <= 24; turn += 1) await script.turn({ prompt: `Question ${turn}` });
  await script.save({}, { 'notes.md': 'by hand\n' });
  await script.turn({ prompt: 'Stop', status: 'interrupted' });
  await script.turn({ prompt: 'Again', status: 'failed', error: 'The model is overloaded.' });
  await script.turn({
    prompt: 'Raise it',
    answer: 'It is **twenty** now.',
    files: { 'limit.ts': 'export const limit = 20;\n' },
    calls: [
      { detail: 'npm run lint', status: 'failed', exitCode: 2, output: 'A line is too long' },
      ...Array.from({ length: 12 }, (_, n) => ({ detail: `cat part${n}.ts` })),
    ],
  });
  const push = async () => {
    const events = script.take();
    while (events.length > 0) await project.push(...events.splice(0, 100));
  };
  await push();
  const url = `${project.url}/runs/${script.id}`;
  const turn = (number: number) =>
    page.getByRole('article', { name: `Turn ${number}`, exact: true });

  await page.goto(url);
  const overview = page.getByRole('region', { name: 'Overview' });
  await expect(overview).toContainText('in pkg/__init__.py, src/*.ts and lib/*.ts');
  await expect(overview.locator('strong')).toHaveText('twenty');
  await expect(overview).toContainText(/Tests failed.*in turn 1, and files have changed since/);
  await expect(overview).toContainText(/Cost\$\d\.\d\d \(est\.\)/);
  await expect(overview).toContainText('1 file changed in all +1');
  await overview.getByText('Total diff').click();
  await expect(overview).toContainText('export const limit = 20;');
  await expect(overview).not.toContainText('notes.md');
  await expect(page.getByRole('article')).toHaveCount(10);
  await expect(turn(24)).toContainText('Changed nothing');
  await expect(turn(25)).toContainText('Interrupted');
  await expect(turn(26)).toContainText(/Failed.*The model is overloaded/);
  await expect(turn(27)).toContainText(/npm run lintFailed \(exit 2\)/);
  await expect(turn(27)).not.toContainText('cat part0.ts');
  await turn(27).getByText('npm run lint').click();
  await turn(27).getByText('1 file changed').click();
  await turn(27).getByText('2 saves').click();
  await expect(turn(27).getByText(/^waypost checkpoint restore/)).toHaveCount(2);
  await expect(turn(27)).toContainText('export const limit = 20;');
  await expectAccessibleInBothThemes(page, 'conversation');

  // Turn 27 is no longer among the latest ten.
  for (let number = 28; number <= 37; number += 1) {
    await script.turn({ prompt: `Question ${number}` });
    if (number > 28) continue;
    await push();
    await expect(turn(28)).toBeVisible();
  }
  await push();
  await expect(turn(37)).toBeVisible();
  const stream = script.id;
  const step = { stage: 'ship/docs', summary: 'Write the manual' };
  await project.push(
    { type: 'attempt.started', stream, data: step },
    { type: 'comment.added', stream, data: { subject: 'run', body: 'Looks right' } },
  );
  await expect(page.getByRole('listitem').filter({ has: turn(37) })).toContainText(
    /Step ship\/docs.*Looks right/,
  );
  await page.getByRole('link', { name: 'ship/docs' }).click();
  await expect(page.getByRole('region', { name: 'Stage ship/docs' })).toBeInViewport();
  await expect(turn(27).getByText('A line is too long')).toBeVisible();
  await page.getByRole('link', { name: 'Show 10 earlier turns' }).click();
  await expect(page.getByRole('article')).toHaveCount(30);
  await expect(turn(27).getByText('export const limit = 20;')).toBeVisible();

  await page.goto(`${url}?turn=12#turn-12`);
  await expect(turn(12)).toBeInViewport();
  for (const q of ['walrus', 'vitest limits']) {
    await page.goto(`${project.url}/search?q=${q}`);
    await page.getByRole('list', { name: 'Results' }).getByRole('link').click();
    await expect(turn(1)).toBeInViewport();
  }
  await page.setViewportSize(PHONE);
  await expectAccessible(page);

  const other = await new RunScript(project).finish().push();
  await page.goto(`${project.url}/runs/compare?a=${script.id}&b=${other.id}`);
  await expect(page.getByRole('row', { name: /^Turn 27 / })).toHaveText(/Raise it1 file/);
});

test('a thinned save leaves its turn’s diff, and a link to it leads to what is kept', async ({
  page,
  project,
}) => {
  const script = new ConversationScript(project.id);
  await script.turn({ files: { 'one.ts': 'const one = 1;\n', 'two.ts': 'const two = 2;\n' } });
  const events = script.take();
  await project.push(...events);
  const [one, two] = events.filter(({ data }) => 'fine' in data).map(({ id }) => id);
  await db().event.updateMany({
    where: { projectId: project.id },
    data: { receivedAt: new Date(0) },
  });
  await db().checkpoint.updateMany({ where: { projectId: project.id }, data: { at: new Date(0) } });
  expect(await thinFineSaves(project.id)).toBe(2);

  const url = `${project.url}/runs/${script.id}`;
  await page.goto(url);
  const turn = page.getByRole('article');
  await turn.getByText('2 files changed').click();
  await turn.getByText('1 save to return to, and 2 thinned to save space').click();
  await expect(turn.getByText(/^waypost checkpoint restore/)).toHaveCount(1);
  await expect(turn).toContainText('const one = 1;');
  await screenshots(page, 'conversation-thinned');
  for (const query of [`to=${one}`, `from=${one}&to=${two}`]) {
    await page.goto(`${url}/changes?${query}`);
    await expect(page.getByText('That save within a turn was thinned')).toBeVisible();
    await expect(page.getByText('const two = 2;')).toBeVisible();
  }
  await screenshots(page, 'changes-thinned');
});

test('who is stuck shows in the list and in their own inbox, also with no words', async ({
  page,
  project,
  openAs,
}) => {
  const start = (branch: string) => new ConversationScript(project.id, { branch });
  const [asking, killed, resting] = [start('asks'), start('killed'), start('rests')];
  for (const script of [asking, killed]) await script.turn({ status: 'running', calls: [{}] });
  await resting.turn();
  asking.signal('needs_you', { kind: 'permission', tool: 'Bash' });
  killed.signal('lost');
  await project.push(...[asking, killed, resting].flatMap((script) => script.take()));
  const released = new RunScript(project, { kind: 'session', conversation: 'old' });
  released.checkpoint({ kind: 'turn', message: 'Changed limit.ts' }, ['limit.ts']);
  released.add('run.finished', { status: 'completed' });
  await released.push();

  await page.goto(`${project.url}/runs`);
  const rows = page.getByRole('list', { name: 'Runs' }).getByRole('listitem');
  await expect(rows).toHaveText([/^Idle.*rests/, /^Lost.*killed/, /^Needs you.*asks/, /^Ended/]);
  await expectAccessibleInBothThemes(page, 'conversation-list');
  await page.getByRole('link', { name: 'Live now' }).click();
  await page.waitForURL(/live=true/);
  await expect(rows).toHaveText([/asks/]);
  expect((await project.api('/runs?live=true')).runs).toMatchObject([{ activity: 'needs_you' }]);
  await page.goto(`${project.url}/inbox`);
  await expect(page.getByText('Nothing is waiting')).toBeVisible();

  await page.goto(`${project.url}/runs/${killed.id}`);
  await expect(page.getByText('The agent was lost')).toBeVisible();
  await expect(page.getByRole('link', { name: 'Turn them on in Settings' })).toBeVisible();
  await page.goto(released.url);
  await expect(page.getByText('1 file changed in all')).toBeVisible();
  await expect(page.getByText(/No artifacts|No checks/)).toHaveCount(0);
  await screenshots(page, 'conversation-released');

  const developer = await openAs(project.developer);
  await developer.goto(`${project.url}/inbox`);
  await expect(developer).toHaveTitle(/^\(1\)/);
  await expect(developer.getByText('Answer it in Claude Code on laptop')).toBeVisible();
  await screenshots(developer, 'conversation-inbox');
  await developer.getByRole('link', { name: 'Claude Code conversation', exact: true }).click();
  await expect(developer.getByText('Asks to use Bash')).toBeVisible();
  await expect(developer.getByText('An admin can turn them on')).toBeVisible();
  await expectAccessibleInBothThemes(developer, 'conversation-asking');
  await project.push(...asking.signal('working').take());
  await expect(developer.getByText('Asks to use Bash')).toBeHidden();
  await expect(developer).not.toHaveTitle(/^\(1\)/);
});
