import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { Locator, Page } from '@playwright/test';
import { issueReset } from '@/lib/server/features/accounts/credentials';
import { startDeviceCode } from '@/lib/server/features/accounts/device-codes';
import { invite } from '@/lib/server/features/accounts/invitations';
import { createLink } from '@/lib/server/features/accounts/links';
import { removeMember } from '@/lib/server/features/accounts/members';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { addTarget } from '@/lib/server/features/notifications/targets';
import { db } from '@/lib/server/store/db';
import { conversationStarted, event, handoffWritten, pausedRun } from '../test/support/events';
import { startReceiver } from '../test/support/receiver';
import {
  FORMS,
  PASSWORD,
  SECRET_ADDRESS,
  WAYS_IN,
  WAYS_OUT,
  WITHOUT_FORM,
  type FormRow,
} from './form-table';
import {
  expect,
  expectAccessible,
  newPerson,
  newProject,
  screenshots,
  test,
  type TestProject,
} from './support/fixtures';

const press = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true }).click();
const submit = (form: Locator) => form.locator('[type=submit]').click();
const drafts = (page: Page) => page.evaluate(() => JSON.stringify(localStorage));
const filesIn = (folder: string, ending: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);
const stateOf = (field: Locator) =>
  field.evaluate((input: HTMLInputElement) => `${input.value} ${input.checked}`);

/** Sends a form, whose reply is lost. So is the request, unless it `arrives`. */
async function sendInVain(page: Page, form: Locator, arrives = true) {
  let isLost = false;
  await page.route('**/*', async (route) => {
    if (isLost || !route.request().headers()['next-action']) return route.fallback();
    isLost = true;
    if (arrives) await route.fetch();
    await route.abort();
  });
  await submit(form);
  await expect(form.getByRole('alert')).toContainText('The server did not answer.');
  await page.unrouteAll();
}

async function send(page: Page, form: Locator) {
  const answered = page.waitForResponse((reply) => !!reply.request().headers()['next-action']);
  await submit(form);
  await answered;
  await expect(form.locator('[aria-busy]')).toHaveCount(0);
}

/** Changes with every event and every audited change of a project. */
async function written({ id }: TestProject) {
  const { seq } = await db().project.findUniqueOrThrow({ where: { id } });
  return [seq, await db().auditEntry.count({ where: { projectId: id } })];
}

