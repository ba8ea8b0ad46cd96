// Two people on one run at once, with the built CLI as its runner, on each database.
import type { Page } from '@playwright/test';
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { changeRole } from '@/lib/server/features/accounts/members';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { db } from '@/lib/server/store/db';
import type { Sandbox } from '../test/support/sandbox';
import { hasPostgres } from '../test/support/services';
import { test as base, expect, newPerson, screenshots } from './support/fixtures';
import { expectAccessibleInBothThemes, RunScript } from './support/runs';

/** Each try of `build` adds its feedback to `log.txt`, and leaves `same.txt` as it is. */
const FILES = {
  '.waypost/agents/dev.yaml': `stages:
  - { name: build, run: sh build.sh, approval: true }
  - { name: stage, run: echo staged > staged.txt, approval: true }
  - { name: ship, run: touch shipped }
`,
  'build.sh': 'echo "try: $WAYPOST_FEEDBACK" >> log.txt; echo same > same.txt',
};

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const fileOf = (page: Page, name: string) => page.getByRole('group', { name, exact: true });
const commentOf = (page: Page) => page.getByRole('textbox', { name: 'Comment', exact: true });
const decisionOn = (page: Page) => page.getByRole('region', { name: 'Decision' });

/** Starts the pipeline, and puts its first diff before each reviewer. */
async function review(sandbox: Sandbox, ...reviewers: Page[]) {
  sandbox.write(FILES);
  const runner = sandbox.start(['run', 'dev', 'Ship it']);
  const [, address] = await runner.waitForOutput(/Waiting for approval.*: (http\S+)\n/);
  await sandbox.ok(['sync']);
  for (const reviewer of reviewers) {
    await reviewer.goto(address!);
    await expect(fileOf(reviewer, 'log.txt')).toContainText('try:');
  }
  return runner;
}

async function requestChanges(page: Page, words: string) {
  await commentOf(page).fill(words);
  await button(page, 'Request changes').click();
}

