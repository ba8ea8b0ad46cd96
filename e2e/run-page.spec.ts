import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { putBlob } from '@/lib/server/store/blobs';
import { expect, test } from './support/fixtures';
import { expectAccessibleInBothThemes, RunScript } from './support/runs';

const HTML =
  '<script>document.title = "ran"</script><img src=x onerror="document.title = \'ran\'">';
const SVG =
  '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><script>top.document.title = "ran"</script></svg>';

test('a run shows its attempts to time, with their evidence and what they cost', async ({
  page,
  project,
}) => {
  const remote = 'git@git.example.com:team/shop.git';
  const run = new RunScript(project, { remote, branch: 'fix/cents', commit: 'c0ffee12'.repeat(5) });
  run.stage('plan', {
    seconds: 20,
    provider: 'claude',
    usage: { costUsd: 0.5, inputTokens: 1200, outputTokens: 80 },
  });
  const { attemptId } = run.stage('implement', {
    seconds: 40,
    status: 'failed',
    exitCode: 2,
    provider: 'codex',
  });
  const evidence = { command: 'npm run lint', exitCode: 0, durationMs: 900, log: 'No problems' };
  run.add('gate.recorded', { name: 'lint', result: 'pass', attemptId, evidence, tree: run.tree });
  run.stage('implement', {
    seconds: 80,
    paths: ['src/cart.ts'],
    log: '\x1b[32m✔ 12 passed\x1b[0m\n',
  });
  run.add('gate.recorded', { name: 'manual check', result: 'pass' });
  const note = { done: 'Prices are cents', open: 'Tax rounding', next: 'Run the tests' };
  run.add('checkpoint.saved', { kind: 'note', message: 'A note', note });
  await run.push();
  await new RunScript(project, { title: 'Rework the cart' }).pause(['src/cart.ts']).push();

  await page.goto(`${project.url}/runs/${run.id.slice(0, 8)}`);
  await expect(page.getByRole('link', { name: 'fix/cents' })).toHaveAttribute(
    'href',
    'https://git.example.com/team/shop/tree/fix/cents',
  );
  await expect(page.getByText('at least $0.50')).toBeVisible();
  await expect(
    page.getByText('Another live run is changing the same files').locator('..'),
  ).toContainText(/Rework the cart.*src\/cart\.ts/);
  const width = async (name: string) =>
    (await page.getByRole('img', { name }).boundingBox())!.width;
  expect((await width('Attempt 2: Completed')) / (await width('Attempt 1: Failed'))).toBeCloseTo(
    2,
    1,
  );
  await expect(page.getByRole('region', { name: 'Gates' }).getByRole('listitem')).toHaveText([
    /lint.*Stale.*Ran/,
    /manual check.*Only reported/,
  ]);
  await expect(page.getByText('✔ 12 passed')).toHaveCSS('color', 'rgb(111, 217, 154)');
  await expect(page.getByText('Tax rounding')).toBeVisible();
  await expectAccessibleInBothThemes(page, 'run');

  await page.getByRole('link', { name: 'Attempt 1' }).click();
  const stage = page.getByRole('region', { name: 'Stage implement' });
  await expect(stage).toContainText(/Exit code2.*Costunknown/);
  await stage.getByRole('link', { name: 'Input' }).click();
  await expect(stage).toContainText('The prompt of implement');

  await page.getByRole('textbox', { name: 'Write a note' }).fill('Looks **right** so far');
  await page.getByRole('button', { name: 'Add note' }).click();
  await expect(
    page.getByRole('listitem').filter({ hasText: 'Demo Admin left a note' }),
  ).toContainText('Looks **right** so far');

  await run.fallSilent();
  await page.reload();
  await expect(page.getByText('No runner is listening')).toBeVisible();
});