test('every form has a row in the table', () => {
  const sources = ['app', 'components']
    .flatMap((folder) => filesIn(folder, '.tsx'))
    .filter((file) => !file.startsWith('components/forms/'))
    .map((file) => ({ file, code: readFileSync(file, 'utf8') }));
  const names = sources.flatMap(({ file, code }) =>
    [
      ...code.matchAll(/<(?:Text)?Form(?:Dialog)?\s[^]*?(name=("[^"]+"|\{.+?\})|\{\.\.\.form\})/g),
    ].flatMap(([, , name]) => {
      if (code.includes("'next/form'")) return [];
      const given = name ?? /name: '[^']+'/.exec(code)?.[0] ?? `'${file}'`;
      return [...given.matchAll(/['"](.+?)['"]/g)].map((match) => match[1]);
    }),
  );
  expect(names.sort()).toEqual(Object.keys({ ...FORMS, ...WAYS_IN, ...WAYS_OUT }).sort());
  const own = sources.filter(({ code }) => code.includes('useAction(')).map(({ file }) => file);
  expect(own.sort()).toEqual(Object.keys(WITHOUT_FORM).sort());
  expect(
    Object.values(WITHOUT_FORM).filter((story) => !existsSync(`e2e/${story}.spec.ts`)),
  ).toEqual([]);
});

test('every form keeps its draft, is stored once, and shows a clash', async ({
  page,
  project,
  openAs,
}) => {
  const task = event('task.created', randomUUID(), { title: 'Limit requests' });
  const handoff = handoffWritten({ questions: ['Which limit?'] });
  const [paused, conversation] = [
    pausedRun({
      remote: 'https://github.com/acme/shop.git',
      branch: 'limits',
      commit: 'a'.repeat(40),
    }),
    conversationStarted(),
  ];
  await project.push(task, handoff, ...paused.events, conversation);
  const tellers = JSON.stringify([project.admin.id]);
  await db().membership.updateMany({ where: { userId: project.developer.id }, data: { tellers } });
  const ids: Record<string, string> = {
    task: task.stream,
    handoff: handoff.stream,
    paused: paused.runId,
    conversation: conversation.stream,
  };
  const other = await openAs(project.admin);

  async function open(who: Page, name: string, row: FormRow, anew = false) {
    const path = row.page.replace(/:(\w+)/, (_, id) => ids[id]!);
    const url = path.startsWith('//')
      ? new URL(path.slice(1), project.url).href
      : project.url + path;
    if (anew || who.url() !== url) await who.goto(url);
    if (row.opens) await press(who, row.opens);
    return who.locator(`form[data-form="${name}"]`);
  }

  for (const [name, row] of Object.entries(FORMS)) {
    await test.step(name, async () => {
      const form = await open(page, name, row);
      const field = await row.type?.(form, row.clashes ? 'changed' : 'first');
      await row.secrets?.(form);
      const typed = field && (await stateOf(field));
      if (field && row.opens) await page.mouse.click(5, 5);
      await expect(form).toBeVisible();

      // An edit that arrived is no draft any more, so its draft is tried on one that did not.
      await sendInVain(page, form, !row.clashes);
      for (const secret of [PASSWORD, SECRET_ADDRESS])
        expect(await drafts(page)).not.toContain(secret);
      await open(page, name, row, true);
      if (field) await expect.poll(() => stateOf(field)).toBe(typed);
      if (row.clashes) await sendInVain(page, form);
      // The password has been set, so the page now asks for it too.
      if (name === 'password') return;
      await row.secrets?.(form);
      const once = await written(project);
      await send(page, form);
      await expect(form.getByRole('alert')).toHaveCount(0);
      expect(await written(project)).toEqual(once);

      if (row.showsSecret) {
        const secret = await page.locator('dialog output').innerText();
        await page.mouse.click(5, 5);
        for (let times = 0; times < 2; times += 1) await page.keyboard.press('Escape');
        await expect(page.locator('dialog output')).toBeVisible();
        expect(await drafts(page)).not.toContain(secret);
        await press(page, 'Done');
      }
      if (name !== 'guard.try')
        await expect.poll(() => drafts(page)).not.toContain(`form ${name} `);
      if (!row.clashes) return;

      const mine = await row.type!(await open(page, name, row, true), 'my-own-words');
      const theirs = await open(other, name, row, true);
      const value = await (await row.type!(theirs, 'theirs')).inputValue();
      await send(other, theirs);
      // A task's page hears of it by itself. A settings page hears from the server's refusal.
      if (row.page.startsWith('/settings'))
        await form.evaluate((it: HTMLFormElement) => it.requestSubmit());
      await expect(form.getByRole('alert')).toContainText(`while you edited it.It is now:${value}`);
      if (name === 'task' || name === 'project') {
        await expectAccessible(page);
        await screenshots(page, `clash-${name}`);
      }
      const wanted = await mine.inputValue();
      const same = theirs.locator(`[name="${await mine.getAttribute('name')}"]`);
      await press(form, 'Keep mine');
      await send(page, form);
      await open(other, name, row, true);
      await expect(same).toHaveValue(wanted);
    });
  }
});

test('two open forms change different fields, and a dialog outlives its row', async ({
  page,
  project,
  openAs,
  sandbox,
}) => {
  const other = await openAs('admin');
  for (const who of [page, other]) await who.goto(`${project.url}/settings`);
  await page.getByLabel('Name', { exact: true }).fill('Web shop');
  await other.getByLabel('Share file contents').uncheck();
  await send(other, other.locator('[data-form=project]'));
  await send(page, page.locator('[data-form=project]'));
  await expect(page.getByLabel('Share file contents')).not.toBeChecked();
  expect(await project.api('')).toMatchObject({
    project: { name: 'Web shop' },
    sharing: { files: false },
  });

  await page.getByLabel('Quota').fill('99999999999');
  await press(page, 'Save storage');
  await expect(page.locator('form').getByRole('alert')).toContainText(
    'A quota is at most 1,000,000 GB.',
  );
  await press(page, 'Discard changes');
  await expect(page.getByLabel('Quota')).toHaveValue('');

  await page.goto(`${project.url}/settings/approvals`);
  await press(page, 'Add rule');
  await page.getByLabel('Approvals needed').fill('5');
  await expect(page.getByRole('dialog')).toContainText(
    'This needs 5 approvals, and only 3 people may approve.',
  );
  await screenshots(page, 'small-team');
  await press(page, 'Save rule');
  await press(page, 'Edit');
  await page.getByLabel('Approvals needed').fill('2');
  await other.goto(`${project.url}/settings/approvals`);
  await press(other, 'Remove');
  await press(other, 'Remove rule');
  await expect(other.getByText('Cannot be met')).toHaveCount(0);
  const task = event('task.created', randomUUID(), { title: 'Any event draws the page again' });
  await project.push(task);
  await expect(page.getByText('Cannot be met')).toHaveCount(0);
  await expect(page.getByLabel('Approvals needed')).toHaveValue('2');
  await press(page, 'Save rule');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('Someone has removed');

  await page.goto(`${project.url}/tasks/${task.stream}`);
  const box = page.getByLabel('Write a comment');
  await box.fill(`Use ${project.token}`);
  expect(await drafts(page)).not.toContain(project.token);
  await box.fill('Ship it on Friday');
  await press(page, 'Comment');
  await expect(page.getByRole('button', { name: 'Delete your comment' })).toBeVisible();
  await screenshots(page, 'own-comment');
  await other.goto(page.url());
  await expect(other.getByText('Ship it on Friday')).toBeVisible();
  await expect(other.getByRole('button', { name: 'Delete your comment' })).toBeHidden();
  const onLaptop = async () => {
    await sandbox.ok(['sync']);
    const files = filesIn(sandbox.home, 'journal.db');
    return files.some((file) => readFileSync(file).includes('Ship it on Friday'));
  };
  expect(await onLaptop()).toBe(true);
  await press(page, 'Delete your comment');
  await press(page, 'Delete comment');
  await expect(other.getByText('This comment was deleted.')).toBeVisible();
  expect(await onLaptop()).toBe(false);

  const receiver = await startReceiver({ status: 429, headers: { 'retry-after': '3600' } });
  await page.goto(`${project.url}/settings/notifications`);
  await press(page, 'Add target');
  await page.getByLabel('Name', { exact: true }).fill('Reviews');
  await page.getByLabel('Address').fill(receiver.url);
  await press(page, 'Save target');
  await press(page, 'Send test');
  await expect(page.getByText('Messages are held until')).toBeVisible();
  await screenshots(page, 'held');
  await press(page, 'Retry now');
  await expect(page.getByText('Delivered')).toBeVisible();
  await receiver.stop();
});

test('the ways in keep what was typed when the server is away, and store none of it', async ({
  server,
  project,
  openAs,
}) => {
  const invitation = (email: string) =>
    invite(project.id, { email, role: 'member' }, project.admin);
  const removed = await newPerson(project.slug, 'member');
  await removeMember({ projectId: project.id, userId: removed.id }, OPERATOR);
  const { developer: invited } = await newProject(server.url);
  const { userCode } = await startDeviceCode({ machine: 'laptop', folder: 'shop' }, '127.0.0.1');
  const links: Record<string, string> = {
    ':code': `/login/device?code=${userCode}`,
    ':setup': await createLink(db(), 'setup'),
    ':reset': await issueReset(project.id, project.developer.id, project.admin),
    ':newcomer': await invitation(`${randomUUID()}@example.com`),
    ':removed': await invitation(removed.email),
    ':invited': await invitation(invited.email),
  };
  const stranger = await openAs('nobody');
  const signedIn = await openAs(invited);
  for (const [name, path] of Object.entries(WAYS_IN)) {
    const page = /^(join$|code)/.test(name) ? signedIn : stranger;
    await page.goto(server.url + (links[path] ?? path));
    const form = page.locator(`form[data-form="${name}"]`);
    const fields = await form.locator('input:visible').all();
    for (const field of fields) await field.fill('someone@example.com');
    await sendInVain(page, form, false);
    for (const field of fields) await expect(field).toHaveValue('someone@example.com');
    expect(await drafts(page)).toBe('{}');
  }
  await expectAccessible(stranger);
  await screenshots(stranger, 'invited-again');
  await press(stranger, 'Set password and join');
  await expect(stranger).toHaveURL(`${project.url}/runs`);
});

test('a page that cannot be drawn says so, and comes back', async ({ project, browser, page }) => {
  const { id } = await addTarget(
    project.id,
    { kind: 'slack', name: 'Reviews', url: 'https://example.com/hook', topics: [] },
    OPERATOR,
  );
  const store = (topics: string) =>
    db().notificationTarget.updateMany({ where: { id }, data: { topics } });
  await store('damaged');
  // The fixture's page fails a story for an uncaught error, and this one is meant.
  const context = await browser.newContext({ storageState: await page.context().storageState() });
  const reader = await context.newPage();
  await reader.goto(`${project.url}/settings/notifications`);
  await expect(reader.getByText('This page could not be shown')).toBeVisible();
  await expect(reader.getByRole('main')).toContainText(/The server's log has the cause, under \d+/);
  await expect(reader.getByRole('main')).not.toContainText('JSON');
  await expect(reader.getByRole('link', { name: 'Runs' })).toBeVisible();
  await expectAccessible(reader);
  await screenshots(reader, 'error');
  await store('[]');
  await press(reader, 'Try again');
  await expect(reader.getByRole('list', { name: 'Targets' })).toContainText('Reviews');
  await context.close();
});
