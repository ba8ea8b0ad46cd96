import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { collectToken, startDeviceCode } from '@/lib/server/features/accounts/device-codes';
import { changeRole } from '@/lib/server/features/accounts/members';
import { ensureUser } from '@/lib/server/features/accounts/operator';
import { authenticateToken } from '@/lib/server/features/accounts/tokens';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { ClientSandbox } from '../test/agents/support/client-sandbox';
import { startMockModel } from '../test/agents/support/mock-model';
import { Sandbox } from '../test/support/sandbox';
import { expect, expectAccessible, newProject, screenshots, test } from './support/fixtures';

const PASSWORD = 'correct horse battery';

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const heading = (page: Page) => page.getByRole('heading', { level: 1 });
const checklist = (page: Page) => page.getByRole('region', { name: 'Getting started' });
const ticked = (page: Page) => checklist(page).getByRole('listitem').filter({ hasText: 'Done' });

/** A step is a command to type, a form to send, or a prompt to give. */
function counting() {
  const taken: string[] = [];
  const step = <T>(name: string, work: () => Promise<T>) => (
    taken.push(name),
    test.step(name, work)
  );
  return { taken, step };
}

/** A laptop on which Claude Code is the one agent. */
function laptop(modelUrl: string, files?: Record<string, string>) {
  const box = new ClientSandbox(modelUrl, files);
  for (const other of ['codex', 'gemini']) rmSync(join(box.env.PATH!, other));
  return box;
}

/** Opens the address that a terminal shows, and confirms the code if the page has the same. */
async function confirmCode(page: Page, terminal: ReturnType<Sandbox['inTerminal']>) {
  await terminal.on('Waiting');
  const [, code, address] = /code is (\S+)\..*?(http\S+)/s.exec(terminal.screen())!;
  await page.goto(address!);
  await expect(page.getByText(code!, { exact: true })).toBeVisible();
  await press(page, 'Confirm');
  await expect(heading(page)).toHaveText('Confirmed');
}

test('from an empty server to a teammate’s first run, by what the screens and commands say', async ({
  openAs,
}) => {
  test.slow();
  const model = await startMockModel();
  const host = new Sandbox();
  const [mine, theirs] = [laptop(model.url), laptop(model.url, {})];
  async function converse(page: Page, box: ClientSandbox, prompt: string, line: string) {
    model.script('claude', [
      { write: box.path('hello.txt'), content: `${line}\n` },
      { say: 'Done.' },
    ]);
    await box.converse('claude', prompt);
    await expect(ticked(page).filter({ hasText: 'first run' })).toBeVisible();
    await page.getByRole('link', { name: prompt, exact: true }).click();
    const turn = page.getByRole('article', { name: 'Turn 1' });
    await turn.getByText('1 file changed').click();
    await expect(turn.getByText(line, { exact: true })).toBeVisible();
  }

  try {
    const serving = host.start(['serve', '--port', '0']);
    const [, setupLink] = await serving.waitForOutput(/one-time link:\s+(\S+)\n/);
    const [page, secondTab] = await openAs('nobody').then(async (first) => [
      first,
      await first.context().newPage(),
    ]);
    const owner = counting();

    await owner.step('create the account', async () => {
      await page.goto(setupLink!);
      await page.getByLabel('Your name').fill('Demo Owner');
      await page.getByLabel('Email').fill('owner@example.com');
      await page.getByLabel('Password').fill(PASSWORD);
      await press(page, 'Create account');
    });
    await owner.step('create the project', async () => {
      await page.getByLabel('Name', { exact: true }).fill('Shop');
      await expect(page.getByLabel('Share file contents')).toBeChecked();
      await page.getByLabel('Share prompts and answers').check();
      await screenshots(page, 'new-project');
      await press(page, 'Create project');
    });
    await expect(checklist(page)).toContainText('0 of 5 done');
    await expectAccessible(page);
    await screenshots(page, 'checklist');

    const terminal = await owner.step('run the command that the page shows', async () => {
      const command = await checklist(page)
        .locator('code', { hasText: 'waypost join' })
        .innerText();
      return mine.inTerminal(command.replace('waypost ', ''));
    });
    await expect(ticked(page)).toHaveText([/Install/]);
    await owner.step('confirm its code, and take its offers', async () => {
      await confirmCode(secondTab, terminal);
      await secondTab.close();
      await terminal.on('prompts and answers, but no command lines');
      await terminal.on('see diffs? [Y/n]', '\n');
      await terminal.on('Connect Claude Code', '\n');
      await terminal.on('teammates need only', '\n');
    });
    const { code, screen } = await terminal.done;
    expect(code, screen).toBe(0);
    expect(screen).toMatch(/No problems\..*Next: ask Claude Code/s);
    await expect(ticked(page)).toHaveText([/Install/, /Join/, /Connect/]);
    await owner.step('ask the agent', () => converse(page, mine, 'Write a greeting', 'Hello'));
    expect(owner.taken).toHaveLength(5);

    const files = /commit (.+)\.\r/.exec(screen)![1]!.split(/,? and |, /);
    mine.git('add', ...files);
    mine.git(
      '-c',
      'user.name=Demo Owner',
      '-c',
      'user.email=owner@example.com',
      'commit',
      '-m',
      'Work with Waypost',
    );
    theirs.git('fetch', '-q', mine.root);
    theirs.git('reset', '-q', '--hard', 'FETCH_HEAD');
    await page.goBack();
    await press(page, 'Invite');
    await page.getByLabel('Email').fill('teammate@example.com');
    await press(page, 'Create invitation');
    await expect(page.locator('[aria-label="Getting started"]')).toContainText('You are all set');
    const invitation = await page.getByRole('status', { name: 'Invitation link' }).innerText();
    await press(page, 'Done');
    await screenshots(page, 'checklist-done');

    const browser = await openAs('nobody');
    const teammate = counting();
    await teammate.step('accept the invitation', async () => {
      await browser.goto(invitation);
      await browser.getByLabel('Your name').fill('Demo Teammate');
      await browser.getByLabel('Password').fill(PASSWORD);
      await press(browser, 'Create account and join');
    });
    await expect(checklist(browser)).toContainText('0 of 4 done');
    const second = await teammate.step('run the command that status names', async () => {
      const [, command] = /To join it: waypost (.+)/.exec((await theirs.ok(['status'])).stdout)!;
      return theirs.inTerminal(command!);
    });
    await teammate.step('agree, and confirm its code', async () => {
      await second.on('[y/N]', 'y\n');
      await confirmCode(browser, second);
      await second.on('as Demo Teammate');
      await second.on('see diffs? [Y/n]', '\n');
    });
    expect((await second.done).code).toBe(0);
    expect(theirs.git('status', '--porcelain')).toBe('');
    await browser.getByRole('link', { name: 'Open Shop' }).click();
    await expect(checklist(browser)).toContainText('3 of 4 done');
    await screenshots(browser, 'checklist-teammate');
    await teammate.step('ask the agent', () =>
      converse(browser, theirs, 'Greet in French', 'Bonjour'),
    );
    expect(teammate.taken).toHaveLength(4);

    await expect(page.getByRole('link', { name: 'Greet in French', exact: true })).toBeVisible();
    await press(page, 'Hide the checklist');
    await expect(checklist(page)).toBeHidden();
    expect([mine.hookFaults(), theirs.hookFaults(), model.strays]).toEqual([[], [], []]);
  } finally {
    await Promise.all([mine.remove(), theirs.remove(), host.remove(), model.close()]);
  }
});

