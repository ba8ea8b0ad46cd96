import type { Page } from '@playwright/test';
import { db } from '@/lib/server/store/db';
import { ConversationScript } from '../test/support/conversation';
import { event } from '../test/support/events';
import { expect, expectAccessible, PHONE, screenshots, test } from './support/fixtures';
import type { TestProject } from './support/fixtures';
import { RunScript } from './support/runs';

const rowsOf = (page: Page) => page.getByRole('list', { name: 'Runs' }).getByRole('listitem');

async function converse(project: TestProject, title: string, files: Record<string, string>) {
  await db().project.update({ where: { id: project.id }, data: { sharePrompts: true } });
  const script = new ConversationScript(project.id, { title, branch: 'cart' });
  await script.turn({ files });
  await project.push(...script.take());
  return script.id;
}

test('a row says who changed how much, with nothing cut off, and quick views narrow the list', async ({
  page,
  project,
  openAs,
}) => {
  const long = new RunScript(project, {
    title: 'Move the checkout to the new payment provider, and keep the old one for refunds',
    agent: 'payments-migration-agent',
    person: 'Maximiliane Featherstonehaugh',
    branch: 'feature/PAY-1234-move-checkout-to-the-new-provider',
  });
  long.stage('plan', { paths: ['src/pay/new.ts'], usage: { costUsd: 1.25 } });
  long.add('run.linked', { url: 'https://github.com/acme/shop/pull/482' });
  await long.push();
  await new RunScript(project, { title: 'Upgrade the router' }).finish('failed').push();
  const id = await converse(project, 'Mend the cart', { 'cart.js': 'one\ntwo\n' });
  await project.push(event('run.finished', id, { status: 'completed' }));

  await page.setViewportSize({ width: 1440, height: 900 });
  await page.goto(`${project.url}/runs`);
  await expect(rowsOf(page).filter({ hasText: 'Mend' })).toContainText(/claude1 file\+2/);
  await expect(rowsOf(page).filter({ hasText: 'checkout' })).toContainText(
    /PAY-1234.*#482.*Maximiliane.*payments-migration-agent1 file\$1\.25\d+m ago/,
  );
  await screenshots(page, 'run-list');
  await page.getByRole('combobox', { name: 'Branch' }).selectOption({ index: 2 });
  await page.getByRole('combobox', { name: 'Date' }).selectOption('Last 7 days');
  await expect(rowsOf(page)).toHaveText([/checkout/]);
  await screenshots(page, 'run-list-filtered');
  const cutOff = await page
    .locator('main *:not(.sr-only, select, option)')
    .evaluateAll((all) =>
      all.filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.outerHTML),
    );
  expect(cutOff).toEqual([]);

  await page.getByRole('button', { name: 'Clear' }).click();
  await page.getByRole('searchbox', { name: 'Changed file or folder' }).fill('src/pay');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/\?path=src%2Fpay$/);
  await expect(rowsOf(page)).toHaveText([/checkout/]);

  await page.goto(`${project.url}/runs`);
  await page.getByRole('link', { name: 'Failed', exact: true }).click();
  await expect(rowsOf(page)).toHaveText([/router/]);
  await page.getByRole('link', { name: 'Mine' }).click();
  await expect(page.getByText('No run matches')).toBeVisible();
  const developer = await openAs(project.developer);
  await developer.goto(page.url());
  await expect(rowsOf(developer)).toHaveCount(3);
});

test('comparing keeps the filters, marks a file that differs, and diffs the two runs', async ({
  page,
  project,
}) => {
  await new RunScript(project, { title: 'Of another agent' }).finish().push();
  await converse(project, 'First try', { 'cart.js': 'limit = 10\n', 'same.js': 'same\n' });
  await converse(project, 'Second try', { 'cart.js': 'limit = 99\n', 'same.js': 'same\n' });
  await page.goto(`${project.url}/runs?agent=claude`);
  await page.getByRole('link', { name: 'Compare First try' }).click();
  await expect(rowsOf(page)).toHaveText([/Second try/]);
  await page.getByRole('link', { name: 'Second try' }).click();
  await expect(page.getByRole('row', { name: /^cart\.js/ })).toContainText('Differs');
  await expect(page.getByRole('row', { name: /^same\.js/ })).toHaveText('same.jsChangedChanged');
  await expect(page.getByRole('link', { name: 'Choose another' })).toHaveAttribute(
    'href',
    /agent=claude/,
  );
  await screenshots(page, 'compare-files');

  await page.setViewportSize(PHONE);
  await expect(page.getByRole('link', { name: 'Second try' })).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Diff their files' }).click();
  const file = (name: string) => page.getByRole('group', { name, exact: true });
  await expect(file('cart.js').locator('mark')).toHaveText(['10', '99']);
  await expect(file('same.js')).toHaveCount(0);
});

test('one click dismisses the failed runs in the inbox, and leaves what else waits', async ({
  page,
  project,
}) => {
  for (const title of ['One', 'Two'])
    await new RunScript(project, { title }).finish('failed').push();
  await new RunScript(project, { title: 'Waits for review' }).pause().push();
  await page.goto(`${project.url}/inbox?for=everyone`);
  await page.getByRole('button', { name: 'Dismiss 2 failed runs' }).click();
  const waiting = page.getByRole('list', { name: 'Waiting' }).getByRole('listitem');
  await expect(waiting).toHaveText([/Waits for review/]);
  await page.goto(`${project.url}/runs?status=failed`);
  await expect(rowsOf(page)).toHaveCount(2);
});
