import type { Page } from '@playwright/test';
import type { EventData } from '@/lib/domain/model';
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { ConversationScript } from '../test/support/conversation';
import { asked, event } from '../test/support/events';
import { expect, expectAccessible, newPerson, PHONE, screenshots, test } from './support/fixtures';
import type { TestProject } from './support/fixtures';
import { expectAccessibleInBothThemes, RunScript } from './support/runs';

const phone = { viewport: PHONE, hasTouch: true, isMobile: true };
test.use(phone);

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

async function workingAgent(project: TestProject) {
  const script = new ConversationScript(project.id, { branch: 'main' });
  await script.turn({ status: 'running', files: { 'limit.ts': 'export const limit = 20;\n' } });
  await project.push(...script.take());
  const { id } = script;
  return {
    id,
    url: `${project.url}/runs/${id}`,
    heard: (data: EventData<'run.heard'>) => project.push(event('run.heard', id, data)),
    async ask(kind: Parameters<typeof asked>[1], data?: Parameters<typeof asked>[2]) {
      const { events, approvalId } = asked(id, kind, data);
      await project.push(...events);
      const read = async () => (await project.api(`/approvals/${approvalId}`)).approval;
      return { id: approvalId, url: `${project.url}/approvals/${approvalId}`, read };
    },
  };
}

test('a guarded call is read whole on a phone, and goes ahead only with every yes that its rule needs', async ({
  page,
  project,
  openAs,
}) => {
  const rule = { role: 'member', forbidSelf: true, forbidBypass: true } as const;
  const twoOthers = { ...rule, approvers: [], stage: 'force-push', required: 2 };
  await saveRule(project.id, { rule: twoOthers }, OPERATOR);
  const agent = await workingAgent(project);
  const command = `git push --force origin\u00a0main${'\n'.repeat(30)}echo <b>\u202ethe end`;
  const call = { tool: 'Bash', command, folder: 'packages/api', branch: 'main' };
  const guard = await agent.ask('guard', { call });
  expect((await project.api('/approvals')).approvals).toMatchObject([
    { id: guard.id, kind: 'guard', guards: ['force-push'], call },
  ]);

  const developer = await openAs(project.developer, phone);
  await developer.goto(`${project.url}/inbox`);
  await expect(developer).toHaveTitle(/^Inbox/);
  await developer.getByRole('link', { name: 'See 1 for other people' }).tap();
  await expect(developer).toHaveURL(/for=everyone/);
  await developer.getByRole('link', { name: /git push/ }).tap();
  await expect(button(developer, 'Allow')).toBeDisabled();
  await expect(developer.getByText('does not let you approve your own run')).toBeVisible();
  await developer.getByLabel('Reason').fill('Wait for the tests');

  await page.goto(`${project.url}/inbox`);
  await expect(page).toHaveTitle(/^\(1\) Inbox/);
  await expectAccessible(page);
  await screenshots(page, 'ask-inbox');
  await page.getByRole('link', { name: /git push/ }).tap();
  await expect(page.getByRole('figure', { name: /31 lines, with invisible/ })).toContainText(
    'git push --force origin⟨U+00A0⟩main echo <b>⟨U+202E⟩the end',
  );
  await expect(page.getByText('packages/api')).toBeVisible();
  await expect(page.getByRole('list', { name: 'Changed files' })).toContainText('limit.ts');
  await expect(button(page, 'Allow')).toBeInViewport({ ratio: 1 });
  await expectAccessibleInBothThemes(page, 'ask-guard');
  await button(page, 'Allow').tap();
  await expect(page.getByText('You have allowed it. Someone else must too.')).toBeVisible();
  await expect(page).not.toHaveTitle(/^\(1\)/);
  expect((await guard.read()).status).toBe('open');

  await project.push(event('approval.timed_out', agent.id, { approvalId: guard.id }));
  const ben = await openAs(await newPerson(project.slug, 'member', 'Ben'), phone);
  await ben.goto(guard.url);
  await expect(ben.getByText('the call was refused and has not run')).toBeVisible();
  await expect(ben.getByText('1 of 2 approvals')).toBeVisible();
  await screenshots(ben, 'ask-late');
  await button(ben, 'Allow').tap();
  await expect(page.getByText('Allowed by Demo Admin and Ben')).toBeVisible();
  await expect(page.getByText('It covers this same call once, until')).toBeVisible();
  await expect(developer.getByText('Wait for the tests')).toBeVisible();
  await agent.heard({ approvalIds: [guard.id] });
  await expect(page.getByText('Reached the agent at')).toBeVisible();
  await screenshots(page, 'ask-allowed');

  const paused = await new RunScript(project).pause().push();
  const [pause] = (await project.api('/approvals')).approvals;
  await page.goto(`${project.url}/approvals/${pause.id}`);
  await expect(page).toHaveURL(`${paused.url}?pause=${pause.id}`);
});