test('a code’s page lets only a member confirm, and says what the others can do', async ({
  page,
  server,
  project,
  openAs,
}) => {
  const ask = (slug?: string) =>
    startDeviceCode({ project: slug, machine: '<b>desk</b>', folder: 'shop' }, '203.0.113.7');
  const { userCode, deviceCode } = await ask(project.slug);
  const address = `/login/device?code=${userCode}`;
  const other = await newProject(server.url, 'Blog');

  const outsider = await openAs('nobody');
  await outsider.goto(address);
  await expect(heading(outsider)).toHaveText('Sign in');
  expect(new URL(outsider.url()).searchParams.get('next')).toBe(address);
  const stranger = await openAs(other.admin);
  await stranger.goto(address);
  await expect(heading(stranger)).toHaveText(`You are not a member of ${project.slug}`);
  await screenshots(stranger, 'code-outsider');
  await ensureUser(other.admin.email, { project: project.slug, role: 'viewer' });
  await stranger.reload();
  await expect(heading(stranger)).toHaveText('Viewers cannot send work');

  await page.goto('/login/device');
  await page.getByLabel('Code').fill('AAAA-AAAA');
  await press(page, 'Continue');
  await expect(page.getByRole('main').getByRole('alert')).toContainText('There is no such code');
  await screenshots(page, 'code-entry');
  await page.getByLabel('Code').fill(userCode.toLowerCase());
  await press(page, 'Continue');
  await expect(heading(page)).toHaveText('Let this machine join Shop?');
  await expect(page.getByRole('main')).toContainText(
    /<b>desk<\/b>.*203\.0\.113\.7.*another address/,
  );
  await expectAccessible(page);
  await screenshots(page, 'code');
  await press(page, 'Deny');
  await expect(heading(page)).toHaveText('Denied');
  await expect(collectToken(deviceCode)).rejects.toThrow('denied');

  // With no project named, the person chooses. Their role counts as it is when they confirm.
  await ensureUser(project.admin.email, { project: other.slug, role: 'member' });
  const open = await ask();
  await page.goto(`/login/device?code=${open.userCode}`);
  await page.getByLabel('Project').selectOption(other.slug);
  const seat = { projectId: other.id, userId: project.admin.id };
  await changeRole({ ...seat, role: 'viewer' }, OPERATOR);
  await press(page, 'Confirm');
  await expect(page.getByRole('main').getByRole('alert')).toContainText('Viewers can only read');
  await page.getByLabel('Project').selectOption(project.slug);
  await press(page, 'Confirm');
  await expect(heading(page)).toHaveText('Confirmed');
  await screenshots(page, 'code-confirmed');
  const { token } = (await collectToken(open.deviceCode)) as { token: string };
  expect((await authenticateToken(token))?.project.slug).toBe(project.slug);
});
