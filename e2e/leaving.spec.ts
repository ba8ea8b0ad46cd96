import type { Page } from '@playwright/test';
import { formerName } from '@/lib/domain/identity';
import { startDeviceCode } from '@/lib/server/features/accounts/device-codes';
import { createProject, createToken } from '@/lib/server/features/accounts/operator';
import { db } from '@/lib/server/store/db';
import { pausedRun } from '../test/support/events';
import { Sandbox } from '../test/support/sandbox';
import { WAYS_OUT } from './form-table';
import { expect, expectAccessible, screenshots, test } from './support/fixtures';
import { PIPELINE } from './support/main-job';

async function confirm(page: Page, name: keyof typeof WAYS_OUT, word: string) {
  await screenshots(page, `${name}-page`);
  await page.getByRole('button', { name: WAYS_OUT[name].opens }).click();
  const form = page.locator(`form[data-form="${name}"]`);
  const send = async (typed: string) => {
    await form.getByLabel(`Type ${word} to confirm`).fill(typed);
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(typed);
    await form.getByRole('button', { name: 'Delete for good' }).click();
  };
  await send('yes please');
  await expect(form.getByRole('alert')).toContainText('Nothing was deleted.');
  await expectAccessible(page);
  await screenshots(page, name);
  await send(word);
}

test('an admin deletes a project; its laptops keep their work, and its successor gets none unasked', async ({
  page,
  project,
  openAs,
  sandbox,
  server,
}) => {
  const { slug } = project;
  sandbox.write(PIPELINE);
  const run = sandbox.start(['run', 'ship', 'Add a discount']);
  const member = await openAs('member');
  await member.goto(`${project.url}/settings`);
  await expect(member.getByRole('button', { name: 'Delete project' })).toHaveCount(0);
  await member.goto(`${project.url}/inbox`);
  await expect(member.getByRole('link', { name: /Add a discount/ })).toBeVisible();

  await page.goto(project.url + WAYS_OUT['project.delete'].page);
  await confirm(page, 'project.delete', slug);
  for (const who of [page, member])
    await expect(who.getByText(`The project ${slug} has been deleted.`)).toBeVisible();
  await screenshots(page, 'project-deleted');
  const { userCode } = await startDeviceCode(
    { project: slug, machine: 'desk', folder: 'shop' },
    '203.0.113.8',
  );
  await member.goto(`/login/device?code=${userCode}`);
  await expect(member.getByRole('heading', { name: `${slug} has been deleted` })).toBeVisible();
  await screenshots(member, 'code-deleted');
  await run.waitForOutput(new RegExp(`${slug} was deleted[^]*Nothing here was lost`));
  const [latest] = await server.admin('project', 'audit', slug);
  expect(latest).toMatchObject({ action: 'project.deleted', email: project.admin.email });

  // This machine gets a token for a new project of that slug, for some other folder's sake.
  const { id: projectId } = await createProject(slug);
  const { token } = await createToken(slug, {});
  await sandbox.ok(['login', server.url], { input: token });
  await sandbox.ok(['task', 'add', 'Written afterwards']);
  const refused = await sandbox.run(['sync']);
  expect(refused.code).toBe(1);
  expect(refused.output).toContain(`linked to an earlier project ${slug}`);
  expect(await db().event.count({ where: { projectId } })).toBe(0);
  expect(sandbox.exists('shipped.txt')).toBe(false);

  run.child.kill();
  await run.done;
  await sandbox.ok(['link', slug]);
  await expect.poll(() => db().run.count({ where: { projectId } })).toBe(1);
  await expect.poll(() => db().task.count({ where: { projectId } })).toBe(1);

  const operator = new Sandbox();
  const asked = await operator.run(['admin', 'project', 'delete', slug, '--data', server.dataDir]);
  await operator.remove();
  expect(asked.output).toContain('Add --yes');
  expect(await server.admin('project', 'delete', slug, '--yes')).toMatchObject({ purged: true });
  expect(await db().event.count({ where: { projectId } })).toBe(0);
});

test('a person deletes their account, and the audit log still makes sense', async ({
  page,
  project,
  openAs,
  server,
}) => {
  const { developer } = project;
  const { events, runId } = pausedRun();
  await project.push(...events);
  await page.goto('/account');
  await expect(page.getByText(`is the last admin of ${project.slug}.`)).toBeVisible();

  const leaver = await openAs(developer);
  await leaver.goto(server.url + WAYS_OUT['account.delete'].page.slice(1));
  await confirm(leaver, 'account.delete', developer.email);
  await expect(leaver.getByText('Your account has been deleted.')).toBeVisible();
  await expect(project.api('')).rejects.toThrow(/401.*account was deleted/);

  const traces = async () =>
    (await db().deletion.findUniqueOrThrow({ where: { id: developer.id } })).traces;
  await expect.poll(traces).not.toContain(developer.email);
  for (const path of [`runs/${runId}`, 'audit']) {
    await page.goto(`${project.url}/${path}`);
    await expect(page.getByRole('main')).toContainText(formerName(developer.id));
    expect(await page.content()).not.toMatch(new RegExp(`${developer.name}|${developer.email}`));
  }
  await expect(page.getByText('Deleted their account')).toBeVisible();
  await screenshots(page, 'audit-after-leaving');

  const viewer = await server.admin(
    'user',
    'create',
    `x${developer.email}`,
    '--project',
    project.slug,
  );
  expect(await server.admin('user', 'delete', viewer.email, '--yes')).toMatchObject({
    alias: formerName(viewer.id),
    purged: true,
  });
});