test('a log of 100,000 lines is searchable, linkable and live, and draws only what is in view', async ({
  page,
  project,
}) => {
  const run = new RunScript(project);
  const attemptId = run.add('attempt.started', { stage: 'plan' });
  const line = (n: number) =>
    n % 40_000 === 0 ? `\x1b[31mneedle\x1b[0m at ${n}\n` : `step ${n} is fine\n`;
  run.log(attemptId, Array.from({ length: 100_000 }, (_, n) => line(n + 1)).join(''));
  await run.push();
  await page.goto(run.url);
  const log = page.getByRole('region', { name: 'Log of plan' });
  await log.scrollIntoViewIfNeeded();
  await expect(log.getByText('step 100000 is fine')).toBeInViewport();
  expect(await log.getByRole('link').count()).toBeLessThan(100);

  run.log(attemptId, 'one more, live\n');
  await run.push();
  await expect(log.getByText('one more, live')).toBeVisible();

  await page.getByRole('searchbox', { name: 'Search the log' }).fill('NEEDLE at');
  await expect(page.getByText('1 of 2 lines')).toBeVisible();
  await page.keyboard.press('Enter');
  await expect(log.locator('[aria-current]')).toHaveText('80000needle at 80000');
  await log.getByRole('link', { name: '80001' }).click();
  await expect(page).toHaveURL(/#L80001&find=NEEDLE\+at$/);
  await page.reload();
  await expect(log.getByText('step 80001 is fine')).toBeInViewport();
});

test('artifacts show as what they are, and HTML in them or in a log never runs', async ({
  page,
  project,
}) => {
  const run = new RunScript(project, { title: `Title ${HTML}` });
  run.stage('plan', { log: `${HTML}\n` });
  const ids = {
    markdown: await run.artifact('plan.md', `# Plan\n\n${HTML}\n\n[click](javascript:alert(1))`),
    html: await run.artifact('report.html', HTML),
    svg: await run.artifact('chart.svg', SVG),
    secret: run.add('artifact.saved', { path: '.env', blob: 'a'.repeat(64), bytes: 9 }),
    late: run.add('artifact.saved', {
      path: 'late.txt',
      blob: createHash('sha256').update('arrived').digest('hex'),
      bytes: 7,
    }),
  };
  run.add('artifact.withheld', { artifactId: ids.secret, reason: 'holds a secret' });
  await run.push();
  const open = (id: string) => page.goto(`${run.url}/artifacts/${id}`);
  const expectText = async (within = page.getByRole('main')) => {
    await expect(within).toContainText(HTML);
    await expect(page.locator('main script, main img')).toHaveCount(0);
    expect(await page.title()).not.toBe('ran');
  };

  await page.goto(run.url);
  await expectText(page.getByRole('region', { name: 'Log of plan' }));
  await page.getByRole('link', { name: 'plan.md' }).click();
  await expect(page.getByRole('heading', { name: 'Plan', exact: true })).toBeVisible();
  await expectText(page.locator('.markdown'));
  await expect(page.getByRole('link', { name: 'click' })).toHaveCount(0);

  await open(ids.html);
  await expectText(page.locator('pre'));
  await expectAccessibleInBothThemes(page, 'artifact');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download' }).click(),
  ]);
  expect(await readFile(await download.path(), 'utf8')).toBe(HTML);

  await open(ids.svg);
  await expect(page.getByRole('img', { name: 'chart.svg' })).toHaveJSProperty('naturalWidth', 40);
  expect(await page.title()).not.toBe('ran');
  await open(ids.secret);
  await expect(page.getByText('holds a secret')).toBeVisible();
  await open(ids.late);
  await expect(page.getByText('Not uploaded yet')).toBeVisible();
  await putBlob(project.id, Buffer.from('arrived'));
  await expect(page.getByText('arrived')).toBeVisible();
});

test('an open page says that it is offline, catches up afterwards, and keeps its theme', async ({
  page,
  project,
  context,
}) => {
  await page.goto(`${project.url}/runs`);
  await expect(page.getByRole('region', { name: 'Getting started' })).toBeVisible();
  await expectAccessibleInBothThemes(page, 'empty');
  await context.setOffline(true);
  await expect(page.getByText('Offline. This page may be out of date.')).toBeVisible();
  await new RunScript(project).push();
  await context.setOffline(false);
  await expect(page.getByRole('link', { name: 'Add a rate limit', exact: true })).toBeVisible();
  await expect(page.getByText('Offline.')).toBeHidden();

  await page.getByRole('button', { name: 'Dark theme' }).click();
  await page.reload();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(17, 18, 21)');
});
