import type { Page } from '@playwright/test';
import { ensureUser } from '@/lib/server/features/accounts/operator';
import { Sandbox } from '../test/support/sandbox';
import { startServer } from '../test/support/server';
import {
  expect,
  expectAccessible,
  hydrated,
  newProject,
  screenshots,
  test,
} from './support/fixtures';

const PASSWORD = 'correct horse battery';

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const alert = (page: Page) => page.getByRole('main').getByRole('alert');
const shownOnce = (page: Page, name: string) => page.getByRole('status', { name }).innerText();

async function signIn(page: Page, email: string, password: string) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(password);
  await press(page, 'Sign in');
}

test('the first owner sets up a server, connects a laptop and invites a teammate', async ({
  openAs,
}) => {
  const server = await startServer();
  const laptop = new Sandbox();
  try {
    const page = await openAs('nobody');
    await page.goto(server.url);
    await expect(page.getByRole('heading')).toHaveText('This server has no account yet');
    await page.goto(server.setupUrl!);
    await expectAccessible(page);
    await screenshots(page, 'setup');
    await page.getByLabel('Your name').fill('Demo Owner');
    await page.getByLabel('Email').fill('Owner@example.com');
    await page.getByLabel('Password').fill(PASSWORD);
    await page.keyboard.press('Enter');

    await page.getByLabel('Name', { exact: true }).fill('Inbox');
    await expectAccessible(page);
    await screenshots(page, 'new-project');
    await press(page, 'Create project');
    await expect(alert(page)).toContainText('Waypost uses that slug itself');
    await page.getByLabel('Name', { exact: true }).fill('Café Shop');
    await expect(page.getByLabel('Share command lines')).not.toBeChecked();
    await page.getByLabel('Share prompts and answers').check();
    await press(page, 'Create project');
    await expect(page).toHaveURL(`${server.url}/cafe-shop/runs`);

    await page.goto(`${server.url}/cafe-shop/settings/tokens`);
    await press(page, 'New token');
    await page.getByLabel('Name', { exact: true }).fill('Work laptop');
    await press(page, 'Create token');
    const token = await shownOnce(page, 'Token');
    await expectAccessible(page);
    await screenshots(page, 'token-created');
    const [login, link] = await page.getByRole('dialog').locator('code').allInnerTexts();
    await laptop.ok(login!.split(' ').slice(1), { input: token });
    const linked = await laptop.ok(link!.split(' ').slice(1));
    expect(linked.stdout).toContain('takes prompts and answers, but no command lines');
    await page.reload();
    await expect(page.getByRole('list', { name: 'Tokens' })).toContainText('last used just now');
    expect(await page.content()).not.toContain(token);
    await screenshots(page, 'tokens');
    await press(page, 'Revoke Work laptop');
    await press(page, 'Revoke token');
    await expect(page.getByText(/^Revoked/)).toBeVisible();
    expect((await laptop.run(['sync'])).output).toContain('revoked');

    await page.getByRole('link', { name: 'Members' }).click();
    await press(page, 'Invite');
    await page.getByLabel('Email').fill('teammate@example.com');
    await page.getByLabel(/^Viewer/).check();
    await press(page, 'Create invitation');
    const invitation = await shownOnce(page, 'Invitation link');

    const teammate = await openAs('nobody');
    await teammate.goto(invitation);
    await expectAccessible(teammate);
    await screenshots(teammate, 'invitation');
    await teammate.getByLabel('Your name').fill('Demo Teammate');
    await teammate.getByLabel('Password').fill(PASSWORD);
    await press(teammate, 'Create account and join');
    await expect(teammate).toHaveURL(`${server.url}/cafe-shop/runs`);

    for (const used of [invitation, server.setupUrl!]) {
      await teammate.goto(used);
      await expect(teammate.getByRole('heading')).toContainText('has been used');
    }
    for (const secret of [token, PASSWORD, new URL(invitation).searchParams.get('token')!]) {
      expect(server.log()).not.toContain(secret);
    }
  } finally {
    await laptop.remove();
    await server.stop();
  }
});

test('a sign-in link opens one browser, and survives a link checker', async ({
  server,
  project,
  openAs,
}) => {
  const { url } = await server.admin('sign-in-link', project.developer.email);
  await fetch(url, { method: 'HEAD' });
  const first = await openAs('nobody');
  await first.goto(url);
  await expect(first).toHaveURL('/inbox');

  const second = await openAs('nobody');
  await second.goto(url);
  await expect(alert(second)).toContainText('has been used');
});

test('a person signs in, returns to their page, changes their password and signs out', async ({
  project,
  openAs,
}) => {
  const user = await ensureUser(project.developer.email, { password: PASSWORD });
  const elsewhere = await openAs(user);
  const page = await openAs('nobody');
  await page.goto(`/${project.slug}/audit?category=token`);
  await signIn(page, user.email, 'not the password');
  await expect(alert(page)).toContainText('The email or the password is wrong');
  await expect(page.getByLabel('Email')).toHaveValue(user.email);
  await expectAccessible(page);
  await screenshots(page, 'sign-in');
  await signIn(page, user.email, PASSWORD);
  await expect(page).toHaveURL(`/${project.slug}/audit?category=token`);

  await page.goto('/account');
  await expectAccessible(page);
  await screenshots(page, 'account');
  await page.getByLabel('Current password').fill('not the password');
  await page.getByLabel('New password').fill('another long password');
  await press(page, 'Change password');
  await expect(alert(page)).toContainText('Your current password is wrong');
  await page.getByLabel('Current password').fill(PASSWORD);
  await press(page, 'Change password');
  await expect(page.getByText('Password saved')).toBeVisible();
  await elsewhere.goto('/account');
  await expect(elsewhere).toHaveURL(/sign-in/);

  await openAs(user);
  await page.reload();
  await press(page, 'Sign out the others');
  await expect(page.getByText('Signed in here only')).toBeVisible();

  const cookies = await page.context().cookies();
  await page.getByText('Demo Developer').first().click();
  await press(page, 'Sign out');
  await expect(page).toHaveURL('/sign-in');
  await page.context().addCookies(cookies);
  await page.goto('/account');
  await signIn(page, user.email, 'another long password');
  await expect(page).toHaveURL('/account');
});

