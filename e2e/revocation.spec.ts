// Access ends in what is open already. The changes are made from another process, as a replica's are.
import type { Page, Route } from '@playwright/test';
import { changeRole, removeMember } from '@/lib/server/features/accounts/members';
import { updateProject } from '@/lib/server/features/accounts/projects';
import { endOtherSessions } from '@/lib/server/features/accounts/sessions';
import { createToken, listTokens, revokeToken } from '@/lib/server/features/accounts/tokens';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { sha256 } from '@/lib/server/hash';
import { db } from '@/lib/server/store/db';
import { pausedRun } from '../test/support/events';
import { startProxy } from '../test/support/proxy';
import { Sandbox } from '../test/support/sandbox';
import { expect, expectAccessible, newPerson, screenshots, test } from './support/fixtures';
import { PIPELINE } from './support/main-job';

const TITLE = 'Add a rate limit';
const SOURCE = 'export const total = 1;\n';
const approve = (page: Page) => page.getByRole('button', { name: /^Approve/ });

test('open tabs lose their buttons with a role, and their content with a membership', async ({
  project,
  openAs,
}) => {
  const { events, runId } = pausedRun();
  await project.push(...events);
  const person = await newPerson(project.slug, 'member');
  const seat = { projectId: project.id, userId: person.id };
  const [run, inbox] = [await openAs(person), await openAs(person)];
  await run.goto(`${project.url}/runs`);
  await run.getByRole('link', { name: TITLE, exact: true }).click();
  await inbox.goto(new URL('/inbox', project.url).href);
  await expect(approve(run)).toBeVisible();
  await expect(inbox.getByText(TITLE)).toBeVisible();

  await changeRole({ ...seat, role: 'viewer' }, OPERATOR);
  await expect(approve(run)).toBeHidden();
  await expect(run).toHaveURL(new RegExp(runId.slice(0, 8)));

  await removeMember(seat, OPERATOR);
  for (const page of [run, inbox]) {
    await expect(page.getByText(`You no longer have access to ${project.slug}`)).toBeVisible();
    expect(await page.content()).not.toContain(TITLE);
  }
  await expectAccessible(inbox);
  await screenshots(inbox, 'access-lost');
  await run.goBack();
  await expect(run.getByRole('heading', { name: 'Not found' })).toBeVisible();
  expect(await run.content()).not.toContain(TITLE);
});

test('a tab whose session ends says so, and keeps only its address', async ({ page, project }) => {
  await project.push(...pausedRun().events);
  await page.goto(`${project.url}/runs`);
  await expect(page.getByText(TITLE)).toBeVisible();
  await endOtherSessions(db(), project.admin.id);
  await expect(page.getByText('Your session has ended.')).toBeVisible();
  expect(new URL(page.url()).searchParams.get('next')).toBe(`/${project.slug}/runs`);
  expect(await page.content()).not.toContain(TITLE);
  await page.goto(`${project.url}/inbox`);
  await expect(page.getByText('Your session has ended.')).toBeVisible();
});

test('a page that meets the end of its access before its feed does keeps nothing either', async ({
  project,
  openAs,
}) => {
  await project.push(...pausedRun().events);
  const ends = {
    'Your session has ended.': (userId: string) => endOtherSessions(db(), userId),
    [`You no longer have access to ${project.slug}`]: (userId: string) =>
      removeMember({ projectId: project.id, userId }, OPERATOR),
  };
  for (const [words, end] of Object.entries(ends)) {
    const person = await newPerson(project.slug, 'member');
    const page = await openAs(person);
    const polls: Route[] = [];
    await page.route('**/changes/summary*', (route) => void polls.push(route));
    await page.goto(`${project.url}/runs`);
    await expect.poll(() => polls.length).toBe(1);
    await end(person.id);
    // News that left the server before the end makes the page refresh itself.
    await polls[0]!.fulfill({ json: { cursor: 0, changed: [], more: true } });
    await expect(page.getByText(words)).toBeVisible();
    expect(await page.content()).not.toContain(TITLE);
  }
});

test('a waiting runner says that its token was revoked, and carries on with a new one', async ({
  page,
  project,
  sandbox,
  server,
}) => {
  const runner = sandbox.write(PIPELINE).start(['run', 'ship', 'Add a discount']);
  await page.goto(`${project.url}/inbox`);
  await page.getByRole('link', { name: /Add a discount/ }).click();
  await expect(page.getByRole('heading', { name: 'Ten percent off' }).first()).toBeVisible();
  await sandbox.ok(['sync']);

  const [old] = await listTokens(project.id);
  await revokeToken({ projectId: project.id, id: old!.id }, OPERATOR);
  await runner.waitForOutput(/No decision can reach this run.*revoked.*waypost login/s);

  const user = project.developer;
  const { token } = await createToken(project.id, { name: 'new laptop', user }, OPERATOR);
  await sandbox.ok(['login', server.url], { input: token });
  await approve(page).click();
  expect((await runner.done).code).toBe(0);
});

test('a workspace that has not heard that contents were switched off still sends its paths', async ({
  project,
  server,
}) => {
  const proxy = await startProxy(Number(new URL(server.url).port));
  let offeredContents = false;
  proxy.decide = async ({ url }, body) => {
    offeredContents ||= body.includes(btoa(SOURCE));
    if (url?.endsWith('/blobs/missing')) {
      await updateProject(project.id, { shareFiles: false }, OPERATOR);
    }
    return 'pass' as const;
  };
  const sandbox = new Sandbox({ ...PIPELINE, 'src/cart.js': SOURCE });
  await sandbox.link({ url: proxy.url, project: project.slug, token: project.token });
  await sandbox.run(['run', 'ship', 'Add a discount', '--no-wait']);

  const where = { projectId: project.id };
  const shared = { ...where, listing: { not: null } };
  await expect.poll(() => db().checkpoint.count({ where: shared })).toBe(2);
  expect(offeredContents).toBe(true);
  const stored = await db().blob.findMany({ where });
  expect(stored.filter(({ listing }) => listing)).not.toEqual([]);
  expect(stored.filter(({ listing }) => !listing)).toMatchObject([
    { hash: sha256('# Ten percent off\n') },
  ]);
  await sandbox.remove();
  proxy.stop();
});