for (const dialect of ['sqlite', 'postgres'] as const) {
  const test = base.extend({ dialect: [dialect, { scope: 'worker' }] });

  test.describe(`on ${dialect}`, () => {
    test.skip(dialect === 'postgres' && !hasPostgres, 'PostgreSQL is not running');

    test('an objection outlives another answer, and neither keys nor clicks approve the next pause', async ({
      page,
      project,
      sandbox,
      openAs,
    }) => {
      const other = await openAs('member');
      await review(sandbox, page, other);
      await commentOf(page).click();
      await page.keyboard.type('This is not');
      await requestChanges(other, 'Try again');
      await expect(decisionOn(page)).toContainText(/Demo Member requested changes.*A new pause/);
      await page.keyboard.type(' a good idea');
      await expect(commentOf(page)).toHaveValue('This is not a good idea');
      await expect(button(page, 'Approve')).toBeDisabled();
      await expectAccessibleInBothThemes(page, 'review-answered');

      await button(page, 'Start this review').click();
      await expect(button(page, 'Approve')).toBeEnabled();
      await expect(commentOf(page)).toHaveValue('');
      await page.keyboard.type('a  a \n\na ');
      await page.reload();
      await expect(page.getByLabel('Your unsent comment on “build”')).toBeVisible();
      await screenshots(page, 'review-unsent');
      await button(page, 'Use in this review').click();
      await expect(commentOf(page)).toHaveValue('This is not a good idea');
      const answers = async () =>
        (await project.api('/changes')).events
          .filter(({ type }: any) => type === 'approval.decided')
          .map(({ actor, data }: any) => `${actor.name}: ${data.choice}`);
      expect(await answers()).toEqual(['Demo Member: request_changes']);

      await button(other, 'Start this review').click();
      await expect(fileOf(other, 'log.txt')).toContainText('Try again');
      await button(other, 'Approve').click();
      await expect(decisionOn(page)).toContainText('A new pause: Review the “stage” stage');
      await expect(decisionOn(page)).toContainText('Your answer on “build”');
      await expect(button(page, 'Approve')).toBeDisabled();
      // The first reply is lost, and the note is sent again.
      await page.route(
        ({ href }) => href === page.url(),
        async (route) => {
          if (route.request().method() !== 'POST') return route.continue();
          await route.fetch();
          await route.abort();
        },
      );
      await button(page, 'Add as a note').click();
      await expect(decisionOn(page).getByRole('alert')).toBeVisible();
      await page.unrouteAll({ behavior: 'wait' });
      await button(page, 'Add as a note').click();
      await expect(commentOf(page)).toHaveValue('');
      await expect(other.getByText('This is not a good idea')).toHaveCount(1);
      await button(page, 'Start this review').click();
      await expect(decisionOn(page)).toContainText('Your answer on “stage”');
      expect(await answers()).toHaveLength(2);
      expect(sandbox.exists('shipped')).toBe(false);
    });

    test('of two answers one stands, and the notice about the other goes with its stage', async ({
      page,
      sandbox,
      openAs,
    }) => {
      const other = await openAs('member');
      // Neither page may hear of the other's answer before it gives its own.
      let hear = () => {};
      const heard = new Promise<void>((resolve) => (hear = resolve));
      for (const reviewer of [page, other]) {
        await reviewer.route('**/changes/summary*', (route) => heard.then(() => route.continue()));
      }
      await review(sandbox, page, other);
      for (const reviewer of [page, other]) await commentOf(reviewer).fill('Fine by me');
      await Promise.all([page, other].map((reviewer) => button(reviewer, 'Approve').click()));

      const notice = (reviewer: Page) => reviewer.getByText('Your answer on “build” came second');
      const losers = async () => [await notice(page).count(), await notice(other).count()];
      await expect.poll(async () => (await losers()).sort()).toEqual([0, 1]);
      const [lost, winner] = (await losers())[0] ? [page, 'Demo Member'] : [other, 'Demo Admin'];
      hear();
      await expect(decisionOn(lost).getByRole('alert')).toContainText(`${winner} approved “build”`);
      await expect(commentOf(lost)).toHaveValue('Fine by me');
      await expect(decisionOn(lost)).toContainText('Your comment was kept');
      await expect(button(lost, 'Add as a note')).toBeHidden();
      await button(lost, 'Start this review').click();
      await expect(decisionOn(lost)).toContainText('Your answer on “stage”');
      await expect(lost.getByText('came second')).toBeHidden();
    });

    test('drafts and viewed marks last, and each reviewer sees what is new to them', async ({
      page,
      project,
      sandbox,
      openAs,
    }) => {
      const other = await openAs('member');
      await review(sandbox, page, other);
      const [log, same] = [fileOf(page, 'log.txt'), fileOf(page, 'same.txt')];
      const draft = page.getByRole('textbox', { name: 'Your comment on line 1' });
      await log.getByRole('button', { name: 'Comment on added line 1' }).click();
      await page.keyboard.type('Say what was tried');
      await commentOf(page).fill('First fix');
      await button(page, 'Files').click();
      await page.getByLabel('Filter files').fill('same');
      await expect(log).toBeHidden();
      await page.getByLabel('Filter files').clear();
      await expect(draft).toHaveValue('Say what was tried');
      await page.getByRole('link', { name: 'Full page' }).click();
      await expect(page.getByRole('heading', { level: 1 })).toHaveText('Changes');
      await expect(draft).toHaveValue('Say what was tried');
      await same.getByRole('checkbox', { name: 'Viewed' }).check();
      await log.getByRole('checkbox', { name: 'Viewed' }).check();
      const marks = () => db().viewedFile.count({ where: { projectId: project.id } });
      await expect.poll(marks).toBe(2);
      await page.getByRole('link', { name: 'Go to the decision' }).click();
      await expect(decisionOn(page)).toBeVisible();
      await page.reload();
      await expect(commentOf(page)).toHaveValue('First fix');
      await expect(decisionOn(page)).toContainText(/2 viewed.*1 unsent line comment/);

      await button(page, 'Request changes').click();
      await expect(page.getByRole('dialog')).toContainText(/log.txt:1.*Say what was tried/);
      await expectAccessibleInBothThemes(page, 'review-confirm');
      await button(page, 'Send and request changes').click();
      await button(other, 'Start this review').click();
      expect(sandbox.read('log.txt')).toContain('First fix\nlog.txt:1: Say what was tried');
      await expect(fileOf(other, 'same.txt').getByRole('checkbox')).not.toBeChecked();
      await requestChanges(other, 'Second fix');
      await button(other, 'Start this review').click();
      await expect(fileOf(other, 'log.txt').locator('[data-change=added]')).toHaveText([
        /Second fix/,
      ]);

      await button(page, 'Start this review').click();
      await expect(log.locator('[data-change=added]')).toHaveText([
        /First fix/,
        /Say what/,
        /Second fix/,
      ]);
      await expect(decisionOn(page)).toContainText('An approval covers every change');
      await expect(log).toContainText('Changed since you viewed it');
      await expect(same).toBeHidden();
      await log.getByRole('button', { name: 'Comment on added line 4' }).click();
      await page.keyboard.type('Better');
      await expectAccessibleInBothThemes(page, 'review-second-round');
      await button(page, 'All changes').click();
      await expect(same.getByRole('checkbox')).toBeChecked();
      await expect(log.getByRole('checkbox')).not.toBeChecked();
      await expect(log.getByRole('textbox')).toHaveValue('Better');
      await screenshots(page, 'review-viewed');

      await button(page, 'Delete').click();
      await button(page, 'Delete run').click();
      await expect.poll(marks).toBe(0);
    });

    test('a file that failed to load is approved only knowingly', async ({ page, sandbox }) => {
      const runner = await review(sandbox, page);
      await page.route('**/diffs/file*', (route) => route.abort());
      await page.reload();
      await expect(fileOf(page, 'log.txt').getByRole('alert')).toBeVisible();
      await button(page, 'Approve').click();
      await expect(page.getByText(/The changes in \d files? have not loaded/)).toBeVisible();
      await button(page, 'Approve unseen').click();
      await runner.waitForOutput(/Waiting for approval \(stage\)/);
    });

    test('a vote stops counting when its voter may no longer approve', async ({
      page,
      project,
      openAs,
    }) => {
      const rule = { stage: '*', approvers: [], required: 2, forbidSelf: true, forbidBypass: true };
      await saveRule(project.id, { rule: { ...rule, role: 'member' } }, OPERATOR);
      const run = await new RunScript(project).pause().push();
      const member = await newPerson(project.slug, 'member');
      const approve = async (reviewer: Page) => {
        await reviewer.goto(run.url);
        await button(reviewer, 'Approve').click();
        await button(reviewer, 'Approve unseen').click();
        await expect(reviewer.getByText('You have approved. Someone else must too.')).toBeVisible();
      };
      await approve(await openAs(member));
      await changeRole({ projectId: project.id, userId: member.id, role: 'viewer' }, OPERATOR);
      await approve(page);
      await expect(
        page.getByRole('list', { name: 'Approvals so far' }).getByRole('listitem'),
      ).toHaveText([
        '1 of 2 approvals',
        /Demo Admin approved/,
        'Demo Member’s approval no longer counts: they are now a viewer',
      ]);
      await screenshots(page, 'review-votes');
    });
  });
}
