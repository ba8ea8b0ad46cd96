import type { Page } from '@playwright/test';
import { runStarted } from '../test/support/events';
import { DESKTOP, expect, PHONE, test, type TestProject } from './support/fixtures';
import { expectAccessibleInBothThemes, RunScript } from './support/runs';

const COMMIT = '9fceb02d0ae598e95dc970b74767f19372d61af8';
const rowsOf = (page: Page) => page.getByRole('list', { name: 'Runs' }).getByRole('listitem');

async function seedHistory(project: TestProject) {
  const wanted = new RunScript(project, {
    title: 'Round prices to cents',
    agent: 'fixer',
    branch: 'fix/cents',
    commit: COMMIT,
    minutesAgo: 300,
  });
  await wanted.finish('failed').push();
  await new RunScript(project, { title: 'Upgrade the router', minutesAgo: 200 })
    .finish('failed')
    .push();
  const done = await new RunScript(project, {
    title: 'Cache the catalogue',
    agent: 'fixer',
    minutesAgo: 100,
  })
    .finish()
    .push();
  const paused = await new RunScript(project, { title: 'Add a rate limit' })
    .pause(['src/throttle.ts'])
    .push();
  return { wanted, done, paused };
}

for (const [size, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test(`a person finds a run with filters that live in the address, at ${size} size`, async ({
    page,
    project,
  }) => {
    const { wanted } = await seedHistory(project);
    await page.setViewportSize(viewport);
    await page.goto(`${project.url}/runs`);
    await expect(rowsOf(page)).toHaveText([/rate limit/, /catalogue/, /router/, /cents/]);
    if (size === 'phone') await page.getByRole('button', { name: 'Filters' }).click();
    await expectAccessibleInBothThemes(page, 'history');

    await page.getByRole('combobox', { name: 'Status' }).selectOption('Failed');
    await page.getByRole('combobox', { name: 'Profile or agent' }).selectOption('fixer');
    await expect(page).toHaveURL(/\?status=failed&agent=fixer$/);
    await page.reload();
    await expect(rowsOf(page)).toHaveText([/Round prices to cents/]);
    await rowsOf(page).getByRole('link', { name: 'Round prices to cents', exact: true }).click();
    await expect(page).toHaveURL(wanted.url);
  });
}

test('a person finds a run by keyboard alone: by its commit, its id, and a file that it changed', async ({
  page,
  project,
}) => {
  const { wanted, done } = await seedHistory(project);
  await page.goto(`${project.url}/inbox`);
  // The count and the shortcuts start together.
  await expect(page).toHaveTitle(/^\(3\)/);
  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type(COMMIT.slice(0, 7));
  await expect(page.getByRole('option', { selected: true })).toContainText('Round prices to cents');
  await expectAccessibleInBothThemes(page, 'palette');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(wanted.url);

  await page.keyboard.type(`/${done.id.slice(0, 8)}`);
  await expect(page.getByRole('option', { selected: true })).toContainText('Cache the catalogue');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toHaveCount(0);

  await page.keyboard.type('/src/throttle.ts');
  await expect(page.getByRole('option', { selected: true })).toContainText('Add a rate limit');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('list', { name: 'Results' })).toContainText(
    'Changed file · src/throttle.ts',
  );
  await expectAccessibleInBothThemes(page, 'search');
  await page.getByRole('link', { name: 'List the runs that changed' }).press('Enter');
  await expect(rowsOf(page)).toHaveText([/Add a rate limit/]);
});

test('pages of history neither skip nor repeat a run while new ones arrive', async ({
  page,
  project,
}) => {
  const at = '2026-03-01T23:30:00Z';
  await project.push(
    ...Array.from({ length: 52 }, (_, n) => runStarted({ title: `Run ${n + 1}.` }, { at })),
  );
  await page.goto(`${project.url}/runs`);
  await expect(rowsOf(page).last()).toContainText('Run 3.');
  await page.getByRole('link', { name: 'Older' }).click();
  await expect(rowsOf(page)).toHaveText([/Run 2\./, /Run 1\./]);
  await project.push(runStarted({ title: 'The newest' }));
  await page.reload();
  await expect(rowsOf(page)).toHaveText([/Run 2\./, /Run 1\./]);

  await page.goto(`${project.url}/runs?cursor=nonsense`);
  await expect(rowsOf(page).first()).toContainText('The newest');
});

test("dates and times are those of the reader's zone", async ({ project, openAs }) => {
  await project.push(runStarted({}, { at: '2026-03-01T23:30:00Z' }));
  const tokyo = await openAs('viewer', { timezoneId: 'Asia/Tokyo' });
  await tokyo.goto(`${project.url}/runs`);
  await expect(tokyo.locator('time')).toHaveAttribute('title', /March 2, 2026 at 8:30/);
  await tokyo.getByRole('combobox', { name: 'Date' }).selectOption('From and to');
  await tokyo.getByLabel('To', { exact: true }).fill('2026-03-01');
  await expect(tokyo.getByText('No run matches')).toBeVisible();
  await tokyo.getByLabel('To', { exact: true }).fill('2026-03-02');
  await expect(rowsOf(tokyo)).toHaveCount(1);
});

test('a person compares two runs, then aborts one and deletes the other after confirming', async ({
  page,
  project,
}) => {
  const { done, paused } = await seedHistory(project);
  await page.goto(`${project.url}/runs`);
  await page.getByRole('link', { name: 'Compare Cache the catalogue' }).click();
  await expect(page.getByText('Choose a run to compare')).toBeVisible();
  await page.getByRole('link', { name: 'Add a rate limit' }).click();
  await expect(page.getByRole('row', { name: /^test/ })).toContainText(
    /Completed.*Pending.*Differs/,
  );
  await expect(page.getByRole('row', { name: /^Person/ })).not.toContainText('Differs');
  await expectAccessibleInBothThemes(page, 'compare');

  await page.goto(`${project.url}/runs`);
  await page.getByRole('button', { name: 'Abort Add a rate limit' }).click();
  await page.getByRole('button', { name: 'Cancel' }).click();
  expect((await project.api(`/changes?stream=${paused.id}`)).events.at(-1).type).toBe(
    'approval.requested',
  );
  await page.getByRole('button', { name: 'Abort Add a rate limit' }).click();
  await page.getByRole('button', { name: 'Abort run' }).click();
  await expect(rowsOf(page).first()).toContainText('Aborted');

  await page.goto(done.url);
  await page.getByRole('button', { name: 'Delete' }).click();
  await page.getByRole('button', { name: 'Delete run' }).click();
  await expect(rowsOf(page)).toHaveCount(3);
  await page.goto(done.url);
  await expect(page.getByRole('heading', { name: 'This run was deleted' })).toBeVisible();
  expect((await page.goto(`${project.url}/runs/deadbeef`))!.status()).toBe(404);
  await expect(page.getByRole('heading', { name: 'Not found' })).toBeVisible();
});

test('the tab keeps its title through live updates', async ({ page, project }) => {
  await page.goto(`${project.url}/runs`);
  await page.evaluate(() => {
    const titles = ((window as any).titles = new Set<string>());
    const options = { subtree: true, childList: true, characterData: true };
    new MutationObserver(() => titles.add(document.title)).observe(document, options);
  });
  for (const count of [1, 2, 3]) {
    await new RunScript(project, { title: `Run ${count}` }).finish().push();
    await expect(rowsOf(page)).toHaveCount(count);
  }
  const titles = await page.evaluate(() => [...(window as any).titles]);
  expect(titles).toEqual([expect.stringContaining('Runs')]);
});
