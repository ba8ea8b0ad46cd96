import type { Page } from '@playwright/test';
import { pastConversation, pastWork } from '../test/agents/support/history';
import { expect, expectAccessible, hydrated, PHONE, screenshots, test } from './support/fixtures';

test.use({ timezoneId: 'UTC' });

test('a team sees how its runs went, over a period that it chooses', async ({ page, project }) => {
  const chart = (name: string) => page.getByRole('region', { name });
  const total = (name: string) => page.locator('dt', { hasText: name }).locator('+ dd');

  await page.goto(`/${project.slug}/insights`);
  await expect(page.getByText('No runs in the last 30 days')).toBeVisible();
  await expectAccessible(page);

  await project.push(...pastWork());
  await page.reload();
  await expect(total('Runs')).toHaveText('5');
  await expect(total('Completed')).toHaveText('75%');
  await expect(total('Median wait')).toHaveText('30m');
  await expect(total('Cost')).toHaveText('at least $2.75');
  await expect(chart('Stage durations').getByRole('cell')).toHaveText(['3m 30s', '6m', '4']);
  await expect(chart('Retries').getByRole('cell')).toHaveText(['1', '0', '6']);
  await expect(chart('Gate pass rate').getByRole('cell')).toHaveText(['67%', '4', '2']);
  await screenshots(page, 'insights');

  await page.getByRole('link', { name: '7 days' }).click();
  await expect(total('Runs')).toHaveText('4');

  // By keyboard: the arrows read out each day, and a table has the same figures.
  const outcomes = chart('Runs by outcome');
  await outcomes.getByLabel('Runs per day').first().focus();
  for (let day = 0; day < 3; day += 1) await page.keyboard.press('ArrowRight');
  await expect(outcomes.getByRole('status')).toContainText('Paused 1');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  const yesterday = outcomes.getByRole('row').nth(2).getByRole('cell');
  await expect(yesterday).toHaveText(['2', '1', '0', '0', '0']);

  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize(PHONE);
  await expect(outcomes.locator('.recharts-surface')).not.toHaveAttribute('width', /^\d{4}|^[4-9]/);
  await expectAccessible(page);

  await page.getByLabel('Profile or agent', { exact: true }).selectOption('fix');
  await expect(total('Runs')).toHaveText('1');
  await expect(total('Cost')).toHaveText('unknown');
});

test('an admin prices a model, and its past turns get a cost everywhere', async ({
  page,
  project,
  openAs,
  sandbox,
}) => {
  const turn = [
    { model: 'claude-sonnet-4-5-20250929', input: 1e6 },
    { model: 'house-7b', subagent: 'a1', input: 1e6, cacheRead: 1e6, output: 1e6 },
  ];
  const events = pastConversation([turn, turn]);
  const runId = events[0].stream;
  await project.push(...events);
  const byPerson = page.getByRole('region', { name: 'By person' }).getByRole('cell');
  await page.goto(`${project.url}/insights`);
  await expect(byPerson).toHaveText(['2', '8M', 'at least $6.00 (est.)']);
  await expect(page.getByText('There is no price for house-7b.')).toBeVisible();
  await screenshots(page, 'insights-conversations');
  await page.getByRole('link', { name: 'Set prices' }).click();

  const other = await openAs('admin');
  await other.goto(`${project.url}/settings/prices`);
  await hydrated(other);
  const fill = async (on: Page, input: string) => {
    await on.getByLabel('Input', { exact: true }).fill(input);
    await on.getByLabel('Output').fill('$4');
  };
  const save = (on: Page) => on.getByRole('button', { name: 'Save price' }).click();
  for (const on of [page, other]) {
    await on.getByRole('button', { name: 'Set price: house-7b' }).click();
    await fill(on, on === page ? '-1' : '9');
  }
  await save(page);
  await expect(page.getByText('Input: "-1" is not a price from 0 to 10000.')).toBeVisible();
  await expectAccessible(page);
  await screenshots(page, 'price-dialog');
  await fill(page, '0,5');
  await save(page);
  const own = page.getByRole('list', { name: 'This project’s prices' });
  await expect(own).toContainText('Input $0.50 · Output $4.00');
  await screenshots(page, 'prices');
  await save(other);
  await expect(other.getByText('house-7b has a price already: Input $0.50')).toBeVisible();

  const COST = '$16.00 (est.)';
  const { run, attempts } = await project.api(`/runs/${runId}`);
  expect(run.cost).toEqual({ usd: 16, isEstimate: true, isPartial: false });
  expect(attempts).toMatchObject([{ cost: { usd: 8 } }, { cost: { usd: 8 } }]);
  expect((await project.api('/runs')).runs[0].cost).toEqual(run.cost);
  await sandbox.ok(['sync']);
  expect((await sandbox.ok(['runs', 'show', runId])).stdout).toContain(COST);
  for (const path of ['insights', 'runs', `runs/${runId}`]) {
    await other.goto(`${project.url}/${path}`);
    await expect(other.getByText(COST).first()).toBeVisible();
  }

  await page.getByRole('button', { name: 'Remove house-7b' }).click();
  await page.getByRole('button', { name: 'Remove price' }).click();
  await expect(page.getByRole('list', { name: 'Models with no price' })).toContainText('house-7b');
  await page.goto(`${project.url}/audit`);
  await expect(page.getByText(/(Set|Removed) the price of house-7b/)).toHaveCount(2);
});
