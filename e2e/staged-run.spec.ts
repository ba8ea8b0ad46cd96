// The built CLI and the production server, from `waypost run` to a decision in the browser.
import { cpSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { startProxy } from '../test/support/proxy';
import { expect, test } from './support/fixtures';
import { expectAccessibleInBothThemes } from './support/runs';

const decisionOn = (page: Page) => page.getByRole('region', { name: 'Decision' });

/** Its first stage goes on until the test creates `go`. */
const PROFILE = String.raw`
stages:
  - name: draft
    run: printf '\033[32mdrafting\033[0m\n'; until [ -e go ]; do sleep 0.05; done; echo "try $WAYPOST_FEEDBACK" >> draft.txt
    approval: true
  - name: publish
    run: touch published
`;

test('a run pauses, a person reads its work and approves, and the terminal goes on', async ({
  page,
  project,
  sandbox,
}) => {
  cpSync('examples/shop', sandbox.root, { recursive: true });
  await page.goto(`${project.url}/inbox`);
  const runner = sandbox.start(['run', 'ship', 'Round prices to whole cents']);

  await page.getByRole('link', { name: 'Round prices to whole cents' }).click();
  const decision = decisionOn(page);
  await expect(decision).toContainText('The runner is waiting');
  await expect(decision).toContainText('export function roundCents');
  await expect(
    decision.getByRole('listitem').filter({ hasText: 'node src/cart.js' }),
  ).toContainText(/Ran.*Passed/);
  const timeline = page.getByRole('region', { name: 'Timeline' }).getByRole('listitem');
  await expect(timeline).toHaveText([/plan.*Completed/, /implement.*Waiting/, /test.*Pending/]);
  await expect(page.getByRole('region', { name: 'Artifacts' })).toContainText('plan.md');
  await expectAccessibleInBothThemes(page, 'staged-run');

  await decision.getByRole('button', { name: 'Approve' }).click();
  const { code, output } = await runner.done;
  expect({ code, output }).toEqual({
    code: 0,
    output: expect.stringContaining('Approved by Demo Admin'),
  });
  await expect(timeline).toHaveText([/Completed/, /Completed, waited/, /Completed/]);
  await expect(page.getByRole('region', { name: 'Log of test' })).toContainText('fail 0');
});

test('a request for changes runs the stage again with the feedback, and an abort ends the run', async ({
  page,
  project,
  sandbox,
}) => {
  sandbox.write({ '.waypost/agents/writer.yaml': PROFILE });
  await page.goto(`${project.url}/runs`);
  const runner = sandbox.start(['run', 'writer', 'Write the notice']);
  await page.getByRole('link', { name: 'Write the notice', exact: true }).click();
  await expect(page.getByRole('region', { name: 'Log of draft' })).toContainText('drafting');
  sandbox.write({ go: '' });

  await page.getByRole('button', { name: 'Start this review' }).click();
  const decision = decisionOn(page);
  await decision.getByRole('button', { name: 'Request changes' }).click();
  await expect(decision.getByRole('alert')).toContainText('Say what should change');
  await page.keyboard.type('more politely');
  await decision.getByRole('button', { name: 'Request changes' }).click();
  await page.getByRole('button', { name: 'Start this review' }).click();
  await expect(decision).toContainText('Demo Admin asked for changes: more politely');
  await expect(decision).toContainText('try more politely');
  await expect(decision.getByText('+2', { exact: true })).toHaveCount(0);
  await decision.getByRole('button', { name: 'All changes' }).click();
  await expect(decision.getByText('+2', { exact: true }).first()).toBeVisible();

  await decision.getByRole('button', { name: 'Abort' }).click();
  await page.getByRole('button', { name: 'Abort run' }).click();
  expect((await runner.done).code).toBe(1);
  expect(sandbox.exists('published')).toBe(false);
  await expect(page.getByRole('status').getByText('Demo Admin aborted the run')).toBeVisible();
  await expect(page).toHaveTitle(/^Write the notice/);
});

test('a run made offline arrives on sync, and an answer given meanwhile takes effect on resume', async ({
  page,
  project,
  sandbox,
  server,
}) => {
  const network = await startProxy(server.port);
  await sandbox.ok(['login', network.url], { input: project.token });
  await sandbox.ok(['link', project.slug, '--server', network.url, '--share-files']);
  sandbox.write({ '.waypost/agents/writer.yaml': PROFILE, go: '' });
  await page.goto(`${project.url}/inbox`);
  network.decide = () => 'refuse';
  expect((await sandbox.run(['run', 'writer', 'Write the notice', '--no-wait'])).code).toBe(3);
  await expect(page.getByText('Nothing is waiting')).toBeVisible();

  network.decide = () => 'pass';
  await sandbox.ok(['sync']);
  await expect(page.getByText('Runner not listening')).toBeVisible();
  await page.getByRole('link', { name: 'Write the notice' }).click();
  await expect(page.getByRole('region', { name: 'Log of draft' })).toHaveText('1drafting');
  await decisionOn(page).getByRole('button', { name: 'Approve' }).click();
  await expect(decisionOn(page)).toBeHidden();
  await expect(page.getByText('The run goes on when it is resumed')).toBeVisible();

  await sandbox.ok(['resume', 'last']);
  expect([sandbox.read('draft.txt'), sandbox.exists('published')]).toEqual(['try \n', true]);
  await expect(page.getByRole('region', { name: 'Timeline' })).toContainText(/publish.*Completed/);
  network.stop();
});
