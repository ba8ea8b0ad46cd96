import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import { Webhook } from 'standardwebhooks';
import { pausedRun } from '../test/support/events';
import { startReceiver } from '../test/support/receiver';
import { expect, expectAccessible, PHONE, screenshots, test } from './support/fixtures';

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();

test('an admin changes what the project shares and keeps, by keyboard', async ({
  page,
  project,
}) => {
  await page.goto(`${project.url}/settings`);
  await expectAccessible(page);
  await page.getByLabel('Name', { exact: true }).fill('Web shop');
  for (const key of ['Tab', 'Space', 'Tab', 'Space', 'Tab', 'Enter'])
    await page.keyboard.press(key);
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
  expect(await project.api('')).toMatchObject({
    project: { name: 'Web shop' },
    sharing: { files: false, prompts: true },
  });

  await page.getByLabel('Keep finished runs').fill('90');
  await page.getByLabel('Quota').fill('1.5');
  await page.keyboard.press('Enter');
  await expect(page.getByText('of 1.5 GB')).toBeVisible();
  await page.reload();
  await expect(page.getByLabel('Keep finished runs')).toHaveValue('90');
  await screenshots(page, 'general');
});

test('a rule set on a phone holds for a run that is waiting already', async ({
  page,
  project,
  openAs,
}) => {
  const { events, runId, approvalId } = pausedRun();
  await project.push(...events);
  await page.setViewportSize(PHONE);
  await page.goto(`${project.url}/settings/approvals`);
  await press(page, 'Add rule');
  await page.getByLabel('Stage or guard').fill('plan');
  await page.getByLabel('Who may approve').selectOption('Named people');
  await page.getByLabel('Approvals needed').fill('2');
  await page.getByLabel('Demo Admin').check();
  await page.getByLabel('Remind after').fill('90');
  await press(page, 'Save rule');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('only 1 of the people');
  await expectAccessible(page);
  await screenshots(page, 'rule-editor');
  await page.getByLabel('Demo Developer').check();
  await press(page, 'Save rule');
  await expect(page.getByRole('list', { name: 'Approval rules' })).toContainText(
    '2 approvals from Demo Admin, Demo Developer · no bypass · reminder after 1h 30m',
  );
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(page.getByText('Reminders have nowhere to go')).toBeVisible();
  await expectAccessible(page);
  await screenshots(page, 'rules');

  const command = { type: 'approval.decide', key: randomUUID(), approvalId, choice: 'approve' };
  const bypass = await project.api('/decisions', { command: { ...command, bypass: true } });
  expect(bypass).toMatchObject({ ok: false, code: 'forbidden' });

  const approvals = async () => {
    const { events } = await project.api(`/changes?stream=${runId}`);
    return events.map(({ type }: { type: string }) => type).slice(-2);
  };
  for (const reviewer of [page, await openAs(project.developer)]) {
    await reviewer.goto(`${project.url}/runs/${runId}`);
    await reviewer.getByRole('button', { name: /^Approve/ }).click();
    await press(reviewer, 'Approve unseen');
    await expect.poll(approvals).toContain('approval.voted');
  }
  await expect.poll(approvals).toEqual(['approval.voted', 'approval.decided']);

  await page.goto(`${project.url}/settings/approvals`);
  await press(page, 'Remove');
  await press(page, 'Remove rule');
  await expect(page.getByText('Stage plan')).toBeHidden();
});

test('a webhook hears of a pause, and the log shows a failure until it is retried', async ({
  page,
  project,
}) => {
  const receiver = await startReceiver({ status: 302, headers: { location: '/elsewhere' } });
  await page.goto(`${project.url}/settings/notifications`);
  await press(page, 'Add target');
  await page.getByLabel('Kind').selectOption('Signed webhook');
  await page.getByLabel('Name', { exact: true }).fill('Release bot');
  await page.getByLabel('Address').fill(receiver.url.replace('http:', 'ftp:'));
  await press(page, 'Save target');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('not a web address');
  await page.getByLabel('Address').fill(receiver.url);
  await screenshots(page, 'target-editor');
  await press(page, 'Save target');
  const secret = await page.getByRole('status', { name: 'Signing secret' }).innerText();
  await press(page, 'Done');

  const log = page.getByRole('list', { name: 'Deliveries' }).getByRole('listitem');
  await press(page, 'Send test');
  await expect(log).toContainText('Redirects are not followed');
  const { events, runId } = pausedRun();
  await project.push(...events);
  await expect(log.first()).toContainText(/builder waits for approval of stage plan.*Delivered/);
  const { body, headers } = receiver.requests[1]!;
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({
    type: 'approval.requested',
    data: { url: `${project.url}/runs/${runId}` },
  });
  await expectAccessible(page);
  await screenshots(page, 'notifications');

  await press(page, 'Retry now');
  await expect(log.last()).toContainText('Delivered');
  expect(receiver.requests.map(({ path }) => path)).toEqual(['/hook', '/hook', '/hook']);
  await page.reload();
  expect(await page.content()).not.toContain(secret);
  expect(await page.content()).not.toContain('/hook');

  await press(page, 'Edit');
  await page.getByLabel('Name', { exact: true }).fill('Deploy bot');
  await press(page, 'Save target');
  await press(page, 'Pause');
  await expect(page.getByRole('list', { name: 'Targets' })).toContainText(
    `Deploy botWebhookPaused127.0.0.1:${receiver.port}`,
  );
  await press(page, 'Remove');
  await press(page, 'Remove target');
  await expect(page.getByText('No targets yet')).toBeVisible();
  await receiver.stop();
});

test('a viewer finds a bypass in the audit log, and exports it safely', async ({
  project,
  openAs,
}) => {
  const { events, runId, approvalId } = pausedRun();
  await project.push(...events);
  await project.api('/decisions', {
    actor: { kind: 'agent', name: '=1+1' },
    command: {
      type: 'approval.decide',
      key: randomUUID(),
      approvalId,
      choice: 'approve',
      bypass: true,
    },
  });

  const page = await openAs('viewer', { timezoneId: 'Pacific/Kiritimati' });
  await page.goto(`${project.url}/audit`);
  const entries = page.getByRole('list', { name: 'Audit entries' }).getByRole('listitem');
  await expect(entries).toHaveCount(6);
  await expectAccessible(page);
  await screenshots(page, 'audit');

  await page.getByLabel('Kind').selectOption('Bypass');
  await expect(entries).toHaveCount(1);
  await expect(entries).toContainText(`with the token laptop of ${project.developer.email}`);
  const downloading = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Export CSV' }).click();
  const [heading, row, end] = (await readFile(await (await downloading).path(), 'utf8')).split(
    '\r\n',
  );
  expect(heading).toBe(
    '\ufefftime,category,action,actor,account,via,token,summary,subject,subject_id',
  );
  expect(row!.split(',').slice(1)).toEqual([
    ...['bypass', 'approval.bypassed', "'=1+1", project.developer.email, 'token', 'laptop'],
    ...[`Bypassed the approval of stage plan of run ${runId.slice(0, 8)}`, 'run', runId],
  ]);
  expect(end).toBe('');

  await page.getByRole('combobox', { name: 'Date' }).selectOption('From and to');
  await page.getByLabel('To', { exact: true }).fill('2001-01-01');
  await expect(page.getByText('Nothing matches')).toBeVisible();
  await expect(page).toHaveURL(/category=bypass.*to=2001-01-01/);
  await expect(page).toHaveURL(/tz=Pacific%2FKiritimati/);
});
