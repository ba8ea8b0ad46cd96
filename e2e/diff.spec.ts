import * as fs from 'node:fs';
import type { Page } from '@playwright/test';
import type { Sandbox } from '../test/support/sandbox';
import { expect, expectAccessible, PHONE, screenshots, test } from './support/fixtures';

const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join('');

const fileOf = (page: Page, name: string) => page.getByRole('group', { name, exact: true });

/** Saves the files before and after an edit, and returns the address of their diff. */
async function changesOf(sandbox: Sandbox, slug: string, edit: () => void) {
  await sandbox.ok(['checkpoint', 'save', 'Before']);
  edit();
  await sandbox.ok(['checkpoint', 'save', 'After']);
  await sandbox.ok(['sync']);
  const [run] = await sandbox.json(['runs', 'list']);
  return `/${slug}/runs/${run.id}/changes`;
}

test('a reviewer comments on a line, the agent reworks it, and the second review shows only what is new', async ({
  page,
  project,
  sandbox,
}) => {
  sandbox.write({
    'src/limits.js': 'export const windowMs = 1000;\nexport const limit = 10;\n',
    '.waypost/agents/dev.yaml':
      'stages:\n  - { name: implement, run: sh agent.sh, approval: true }\n',
    'agent.sh': `
      if [ -z "$WAYPOST_FEEDBACK" ]; then limit=10000; echo '# Limits' > README.md
      else limit=100; printf %s "$WAYPOST_FEEDBACK" > "$HOME/feedback"; fi
      printf 'export const windowMs = 1000;\\nexport const limit = %s;\\n' $limit > src/limits.js`,
  });
  const runner = sandbox.start(['run', 'dev', 'Raise the rate limit']);
  const [address] = await runner.waitForOutput(new RegExp(`/${project.slug}/runs/[\\w-]+`));
  await runner.waitForOutput(/Waiting for approval/);
  await sandbox.ok(['sync']);
  await page.goto(address);

  const limits = fileOf(page, 'src/limits.js');
  await expect(fileOf(page, 'README.md')).toContainText('# Limits');
  await expect(limits.locator('mark')).toHaveText(['10', '10000']);
  await limits.getByRole('button', { name: 'Comment on added line 2' }).click();
  await limits.getByRole('textbox').fill('Too high: use 100.');
  await limits.getByRole('button', { name: 'Add comment' }).click();
  await expect(limits.getByRole('article')).toContainText('Too high: use 100.');
  await screenshots(page, 'diff-review');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Request changes' }).click();

  await page.getByRole('button', { name: 'Start this review' }).click();
  const feedback = fs.readFileSync(`${sandbox.env.HOME}/feedback`, 'utf8');
  expect(feedback).toMatch(/src\/limits\.js:2\b.*Too high: use 100\./s);
  await expect(limits.locator('mark')).toHaveText(['10000', '100']);
  await expect(limits.getByRole('article')).toContainText('on the earlier version');
  await expect(fileOf(page, 'README.md')).toBeHidden();
  await screenshots(page, 'diff-second-review');

  await page.getByRole('button', { name: 'Approve', exact: true }).click();
  expect((await runner.done).code).toBe(0);
});

