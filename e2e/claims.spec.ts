// A page never claims more than it knows, and what it does show can be read on any screen.
import type { Locator, Page } from '@playwright/test';
import { expect, PHONE, screenshots, test } from './support/fixtures';
import { expectAccessibleInBothThemes, RunScript } from './support/runs';

const BASE = { 'src/limit.ts': 'export const limit = 10;\n' };
const WORK = { 'src/limit.ts': 'export const limit = 100;\n', 'src/new.ts': 'export {};\n' };

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

/** The words in it that stand on more than one line. */
function brokenWords(within: Locator): Promise<string[]> {
  return within.evaluate((element) => {
    const broken: string[] = [];
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const { 0: word, index } of texts.currentNode.textContent!.matchAll(/\S+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + word.length);
        if (new Set([...range.getClientRects()].map(({ y }) => y)).size > 1) broken.push(word);
      }
    }
    return broken;
  });
}

test('no page calls work done, approved or deleted that was not', async ({
  page,
  project,
  sandbox,
}) => {
  const paused = (title: string) => new RunScript(project, { title, files: BASE }).pause(WORK);
  const refused = await paused('Refused').decide(project.admin, 'abort');
  const stopped = await paused('Stopped').push();
  await project.api('/decisions', {
    command: { type: 'run.abort', key: 'abort-key', runId: stopped.id },
    actor: { kind: 'agent', name: 'claude' },
  });
  const stages = region(page, 'Timeline').getByRole('listitem');

  await test.step('a review that was aborted, by its reviewer or with its run', async () => {
    for (const run of [stopped, refused]) {
      await page.goto(run.url);
      await expect(stages).toHaveText([/plan.*Completed/, /implement.*Not approved/, /Not run/]);
      await expect(region(page, 'Stage implement')).toContainText('ResultNot approved');
    }
    await expectAccessibleInBothThemes(page, 'aborted');
    await page.goto(`${project.url}/runs/compare?a=${refused.id}&b=${stopped.id}`);
    await expect(page.getByRole('main').getByText('Not approved')).toHaveCount(2);
    await page.goto(`${project.url}/runs`);
    await expect(page.getByRole('link', { name: 'Refused', exact: true })).toBeVisible();
    await expect(page.getByRole('main').locator(':not(option):text-is("Completed")')).toHaveCount(
      0,
    );
    await sandbox.ok(['sync']);
    const { stdout } = await sandbox.run(['runs', 'show', refused.id, '--stages']);
    expect(stdout).toMatch(/implement +■ not approved/);
  });

  await test.step('a From that is later than To', async () => {
    await page.goto(`${refused.url}/changes`);
    await page.getByLabel('To', { exact: true }).selectOption({ index: 0 });
    await expect(page.getByText('No files have changed.')).toBeVisible();
    await page.getByLabel('From', { exact: true }).selectOption({ index: 2 });
    await expect(page.getByRole('status').getByText('From was later than To')).toBeVisible();
    await expect(page.getByRole('group', { name: 'src/new.ts' })).toContainText('added');
  });

  await test.step('a failure after an approval, and a long wait for it', async () => {
    const run = new RunScript(project, { files: BASE, minutesAgo: 600 }).pause(WORK);
    await run.wait(9 * 3600).decide(project.admin, 'approve');
    run.add('run.resumed', {});
    const error = 'The command exited with code 7.';
    run.stage('test', { status: 'failed', error });
    run.add('run.finished', { status: 'failed', error });
    await page.goto((await run.push()).url);
    await expect(region(page, 'Failure')).toContainText(error);
    await expect(page.getByText(error)).toHaveCount(1);
    await expect(page.getByRole('status').getByText('approved')).toHaveCount(0);
    await expect(region(page, 'Artifacts')).toHaveCount(0);
    await expect(region(page, 'Timeline')).toContainText(/Time cut short.*9h/);
    await expect(region(page, 'Checkpoints and notes')).toContainText(/src\/limit.ts.*src\/new.ts/);
  });

  await test.step('a result whose gate ran on earlier files', async () => {
    const run = await paused('Finished').decide(project.admin, 'approve');
    run.add('run.resumed', {});
    run.stage('test', { files: { 'src/late.ts': 'export {};\n' } });
    run.add('run.finished', { status: 'completed' });
    await page.goto((await run.push()).url);
    await expect(region(page, 'Result')).toContainText(/1 gate: 1 stale.*3 files changed in all/);
    await expectAccessibleInBothThemes(page, 'completed');
  });
});

