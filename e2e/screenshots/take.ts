// The runs that the docs' pictures are about are made by the built CLI, on the sample project.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { db } from '@/lib/server/store/db';
import { converse } from '../../scripts/demo-conversation.mjs';
import { CLI } from '../../test/support/sandbox';
import { expect, PHONE, screenshots, test } from '../support/fixtures';
import { paths } from '../support/surface';
import { playWeek } from './week';

const PROFILES = {
  '.waypost/agents/check.yaml': 'stages:\n  - name: test\n    run: npm test\n    retries: 1\n',
  '.waypost/agents/survey.yaml': 'stages:\n  - name: search\n    run: grep -rn toFixed src\n',
};

async function loaded(page: Page) {
  // A diff's files that are folded, or far below the window, are never fetched.
  const inView = (all: Element[]) =>
    all.some((one) => one.checkVisibility() && one.getBoundingClientRect().top < innerHeight);
  await expect.poll(() => page.getByText(/^Loading/).evaluateAll(inView)).toBe(false);
  await page.evaluate(() => document.fonts.ready);
}

async function take(page: Page, name: string) {
  await loaded(page);
  await page.mouse.move(0, 0);
  await page.screenshot({ path: `docs/images/${name}.png`, animations: 'disabled' });
}

test('take the pictures for the docs', async ({ page, project, sandbox }) => {
  await playWeek(project);
  cpSync('examples/shop', sandbox.root, { recursive: true });
  sandbox.write(PROFILES).commitAll();
  sandbox.git('config', 'user.name', 'Demo Developer');
  await sandbox.ok(['run', 'survey', 'List every place that rounds a price']);
  await sandbox.run(['run', 'check', 'Run the tests before the release']);
  await sandbox.ok([
    ...['--by', 'investigator', 'handoff', 'write', 'half-cents'],
    '--title=Half cents round down',
    '--goal=Every total is right to the cent',
    '--pointer=src/cart.js:6 — rounds each line',
    '--question=Should a refund round half a cent away from zero?',
    '--lesson=code: Never round money with toFixed. Why: it turns 1.005 into 1.00',
  ]);
  await sandbox.ok(['runs', 'finish', 'last']);
  sandbox.commitAll('Add the handoff').git('switch', '-c', 'fix/half-cents');
  const runner = sandbox.start(['run', 'ship', 'Round half cents up everywhere']);

  await page.goto(`${project.url}/inbox`);
  const link = page.getByRole('link', { name: 'Round half cents up everywhere', exact: true });
  await expect(link).toBeVisible();
  await page.setViewportSize({ width: 1360, height: 760 });
  await take(page, 'inbox');
  await page.getByRole('link', { name: 'Runs', exact: true }).click();
  await expect(page.getByRole('heading', { name: 'Runs' })).toBeVisible();
  await take(page, 'history');

  await page.setViewportSize({ width: 1360, height: 900 });
  await link.click();
  await expect(page.getByRole('region', { name: 'Decision' })).toContainText('export function');
  await take(page, 'run');
  await page.setViewportSize(PHONE);
  await take(page, 'phone');

  await page.setViewportSize({ width: 1360, height: 900 });
  await page.getByRole('button', { name: 'Approve' }).click();
  await runner.done;
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(page.getByRole('region', { name: 'Log of test' })).toContainText('fail 0');
  await expect(page.getByTitle('Started, and duration').locator('..')).toContainText('Completed');
  await take(page, 'timeline');
});

test('take the picture of a conversation', async ({ page, project, sandbox }) => {
  const data = { sharePrompts: true, shareCommands: true };
  await db().project.update({ where: { id: project.id }, data });
  cpSync('examples/shop', sandbox.root, { recursive: true });
  sandbox.commitAll();
  sandbox.git('config', 'user.name', 'Demo Developer');
  await sandbox.ok(['sync']);
  const { root: cwd, env, base } = sandbox;
  await converse({ cli: CLI, cwd, env, transcripts: join(base, 'transcripts') });
  await sandbox.ok(['sync']);

  await page.setViewportSize({ width: 1360, height: 1500 });
  await page.goto(`${project.url}/runs/${(await project.api('/runs')).runs[0].id}`);
  await expect(page.getByText('Total diff')).toBeVisible();
  await take(page, 'conversation');
});

test('photograph every page, with a week of work', async ({ page, project, openAs }) => {
  process.env.SCREENSHOTS ??= '.cache/screenshots';
  const pages = await playWeek(project);
  const signedOut = await openAs('nobody');
  // A page with no id in its address needs no entry in the week.
  for (const { path } of paths('page')) {
    const address = path.replace('[project]', project.slug);
    const name = path.replace('/[project]/', '').replace(/^\//, 'site-').replaceAll('/', '-');
    if (!address.includes('[') && !['/', '/[project]'].includes(path)) pages[name] ??= address;
  }
  for (const [name, address] of Object.entries(pages)) {
    if (!name.match(process.env.PAGES ?? '')) continue;
    const visitor = /sign-in|invitation|reset-password/.test(name) ? signedOut : page;
    expect((await visitor.goto(address))?.status(), address).toBe(200);
    await loaded(visitor);
    await screenshots(visitor, name);
  }
});
