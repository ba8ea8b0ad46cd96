// A page with more text than it can draw still leads to every word.
import { randomUUID } from 'node:crypto';
import { expect, test } from './support/fixtures';

test('a comment that its page has no room for opens in full', async ({ page, project }) => {
  const stream = randomUUID();
  const comment = (body: string) =>
    ({ type: 'comment.added', stream, data: { subject: 'task', body } }) as const;
  await project.push(
    { type: 'task.created', stream, data: { title: 'Read the logs' } },
    comment('x'.repeat(160_000)),
    comment(`${'It went on. '.repeat(13_000)}The cause is here.`),
  );
  await page.goto(`/${project.slug}/tasks/${stream}`);
  const link = page.getByRole('link', { name: 'Show all 156,018 characters' });
  await link.scrollIntoViewIfNeeded();
  await expect(page.getByText('The cause is here.')).toHaveCount(0);
  await link.click();
  await expect(page.getByText('The cause is here.')).toHaveCount(1);
  await expect(link).toHaveCount(0);
});
