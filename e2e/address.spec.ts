// The address is the state: filters, place and time zone survive Back, sign-in and live updates.
import type { Page } from '@playwright/test';
import { ensureUser } from '@/lib/server/features/accounts/operator';
import { runStarted, taskCreated } from '../test/support/events';
import { expect, test } from './support/fixtures';
import { RunScript } from './support/runs';

const PASSWORD = 'correct horse battery staple';

const list = (name: string) => (page: Page) =>
  page.getByRole('list', { name }).getByRole('listitem');
const select = (label: string, option: string) => ({
  choose: (page: Page) => page.getByRole('combobox', { name: label }).selectOption(option),
  control: (page: Page) =>
    page.getByRole('combobox', { name: label }).locator(':checked').innerText(),
  chosen: option,
});
const tab = (label: string, name: string) => ({
  choose: (page: Page) => page.getByRole('navigation', { name: label }).getByText(name).click(),
  control: (page: Page) =>
    page.getByRole('navigation', { name: label }).locator('[aria-current]').innerText(),
  chosen: name,
});
const searchBox = (page: Page) => page.getByRole('searchbox', { name: 'Search this project' });

/** Every page with filters: one of its controls, and what that narrows. */
const PAGES = [
  { path: 'runs', sidebar: 'Runs', rows: list('Runs'), ...select('Profile or agent', 'fixer') },
  { path: 'audit', sidebar: 'Audit', rows: list('Audit entries'), ...select('Date', 'Yesterday') },
  { path: 'inbox', sidebar: 'Inbox', rows: list('Waiting'), ...tab('Kinds', 'Approvals') },
  { path: 'tasks', sidebar: 'Tasks', rows: list('Tasks'), ...tab('Tasks', 'Closed') },
  {
    path: 'insights',
    sidebar: 'Insights',
    rows: (page: Page) => page.locator('dd').first(),
    ...select('Profile or agent', 'fixer'),
  },
  {
    path: 'search?q=cart',
    rows: list('Results'),
    choose: (page: Page) =>
      searchBox(page)
        .fill('router')
        .then(() => page.keyboard.press('Enter')),
    control: (page: Page) => searchBox(page).inputValue(),
    chosen: 'router',
  },
];

async function signIn(page: Page, email: string) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(PASSWORD);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

test('on every page, controls and list agree after Back, Forward, the sidebar, a live update and sign-in', async ({
  page,
  project,
}) => {
  const { email } = await ensureUser(project.developer.email, { password: PASSWORD });
  await page.context().clearCookies();
  await page.goto(`${project.url}/runs`);
  await signIn(page, email);
  await page.waitForURL(`${project.url}/runs`);
  await new RunScript(project, { title: 'Mend the cart', agent: 'fixer' }).pause().push();
  await new RunScript(project, { title: 'Upgrade the router' }).finish('failed').push();
  await project.push(taskCreated('Tidy up'));

  for (const { path, sidebar, rows, choose, control, chosen } of PAGES) {
    await test.step(path, async () => {
      const state = async () => ({
        url: page.url(),
        control: await control(page),
        rows: (await rows(page).allTextContents()).map((text) => text.slice(0, 16)),
      });
      await page.goto(`${project.url}/${path}`);
      await expect(rows(page).first()).toBeVisible();
      const whole = await state();

      await choose(page);
      await expect(page).not.toHaveURL(whole.url);
      if (path === 'insights') await expect(rows(page)).toHaveText('1');
      await expect.poll(async () => (await state()).rows).not.toEqual(whole.rows);
      const narrowed = await state();
      expect(narrowed.control).toContain(chosen);

      await page.goBack();
      await expect.poll(state).toEqual(whole);
      await page.goForward();
      await expect.poll(state).toEqual(narrowed);
      if (sidebar) {
        await page.getByRole('navigation', { name: 'Main' }).getByText(sidebar).click();
        await expect.poll(state).toEqual(whole);
        await page.goBack();
        await expect.poll(state).toEqual(narrowed);
      }

      const waiting = page.getByRole('navigation', { name: 'Main' }).getByRole('link').first();
      const before = await waiting.textContent();
      await new RunScript(project, { title: 'Meanwhile' }).finish('failed').push();
      await expect(waiting).not.toHaveText(before!);
      await expect.poll(state).toEqual(narrowed);

      await page.goto('about:blank');
      await page.context().clearCookies();
      await page.goto(narrowed.url);
      await signIn(page, email);
      await expect(page).toHaveURL(narrowed.url);
      await expect.poll(state).toEqual(narrowed);
    });
  }
});

test('a shared address keeps its time zone, and says so', async ({ project, openAs }) => {
  await project.push(runStarted({}, { at: '2026-03-01T23:30:00Z' }));
  const page = await openAs('viewer', { timezoneId: 'America/New_York' });
  await page.goto(`${project.url}/runs?from=2026-03-02&tz=Asia/Tokyo`);
  await expect(page.getByText('Days are in Asia/Tokyo')).toBeVisible();
  await page.getByLabel('To', { exact: true }).fill('2026-03-02');
  await expect(page).toHaveURL(/tz=Asia%2FTokyo.*to=2026-03-02/);
  await expect(list('Runs')(page)).toHaveCount(1);
  await page.getByRole('button', { name: 'Use my time zone' }).click();
  await expect(page.getByText('No run matches')).toBeVisible();
  await expect(page.getByText('Days are in')).toBeHidden();

  await page.goto(`${project.url}/audit?from=2026-03-02&zone=-330&category=nonsense`);
  await expect(page.getByText('Days are in UTC+05:30')).toBeVisible();
  await expect(page.getByRole('combobox', { name: 'Kind' })).toHaveValue('');
});

test("a reader's place in a log survives sign-in, a search and the next stage", async ({
  project,
  openAs,
}) => {
  const { email } = await ensureUser(project.developer.email, { password: PASSWORD });
  const run = new RunScript(project);
  const attemptId = run.add('attempt.started', { stage: 'plan' });
  const line = (n: number) => (n === 150 ? `${'filler '.repeat(3000)}needle\n` : `step ${n}.\n`);
  run.log(attemptId, Array.from({ length: 400 }, (_, n) => line(n + 1)).join(''));
  await run.push();

  const page = await openAs('nobody', { viewport: { width: 1280, height: 600 } });
  const log = page.getByRole('region', { name: 'Log of plan' });
  await page.goto(`${run.url}?attempt=${attemptId}&view=log#L42`);
  await expect(page).toHaveURL(/%23L42/);
  await signIn(page, email);
  await expect(log.locator('[aria-current]')).toHaveText('42step 42.');
  await expect(log.getByText('step 42.')).toBeInViewport();

  await page.goto(run.url);
  await page.getByRole('searchbox', { name: 'Search the log' }).pressSequentially('needle');
  await expect(log.locator('mark', { hasText: 'needle' })).toBeInViewport();
  run.add('attempt.finished', { attemptId, status: 'completed' });
  run.log(run.add('attempt.started', { stage: 'implement' }), 'The next stage\n');
  await run.push();
  // Only the log of an attempt that has ended offers this.
  await expect(page.getByRole('button', { name: 'End', exact: true })).toBeVisible();
  await expect(log.locator('mark')).toBeInViewport();
  await page.reload();
  await expect(log.locator('mark')).toBeInViewport();
});