test('the changes page shows every kind of change, links to lines, and compares any two checkpoints', async ({
  page,
  project,
  sandbox,
  openAs,
}) => {
  const code = lines(60, (n) => `export const price${n} = cents(${n}, 'EUR'); // per item`);
  const settings = (word: string, debug: string) =>
    `DB_PASSWORD = '${word}2041'\nDEBUG = ${debug}\n`;
  const moved = lines(12, (n) => `Step ${n} of the guide.`);
  sandbox.write({
    'src/cart/prices.ts': code,
    'docs/old.md': moved,
    'deploy.sh': 'echo deploy\n',
    'gone.txt': 'Bye\n',
    'data.bin': Buffer.of(0, 1),
    'package-lock.json': '{ "lockfileVersion": 2 }\n',
    '.env': 'PASSWORD=first-value\n',
    'settings.py': settings('Falcon', 'False'),
  });
  const address = await changesOf(sandbox, project.slug, () => {
    for (const name of ['docs/old.md', 'gone.txt']) fs.rmSync(sandbox.path(name));
    fs.chmodSync(sandbox.path('deploy.sh'), 0o755);
    sandbox.write({
      'src/cart/prices.ts': code.replace("cents(30, 'EUR')", "cents(30, 'USD')"),
      'src/page.html': '<script>alert(1)</script>\u202e\n',
      'docs/guide.md': `${moved}One more step.\n`,
      'data.bin': Buffer.of(0, 1, 2),
      'package-lock.json': '{ "lockfileVersion": 3 }\n',
      '.env': 'PASSWORD=second-value\n',
      'settings.py': settings('Harbor', 'True'),
    });
  });
  await page.goto(address);

  const prices = fileOf(page, 'src/cart/prices.ts');
  await expect(page.getByText('9 files changed')).toBeVisible();
  await expect(prices.locator('mark')).toHaveText(['EUR', 'USD']);
  await expect(prices.getByText('export').first()).toHaveAttribute('style', /light-dark/);
  await expect(fileOf(page, 'docs/old.md → docs/guide.md')).toContainText('One more step.');
  await expect(fileOf(page, 'src/page.html')).toContainText('<script>alert(1)</script>⟨U+202E⟩');
  await expect(fileOf(page, 'deploy.sh')).toContainText('Mode 644 → 755');
  await expect(fileOf(page, 'data.bin')).toContainText('Binary file, 2 B → 3 B');
  await expect(fileOf(page, '.env')).toContainText('Withheld');
  const masked = fileOf(page, 'settings.py');
  await masked.scrollIntoViewIfNeeded();
  await expect(masked).toContainText('Secrets masked');
  await expect(masked).toContainText('DEBUG = True');
  await expect(masked.getByText(/DB_PASSWORD/)).toHaveCount(2);
  await expect(masked).not.toContainText('2041');
  await page.evaluate(() => window.scrollTo(0, 0));
  await expect(page.getByText('second-value')).toHaveCount(0);
  await screenshots(page, 'diff-changes');
  await expectAccessible(page);

  const lock = fileOf(page, 'package-lock.json');
  await expect(lock).not.toContainText('lockfileVersion');
  await lock.getByRole('button', { name: /Generated/ }).click();
  await expect(lock).toContainText('lockfileVersion');
  await prices.getByRole('button', { name: '26 unchanged lines' }).click();
  await expect(prices).toContainText('price1 =');

  await page.getByRole('button', { name: 'Split' }).click();
  await expect(prices.locator('.diff-pair', { hasText: 'USD' })).toContainText('EUR');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expectAccessible(page);
  await screenshots(page, 'diff-split');

  await prices.getByRole('link', { name: '5', exact: true }).last().click();
  await expect(page).toHaveURL(/#file=src\/cart\/prices.ts&line=R5$/);
  const viewer = await openAs('viewer', { viewport: PHONE, hasTouch: true });
  await viewer.goto(page.url());
  await expect(viewer.locator('[data-selected]')).toContainText('price5 =');
  await expect(viewer.locator('[data-selected]')).toBeInViewport();
  await expect(viewer.getByRole('button', { name: /^Comment on/ })).toHaveCount(0);
  await expectAccessible(viewer);

  const member = await openAs('member', { viewport: PHONE, hasTouch: true });
  await member.goto(page.url());
  await member.getByRole('button', { name: 'Comment on line 5', exact: true }).tap();
  await member.getByRole('textbox', { name: 'Your comment on line 5' }).fill('Still in euros?');
  await screenshots(member, 'diff-comment');
  await member.getByRole('button', { name: 'Add comment' }).tap();
  await expect(prices.getByRole('article')).toContainText('Still in euros?');
  await viewer.goto(address.replace('/changes', ''));
  await viewer.getByRole('link', { name: 'src/cart/prices.ts:5' }).click();
  await expect(viewer.getByRole('article').filter({ hasText: 'Still in euros?' })).toHaveAttribute(
    'data-selected',
  );

  await page.getByLabel('To', { exact: true }).selectOption({ label: '1. Before' });
  await expect(page.getByText('No files have changed.')).toBeVisible();
  await page.getByLabel('From', { exact: true }).selectOption({ label: '2. After' });
  await expect(prices.locator('mark')).toHaveText(['EUR', 'USD']);
});

test('a diff of 500 files fetches only those near the screen', async ({
  page,
  project,
  sandbox,
}) => {
  const files = (value: number) =>
    Object.fromEntries(
      Array.from({ length: 500 }, (_, n) => [
        `src/part${Math.floor(n / 50)}/file${String(n).padStart(3, '0')}.ts`,
        lines(12, (line) => `export const item${n}x${line} = ${line === 6 ? value : 0};`),
      ]),
    );
  sandbox.write(files(1));
  const address = await changesOf(sandbox, project.slug, () => sandbox.write(files(2)));
  let fetched = 0;
  page.on('request', (request) => (fetched += Number(request.url().includes('/diffs/file'))));
  await page.goto(address);
  await expect(page.getByText('500 files changed')).toBeVisible();

  await page.getByRole('link', { name: 'file499.ts' }).click();
  await expect(page.locator('code', { hasText: 'item499x6 = 2' })).toBeInViewport();
  expect(fetched).toBeLessThan(50);
  await page.getByLabel('Filter files').fill('file25');
  await expect(page.getByText('10 of 500 files changed')).toBeVisible();
});