test('on a run’s page people answer the agent, write to it and stop it, each as far as they may', async ({
  page,
  project,
  openAs,
}) => {
  const agent = await workingAgent(project);
  const [question, guard] = [await agent.ask('question'), await agent.ask('guard')];
  await page.goto(`${project.url}/runs?live=true&status=needs_you`);
  await page.getByRole('link', { name: 'Claude Code conversation', exact: true }).tap();
  await button(page, 'Answer').tap();
  await expect(page.getByText('A question needs an answer.')).toBeVisible();
  await page.getByRole('radio', { name: 'PostgreSQL' }).tap();
  await expectAccessibleInBothThemes(page, 'ask-run');
  await button(page, 'Answer').tap();
  await expect(button(page, 'Answer')).toBeHidden();
  await page.getByLabel('Reason').fill('Open a pull request');
  await button(page, 'Refuse').tap();
  await expect(page.getByRole('list', { name: 'Turns' })).toContainText(
    /Answered by Demo Admin.*PostgreSQL.*Refused by Demo Admin.*git push -f.*Open a pull request/,
  );
  expect([await question.read(), await guard.read()]).toMatchObject([
    { status: 'approved', decision: { comment: 'PostgreSQL' } },
    { status: 'changes_requested', decision: { comment: 'Open a pull request' } },
  ]);

  const questions = [
    { question: 'Which checks?', choices: ['Lint', 'Types'], multiple: true as const },
    { question: 'Which name?', choices: ['limit'] },
  ];
  const prompt = await agent.ask('prompt', { call: undefined, questions });
  await expect(page.getByText('Only Demo Developer can answer their own')).toBeVisible();
  const developer = await openAs(project.developer, phone);
  await developer.goto(prompt.url);
  for (const name of ['Lint', 'Types']) await developer.getByRole('checkbox', { name }).tap();
  await developer.getByLabel('Your answer').last().fill('throttle');
  await screenshots(developer, 'ask-prompt');
  await button(developer, 'Answer').tap();
  await expect(developer.getByText('It has not reached the agent yet.')).toBeVisible();
  expect((await prompt.read()).decision.answers).toEqual(['Lint, Types', 'throttle']);

  const ben = await openAs(await newPerson(project.slug, 'member', 'Ben'), phone);
  await ben.goto(agent.url);
  await expect(ben.getByText('admins and the members whom they allow')).toBeVisible();
  await developer.goto(`${project.url}/settings/members`);
  await developer.getByRole('checkbox', { name: 'Ben' }).tap();
  await expect(async () => {
    await ben.reload();
    await expect(button(ben, 'Send')).toBeVisible({ timeout: 100 });
  }).toPass();
  await screenshots(developer, 'ask-tellers');
  await ben.getByLabel('Message to the agent').fill('Keep the old limit');
  await button(ben, 'Send').tap();
  const message = ben.getByRole('region', { name: 'Messages to the agent' }).getByRole('listitem');
  await expect(message).toHaveText(/Ben: Keep the old limit\s*Not arrived yet/);
  await agent.heard({ commentIds: (await project.api(`/runs/${agent.id}`)).run.unheardIds });
  await expect(message).toContainText('Arrived at');
  await screenshots(ben, 'ask-messages');

  const last = await agent.ask('guard');
  await page.goto(last.url);
  await button(page, 'Abort').tap();
  await button(page, 'Abort run').tap();
  await expect(ben.getByText('The agent has not been stopped yet')).toBeVisible();
  await expect(button(ben, 'Send')).toBeHidden();
  await agent.heard({ abort: true });
  await expect(page.getByText('The agent has been stopped')).toBeVisible();
  await screenshots(ben, 'ask-stopped');
  await page.goto(`${project.url}/audit`);
  await expect(page.getByText(/Allowed member-\w+@example.com to message/)).toBeVisible();
});