test('an admin resets a password, changes a role and removes a member, but cannot leave last', async ({
  page,
  project,
  openAs,
}) => {
  await page.goto(`${project.url}/settings/members`);
  await expectAccessible(page);
  await screenshots(page, 'members');
  await press(page, 'Reset password of Demo Developer');
  await press(page, 'Create reset link');
  const developer = await openAs('nobody');
  await developer.goto(await shownOnce(page, 'Reset link'));
  await press(page, 'Done');
  await expectAccessible(developer);
  await developer.getByLabel('New password').fill(PASSWORD);
  await press(developer, 'Set password');
  await expect(developer).toHaveURL('/inbox');

  await press(page, 'Change role of Demo Developer');
  await page.getByLabel(/^Viewer/).check();
  await press(page, 'Save role');
  const row = page
    .getByRole('list', { name: 'Members' })
    .getByRole('listitem')
    .filter({ hasText: project.developer.email });
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(row).toContainText('Viewer');
  await expect(project.api('/events', { events: [] })).rejects.toThrow('403');
  await developer.goto(`${project.url}/settings`);
  await expect(developer.getByLabel('Share prompts')).toBeDisabled();

  await press(page, 'Remove Demo Developer');
  await press(page, 'Remove from project');
  await expect(row).toBeHidden();
  await expect(developer.getByText('You no longer have access')).toBeVisible();
  expect((await developer.goto(`${project.url}/settings`))!.status()).toBe(404);
  await expect(project.api('')).rejects.toThrow('401');

  await press(page, 'Invite');
  await page.getByLabel('Email').fill('mistake@example.com');
  await press(page, 'Create invitation');
  const invitation = await shownOnce(page, 'Invitation link');
  await press(page, 'Done');
  await press(page, 'Revoke the invitation of mistake@example.com');
  await expect(page.getByRole('list', { name: 'Invitations' })).toBeHidden();
  expect(await (await fetch(invitation)).text()).toContain('has been used or has expired');

  await press(page, 'Leave');
  await press(page, 'Leave project');
  await expect(page.getByRole('dialog')).toContainText('is the last admin');
});

test('someone with an account signs in to accept an invitation, and can leave again', async ({
  page,
  project,
  server,
  openAs,
}) => {
  const other = await newProject(server.url, 'Billing');
  const { email } = await ensureUser(other.developer.email, { password: PASSWORD });
  await page.goto(`${project.url}/settings/members`);
  await press(page, 'Invite');
  await page.getByLabel('Email').fill(email);
  await press(page, 'Create invitation');

  const guest = await openAs(other.admin);
  await guest.goto(await shownOnce(page, 'Invitation link'));
  await press(guest, 'Sign out and continue');
  await guest.getByRole('link', { name: 'Sign in to join' }).click();
  await hydrated(guest);
  await signIn(guest, email, PASSWORD);
  await press(guest, 'Join project');
  await expect(guest).toHaveURL(`${project.url}/runs`);

  await guest.goto(`${project.url}/settings/members`);
  await press(guest, 'Leave');
  await press(guest, 'Leave project');
  // The page's feed may hear of it first, and then says which project is gone.
  await expect(guest).toHaveURL(new RegExp(`/inbox(\\?lost=${project.slug})?$`));
});

test('an admin chooses which words are kept, and a form left open undoes nothing', async ({
  page,
  project,
  openAs,
}) => {
  const save = async (on: Page) => {
    await press(on, 'Save project');
    await expect(on.getByText('Saved', { exact: true })).toBeVisible();
  };
  const sharing = async () => (await project.api('')).sharing;
  await page.goto(`${project.url}/settings`);
  await hydrated(page);
  await page.getByLabel('Share prompts and answers').check();
  await page.getByLabel('Share command lines and tool output').check();
  await save(page);
  expect(await sharing()).toMatchObject({ prompts: true, commands: true });
  await expectAccessible(page);
  await screenshots(page, 'general-settings');

  const other = await openAs(project.admin);
  await other.goto(`${project.url}/settings`);
  await hydrated(other);
  await other.getByLabel('Share command lines and tool output').uncheck();
  await save(other);
  await page.getByLabel('Name', { exact: true }).fill('Renamed');
  await save(page);
  expect(await sharing()).toMatchObject({ prompts: true, commands: false });
  await expect(page.getByLabel('Share command lines and tool output')).not.toBeChecked();

  await page.goto(`${project.url}/audit`);
  await expect(page.getByText('Turned off sharing of command lines and tool output')).toBeVisible();
});