test('tables, logs and pictures can be read in either theme, in the fonts that ship', async ({
  page,
  project,
}) => {
  const colours = ['30', '38;5;16', '38;2;0;0;0', '30;47', '48;5;231', '38;5;18;44', '7', '32'];
  const log = colours.map((colour) => `\x1b[${colour}mthe colour ${colour}\x1b[0m\n`).join('');
  const row = (cell: string) => `${`| ${cell} `.repeat(12)}|\n`;
  const run = new RunScript(project);
  run.stage('plan', { log });
  const circle = '<circle cx="40" cy="40" r="30"/>';
  const ids = {
    table: await run.artifact(
      'wide.md',
      row('Subscription') + row('-') + row('`renewalDate` lapsed'),
    ),
    log: await run.artifact('build.log', log),
    svg: await run.artifact(
      'chart.svg',
      `<svg xmlns="http://www.w3.org/2000/svg" width="80" height="80">${circle}</svg>`,
    ),
  };
  await page.goto((await run.push()).url);
  await expect(region(page, 'Log of plan')).toContainText('the colour 32');
  await region(page, 'Log of plan').scrollIntoViewIfNeeded();
  await expectAccessibleInBothThemes(page, 'log-colours');
  const fonts = await page.evaluate(async () =>
    [...(await document.fonts.ready)].flatMap((font) =>
      font.status === 'loaded' ? font.family : [],
    ),
  );
  expect(fonts).toEqual(expect.arrayContaining(['Inter Variable', 'JetBrains Mono Variable']));

  await page.goto(`${run.url}/artifacts/${ids.log}`);
  await expect(page.locator('pre')).toHaveText(colours.map((one) => `the colour ${one}`).join(' '));
  await expect(page.getByText('the colour 32')).toHaveCSS('color', 'rgb(111, 217, 154)');
  await screenshots(page, 'log-artifact');

  await page.emulateMedia({ colorScheme: 'dark' });
  await page.goto(`${run.url}/artifacts/${ids.svg}`);
  const picture = page.getByRole('img', { name: 'chart.svg' });
  await expect(picture).toHaveCSS('background-color', 'rgb(255, 255, 255)');
  await screenshots(page, 'svg-artifact');
  await page.getByRole('button', { name: 'Show on dark' }).click();
  await expect(picture).toHaveCSS('background-color', 'rgb(23, 24, 28)');

  await page.setViewportSize(PHONE);
  await page.goto(`${run.url}/artifacts/${ids.table}`);
  expect(await brokenWords(page.getByRole('table'))).toEqual([]);
  await screenshots(page, 'table-artifact');
});

test('on a phone, a thumb reaches any line and any file, and no command breaks in a flag', async ({
  openAs,
  project,
}) => {
  const long = Array.from({ length: 80 }, (_, n) => `export const step${n + 1} = 0;\n`).join('');
  const run = new RunScript(project, { files: BASE }).pause({ ...WORK, 'src/long.ts': long });
  const failed = await new RunScript(project).finish('failed').push();
  const phone = await openAs('member', { viewport: PHONE, hasTouch: true, isMobile: true });
  await phone.goto((await run.push()).url);

  await phone.locator('code', { hasText: 'step60 =' }).tap();
  const comment = phone.getByRole('button', { name: 'Comment on added line 60' });
  await expect.poll(async () => (await comment.boundingBox())?.height).toBeGreaterThanOrEqual(44);
  const tooSmall = await phone
    .locator('main button:not(.diff-sign), main summary, main select')
    .evaluateAll((all) =>
      all
        .filter((one) => one.checkVisibility() && one.getBoundingClientRect().height < 40)
        .map((one) => one.outerHTML),
    );
  expect(tooSmall).toEqual([]);
  await comment.tap();
  await expect(phone.getByRole('textbox', { name: 'Your comment on line 60' })).toBeFocused();

  const list = phone
    .getByRole('group', { name: 'src/long.ts' })
    .getByRole('button', { name: 'Go to another file' });
  await expect(list).toBeInViewport();
  await list.tap();
  await phone.getByRole('dialog').getByRole('link', { name: 'limit.ts' }).tap();
  await expect(phone.locator('code', { hasText: 'limit = 100' })).toBeInViewport();

  await phone.goto(failed.url);
  const command = phone.locator('code', { hasText: '--take-over' });
  for (const width of [320, 340, 360]) {
    await phone.setViewportSize({ ...PHONE, width });
    expect(await brokenWords(command)).toEqual([]);
  }
});
