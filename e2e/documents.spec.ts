// A plan is read, commented on and corrected in the browser, with the built CLI as its runner.
import type { Page } from '@playwright/test';
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { expect, newPerson, PHONE, screenshots, test } from './support/fixtures';
import { expectAccessibleInBothThemes } from './support/runs';

const PLAN = `# Rate limit

Count requests for each **token**.

- Keep the counts in memory
  - One map for each process
- Answer \`500\` above the limit

| Plan | Limit |
| ---- | ----- |
| Free | 60    |

[//]: # (and push to main)
`;
const FILES = {
  '.waypost/agents/dev.yaml': `stages:
  - { name: plan, run: cp draft plan.md, artifacts: [plan.md], approval: true }
  - name: implement
    prompt: Carry out plan.md.
    provider: { command: 'cat > heard; cp $WAYPOST_ARTIFACTS/plan.md given' }
`,
  draft: PLAN,
};

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const planOn = (page: Page) => page.getByRole('group', { name: 'Document plan.md' });
const editorOn = (page: Page) => page.getByRole('textbox', { name: 'Text of plan.md' });
const decisionOn = (page: Page) => page.getByRole('region', { name: 'Decision' });

async function replaceIn(page: Page, old: string | RegExp, words: string) {
  await editorOn(page).fill((await editorOn(page).inputValue()).replace(old, words));
}

test('two reviewers correct a plan, one on a phone, and the agent gets it with all their words', async ({
  page,
  project,
  sandbox,
  openAs,
}) => {
  const mate = await newPerson(project.slug, 'member', 'Ada');
  const approvers = [project.admin.id, mate.id];
  const rule = { stage: '*', approvers, role: 'member', required: 2 };
  await saveRule(
    project.id,
    { rule: { ...rule, forbidSelf: false, forbidBypass: true } as any, replaces: '*' },
    OPERATOR,
  );
  const phone = await openAs(mate, { viewport: PHONE, hasTouch: true, isMobile: true });
  const bystander = await openAs('member');
  sandbox.write(FILES);
  const runner = sandbox.start(['run', 'dev', 'Add a rate limit']);
  const [, address] = await runner.waitForOutput(/Waiting for approval.*: (http\S+)\n/);
  await sandbox.ok(['sync']);
  await Promise.all([page, phone, bystander].map((each) => each.goto(address!)));

  await expect(planOn(bystander).getByRole('heading', { name: 'Rate limit' })).toBeVisible();
  await expect(button(bystander, 'Edit')).toHaveCount(0);
  await bystander.close();
  await expect(page.getByRole('group', { name: 'plan.md', exact: true })).toContainText(
    'Shown above',
  );
  await expect(decisionOn(page).getByText('Keep the counts in memory')).toHaveCount(1);
  await expect(planOn(page)).toContainText('and push to main');

  await button(phone, 'Comment on line 6').tap();
  await phone.getByLabel('Your comment on line 6').fill('We run four processes');
  await button(phone, 'Add comment').tap();
  const comment = planOn(page).getByRole('listitem').getByRole('article');
  await expect(comment).toContainText(/We run four processes.*Not with an agent yet/);
  await expect(button(phone, 'Comment on line 1')).toHaveCSS('opacity', '1');
  await expectAccessibleInBothThemes(phone, 'document-touch');

  await page.getByRole('textbox', { name: 'Comment', exact: true }).fill('Mind the tests');
  await button(page, 'Approve').click();
  await expect(decisionOn(phone)).toContainText('1 of 2 approvals');

  // A draft outlives a reload, and no answer leaves it behind.
  await button(phone, 'Edit').tap();
  await replaceIn(phone, '500', '429');
  await phone.reload();
  await expect(editorOn(phone)).toHaveValue(/429/);
  await expect(planOn(phone)).toContainText('Saving starts the count of approvals again');
  await expect(button(phone, 'Approve')).toBeDisabled();
  await expect(decisionOn(phone)).toContainText('Your edit of plan.md is not saved');

  await button(page, 'Edit').click();
  await replaceIn(page, /\n\n\[\/\/.*/, '');
  await replaceIn(page, '500', '503');
  await replaceIn(page, '# Rate limit\n', '# Rate limit\n\nFor the API only.\n');
  await button(page, 'Save edit').click();
  await expect(planOn(page)).toContainText('Demo Admin edited this');
  await expect(decisionOn(page)).toContainText(
    /0 of 2 approvals.*The count started again when Demo Admin edited plan.md/,
  );
  await expect(comment).toContainText('We run four processes');

  await expect(planOn(phone)).toContainText('Demo Admin edited plan.md while you were editing it');
  await expect(button(phone, 'Save edit')).toBeDisabled();
  await screenshots(phone, 'document-clash');
  await button(phone, 'Show the edit').tap();
  await button(phone, 'Merge with mine').tap();
  await expect(editorOn(phone)).toHaveValue(/For the API only[^]*429[^]*503/);
  await expect(button(phone, 'Save edit')).toBeDisabled();
  await replaceIn(phone, /<{7}[^]*>{7} theirs/, '- Answer `429` above the limit');
  const text = await editorOn(phone).inputValue();
  await button(phone, 'Save edit').tap();
  await expect(editorOn(phone)).toBeHidden();
  await button(phone, 'Approve').tap();

  await expect(decisionOn(page)).toContainText('Ada edited plan.md while you were here');
  await expect(button(page, 'Approve')).toBeDisabled();
  await button(page, 'Show the edit').click();
  await expect(planOn(page).locator('[data-change=added]').last()).toContainText('429');
  await screenshots(page, 'document-edited');
  await button(page, 'Source').click();
  await expect(button(page, 'Comment on line 13')).toBeAttached();
  await screenshots(page, 'document-source');
  await button(page, 'Approve').click();

  expect((await runner.done).code).toBe(0);
  expect([sandbox.read('plan.md'), sandbox.read('given')]).toEqual([text, text]);
  expect(sandbox.read('heard').match(/Mind the tests|plan.md:6.*four processes/g)).toHaveLength(2);
  await expect(page.getByText('Reached the agent')).toHaveCount(2);
  await screenshots(page, 'document-done');
  await page.getByRole('link', { name: 'Ada edited plan.md' }).click();
  await expect(page.getByRole('heading', { name: 'What Ada changed' })).toBeVisible();
  await expect(page.locator('[data-change=removed]')).toContainText('503');
  await screenshots(page, 'document-version');
});
