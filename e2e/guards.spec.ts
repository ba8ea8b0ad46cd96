import { expect, expectAccessible, screenshots, test } from './support/fixtures';

test('admins set guards and try lines, and a linked machine gets them', async ({
  page,
  project,
  sandbox,
  openAs,
}) => {
  const address = `/${project.slug}/settings/guards`;
  const dialog = page.getByRole('dialog');
  await page.goto(address);
  await page.getByRole('button', { name: 'Add: History rewrites' }).click();
  await page.getByRole('button', { name: 'Add guard' }).click();
  await dialog.getByLabel('Name').fill('deploys');
  await dialog.getByLabel('Commands').fill('make deploy && true');
  await dialog.getByLabel('Paths').fill('infra/**');
  await dialog.getByRole('button', { name: 'Save guard' }).click();
  await expect(dialog.getByRole('alert')).toContainText('must be one command');
  await dialog.getByLabel('Commands').fill('make deploy');
  await screenshots(page, 'guard-editor');
  await dialog.getByRole('button', { name: 'Save guard' }).click();
  await expect(page.getByRole('list', { name: 'Guards' })).toContainText(
    /deploys.*no bypass.*history.*Built in/s,
  );

  const line = 'sudo make deploy; git push -uf';
  await page.getByLabel('What an agent might try').fill(line);
  await page.getByRole('button', { name: 'Try' }).click();
  await expect(page.getByText('It would wait at the guards deploys and history.')).toBeVisible();
  await expectAccessible(page);
  await screenshots(page, 'guards');
  sandbox.write({ 'waypost.config.json': '{ "guards": [] }' });
  expect(await sandbox.json(['guard', 'check', line])).toEqual({ guards: ['deploys', 'history'] });

  await page.getByRole('button', { name: 'Edit deploys' }).click();
  const other = await openAs('admin');
  await other.goto(address);
  await other.getByRole('button', { name: 'Remove deploys' }).click();
  await other.getByRole('button', { name: 'Remove guard' }).click();
  await expect(other.getByRole('button', { name: 'Edit deploys' })).toHaveCount(0);
  expect(await sandbox.json(['guard', 'check', line])).toEqual({ guards: ['history'] });
  await other.goto(`/${project.slug}/audit`);
  await expect(other.getByText('Removed the guard deploys: command: make deploy')).toBeVisible();
});
