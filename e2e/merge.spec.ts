import { createToken } from '@/lib/server/features/accounts/tokens';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { expect, expectAccessible, newPerson, screenshots, test } from './support/fixtures';

test('a branch passes the check once enough people have reviewed its remainder', async ({
  page,
  project,
  sandbox,
  server,
  openAs,
}) => {
  await page.goto(`/${project.slug}/settings/approvals`);
  await page.getByRole('button', { name: 'Change' }).click();
  await page.getByRole('dialog').getByRole('spinbutton').first().fill('2');
  await page.getByRole('button', { name: 'Save rule' }).click();
  await expect(page.getByRole('list', { name: 'Merge rule' })).toContainText('2 approvals');
  await screenshots(page, 'merge-rule');

  sandbox.write({ 'cart.js': 'one\n' }).commitAll().git('switch', '-qc', 'feature');
  sandbox
    .write({ 'cart.js': 'one\nby hand\n', 'logo.bin': Buffer.from([0, 1, 2]) })
    .commitAll('Work');
  const user = await newPerson(project.slug, 'viewer');
  const { token } = await createToken(project.id, { name: 'ci', user }, OPERATOR);
  const env = {
    WAYPOST_HOME: `${sandbox.home}-ci`,
    WAYPOST_URL: server.url,
    WAYPOST_PROJECT: project.slug,
    WAYPOST_TOKEN: token,
  };
  const verify = () => sandbox.run(['verify', '--strict', '--base', 'main'], { env });
  const failed = await verify();
  expect(failed.code).toBe(1);

  const [, command] = /^ {2}waypost (review .*)$/m.exec(failed.output)!;
  const [address] = /http\S+/.exec((await sandbox.ok(command.split(' '))).output)!;
  for (const [index, reviewer] of [page, await openAs('member')].entries()) {
    await reviewer.goto(address);
    await expect(reviewer.getByText('by hand', { exact: true })).toBeVisible();
    await expect(reviewer.getByText('logo.bin').first()).toBeVisible();
    if (index === 0) {
      await expectAccessible(page);
      await screenshots(page, 'branch-review');
    }
    await reviewer.getByRole('button', { name: 'Approve' }).click();
    await expect(reviewer.getByRole('button', { name: 'Approve', disabled: false })).toHaveCount(0);
    if (index === 0) expect((await verify()).code).toBe(1);
  }
  await expect.poll(async () => (await verify()).output).toMatch(/2 files: 2 approved/);
});
