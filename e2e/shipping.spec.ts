// From a commit, a pull request or a file to the run, with the built CLI in a real clone.
import { waitFor } from '../test/support/sandbox';
import { expect, test } from './support/fixtures';
import { expectAccessibleInBothThemes } from './support/runs';

const REPOSITORY = 'https://git.example.com/acme/shop';
const PROFILE = `
stages:
  - name: edit
    run: echo 'retry(request);' >> api.js; echo "Opened ${REPOSITORY}/pull/12" >&2
`;

test('a run shows its commits and pull requests, and is found by them', async ({
  page,
  project,
  sandbox,
}) => {
  sandbox.write({ '.waypost/agents/p.yaml': PROFILE, 'api.js': 'send();\n' }).commitAll();
  sandbox.git('remote', 'add', 'origin', `${REPOSITORY}.git`);
  const head = () => sandbox.git('rev-parse', 'HEAD').trim();
  const base = head();
  const { id } = await sandbox.json(['run', 'p', 'Retry once']);
  const first = sandbox.commitAll('Retry') && head();
  expect((await sandbox.json(['runs', 'show', id])).commits).toMatchObject([{ id: first }]);
  sandbox.git('commit', '-q', '--amend', '-m', 'Retry a request that timed out');
  const commit = head();
  // Any write starts the sender, which notices the amend.
  await sandbox.ok(['runs', 'link', id, '123']);
  await waitFor(async () => (await project.api(`/runs/${id}`)).run.commits?.[0].id === commit);
  const { stdout } = await sandbox.ok(['runs', 'show', id]);
  expect(stdout).toMatch(
    new RegExp(`#12 +${REPOSITORY}/pull/12\n.*#123.*\nCommit +${commit.slice(0, 8)}`),
  );

  await page.goto(`${project.url}/runs/${id}`);
  await expect(page.getByTitle('The commit that it began on')).toContainText(base.slice(0, 7));
  const commits = page.getByRole('list', { name: 'Commits', exact: true });
  await expect(commits).toHaveText(`${commit.slice(0, 7)}Retry a request that timed out`);
  await expect(commits.getByRole('link')).toHaveAttribute('href', `${REPOSITORY}/commit/${commit}`);
  const pullRequests = page.getByRole('list', { name: 'Pull requests' }).getByRole('link');
  await page.getByRole('button', { name: 'Link a pull request' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Address or number').fill(REPOSITORY);
  await page.keyboard.press('Enter');
  await expect(dialog).toContainText("is not a pull request's address");
  await dialog
    .getByLabel('Address or number')
    .fill('https://git.example.com/acme/docs/pulls/5/files');
  await page.keyboard.press('Enter');
  await expect(pullRequests).toHaveText(['#12', '#123', 'acme/docs#5']);
  await expectAccessibleInBothThemes(page, 'shipping');
  await page.getByRole('button', { name: 'Unlink acme/docs#5' }).click();
  await dialog.getByRole('button', { name: 'Unlink' }).click();
  await expect(pullRequests).toHaveText(['#12', '#123']);

  const found = async (q: string) =>
    (await project.api(`/search?${new URLSearchParams({ q })}`)).hits.map(
      (hit: any) => hit.snippet,
    );
  expect(await found('#12')).toEqual([`${REPOSITORY}/pull/12`]);
  expect(await found(`${REPOSITORY}/pull/12/files`)).toEqual([`${REPOSITORY}/pull/12`]);
  expect(await found('#5')).toEqual([]);
  expect(await found(first)).toEqual([`${first} (replaced)`]);
  for (const filter of [`commit=${commit.slice(0, 7)}`, `commit=${base}`, 'pullRequest=12'])
    expect((await project.api(`/runs?${filter}`)).runs, filter).toMatchObject([{ id }]);

  // A later run began on the commit, and the one that wrote it still comes first.
  await sandbox.ok(['run', 'p', 'Retry twice']);
  await sandbox.ok(['sync']);
  await page.goto(`${project.url}/search?q=${commit.slice(0, 7)}`);
  const results = page.getByRole('list', { name: 'Results' }).getByRole('listitem');
  await expect(results).toHaveText([/^Retry onceCommit.*timed out/, /^Retry twiceBase commit/]);

  await page.goto(`${project.url}/runs`);
  await page.getByLabel('Changed file').fill('api.js');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'File history' })).toBeVisible();
  const rows = page.getByRole('list', { name: 'Runs' }).getByRole('listitem');
  await expect(rows).toHaveText([/Retry twice/, new RegExp(`once.*#123\\+1${commit.slice(0, 7)}`)]);
  await expectAccessibleInBothThemes(page, 'file-history');
  await rows.last().getByRole('link', { name: 'Modified it' }).click();
  await expect(page.getByRole('group', { name: 'api.js' })).toContainText('retry(request);');
  await page.getByRole('link', { name: 'History of this file' }).click();
  await expect(rows).toHaveCount(2);
});
