import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { Sandbox, waitFor } from '../test/support/sandbox';
import { hydrated, screenshots, watch } from './support/pages';

test('the demo pauses a real pipeline, and an approval in the browser completes it', async ({
  page,
}) => {
  const person = new Sandbox();
  // WAYPOST_INSTALLING makes a missing package an error here, not an install in mid-test.
  const env = {
    ...process.env,
    WAYPOST_HOME: person.home,
    WAYPOST_INSTALLING: '1',
    FORCE_COLOR: '0',
  };
  const demo = spawn(process.execPath, ['scripts/demo.mjs'], { env });
  const exited = once(demo, 'exit');
  let printed = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (text) => (printed += text));
  const shown = (pattern: RegExp) =>
    waitFor(
      () => {
        if (demo.exitCode !== null) throw new Error(`The demo ended:\n${printed}`);
        return printed.match(pattern);
      },
      () => `${pattern} in:\n${printed}`,
      150_000,
    );
  const problems = watch(page);

  try {
    const [, link] = await shown(/works once:\s+(http\S+)\n/);
    const [, runPage] = await shown(/Waiting for approval.*: (http\S+)\n/);
    await page.goto(link!);
    await expect(page.getByRole('link', { name: /Half cents round down/ })).toBeVisible();
    await screenshots(page, 'demo-inbox');
    await page.getByRole('link', { name: /Round half cents up everywhere/ }).click();
    await page.waitForURL(`${runPage}**`);
    await hydrated(page);
    await expect(page.getByText('roundCents(amount)').first()).toBeVisible();
    await screenshots(page, 'demo-run');
    expect(printed).not.toContain('pass 4');

    await page.getByRole('button', { name: 'Approve' }).click();
    await shown(/Approved by Demo Reviewer on the web[^]*pass 4[^]*completed[^]*stays up/);
    await page
      .getByRole('link', { name: /^Inbox/ })
      .first()
      .click();
    await page.getByRole('link', { name: /git push --force/ }).click();
    await page.getByRole('button', { name: 'Allow' }).click();
    await expect(page.getByText(/Allowed by Demo Reviewer/).first()).toBeVisible();
    await page.getByRole('link', { name: 'Tasks' }).first().click();
    await page.getByRole('link', { name: /Some totals are a cent too low/ }).click();
    await expect(page.getByText('Traced it to toFixed(2)').first()).toBeVisible();

    await page.getByRole('link', { name: 'Runs' }).first().click();
    await page.getByRole('link', { name: /^Sample: make shipping free/ }).click();
    const overview = page.getByRole('region', { name: 'Overview' });
    await expect(overview).toContainText(
      /\(est\.\).*Tests passed.*it went through.*3 files changed/s,
    );
    const [asked, built] = [0, 1].map((index) => page.getByRole('article').nth(index));
    await expect(asked.getByRole('group', { name: 'Subagent Explore' })).toContainText(
      /tokens.*Grep/,
    );
    await expect(built).toContainText(/Tests failed.*Tests passed/);
    await expect(page.getByRole('list', { name: 'Turns' })).toContainText(
      /Before the first.*Turn 2/s,
    );
    await screenshots(page, 'demo-conversation');
  } finally {
    demo.kill('SIGINT');
    await exited;
  }

  expect([demo.exitCode, problems, existsSync(person.home)]).toEqual([0, [], false]);
  await expect(fetch(page.url())).rejects.toThrow();
  await person.remove();
});
