// The main job, for stories that bring a server of their own.
import { expect, type Page } from '@playwright/test';
import type { TestServer } from '../../test/support/server';
import { watch } from './pages';

export const PIPELINE = {
  '.waypost/agents/ship.yaml': `stages:
  - name: plan
    run: printf '# Ten percent off\\n' > plan.md
    artifacts: [plan.md]
    approval: true
  - name: ship
    run: echo done > shipped.txt
`,
};

/** A project and a reviewer. `link` is the environment that connects a workspace. */
export async function enrol(server: TestServer) {
  await server.admin('project', 'create', 'shop');
  await server.admin('user', 'create', 'reviewer@example.com', '--project', 'shop');
  const [{ token }, { url }] = await Promise.all([
    server.admin('token', 'create', 'shop'),
    server.admin('sign-in-link', 'reviewer@example.com'),
  ]);
  const link = {
    WAYPOST_URL: server.url,
    WAYPOST_PROJECT: 'shop',
    WAYPOST_TOKEN: token,
    WAYPOST_SHARE_FILES: '1',
  };
  return { signInUrl: url as string, link };
}

/** Signs in, finds the run in the inbox, reads its artifact, approves, and sees it finish. */
export async function approveInBrowser(page: Page, signInUrl: string): Promise<void> {
  const problems = watch(page);
  await page.goto(signInUrl);
  await page.goto(new URL('/shop/inbox', signInUrl).href);
  await page.getByRole('link', { name: /Add a discount/ }).click();
  await expect(page.getByRole('heading', { name: 'Ten percent off' }).first()).toBeVisible();
  await expect(page.getByRole('group', { name: 'plan.md', exact: true })).toBeVisible();
  await page.getByRole('button', { name: 'Approve', exact: true }).click();
  await expect(page.getByRole('listitem').filter({ hasText: /^Completed$/ })).toBeVisible();
  expect(problems).toEqual([]);
}
