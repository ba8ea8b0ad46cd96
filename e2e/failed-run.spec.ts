import { expect, screenshots, test } from './support/fixtures';
import { expectAccessibleInBothThemes, RunScript } from './support/runs';

test('with no worker, a failed run says so, takes one request, and shows why a worker gave up', async ({
  page,
  project,
  openAs,
}) => {
  const run = new RunScript(project);
  run.stage('plan');
  const noise = (what: string) => Array.from({ length: 40 }, (_, n) => `${what} ${n}\n`).join('');
  const log = `${noise('compiled')}\x1b[31mTypeError\x1b[0m: cart is undefined\n${noise('    at frame')}1 failing\n`;
  run.stage('implement', { status: 'failed', exitCode: 1, log });
  run.add('run.finished', { status: 'failed', error: 'The command exited with code 1.' });
  await run.push();

  const [viewer] = await Promise.all([openAs('viewer'), page.goto(run.url)]);
  const failure = page.getByRole('region', { name: 'Failure' });
  await expect(failure.getByLabel('Lines of the error')).toHaveText(/^TypeError: cart.*1 failing$/);
  await expect(failure).toContainText('No worker is listening');
  await expectAccessibleInBothThemes(page, 'failed-run-alone');
  await viewer.goto(run.url);
  await expect(viewer.getByText('Viewers cannot retry a run.')).toBeVisible();

  await failure.getByLabel('Comment for the agent').fill('Plan for an empty cart.');
  await failure.getByRole('button', { name: 'Send back' }).dblclick();
  await expect(failure.getByRole('status')).toContainText('Demo Admin sent it back to “plan”');
  await expect(viewer.getByRole('region', { name: 'Checkpoints and notes' })).toContainText(
    'an empty cart',
  );

  run.add('run.stalled', { reason: 'Its folder is on the branch other.' });
  await run.push();
  await expect(failure).toContainText('Its folder is on the branch other.');
  await expect(failure.getByLabel('Comment for the agent')).toHaveValue('');
  await expectAccessibleInBothThemes(page, 'failed-run-stalled');

  await failure.getByRole('link', { name: 'Show in the whole log' }).click();
  await expect(page).toHaveURL(/#L41$/);
  await expect(
    page.getByRole('region', { name: 'Log of implement' }).getByText('TypeError'),
  ).toBeInViewport();
});

test('a paused run that a worker gave up on is in the inbox, and can be retried', async ({
  page,
  project,
}) => {
  const run = new RunScript(project);
  run.stage('plan');
  run.add('run.paused', { reason: 'interrupted' });
  run.add('run.stalled', { reason: 'Its folder, /work/shop, is gone.' });
  await run.push();
  await page.goto(`${project.url}/inbox`);
  await expect(page.getByText('Its folder, /work/shop, is gone')).toBeVisible();
  await page.getByRole('link', { name: 'Add a rate limit' }).click();
  const failure = page.getByRole('region', { name: 'Failure' });
  await expect(failure).toContainText('The worker cannot carry this run on');
  await screenshots(page, 'stalled-run');
  await failure.getByRole('button', { name: 'Retry' }).click();
  await expect(page.getByText('Demo Admin asked for a retry')).toBeVisible();
});
