// The real Claude Code in a pipeline: its work on the run page, and a budget that is answered there.
import { join } from 'node:path';
import { startMockModel } from '../test/agents/support/mock-model';
import { isolateClients } from '../test/agents/support/real-clients';
import { expect, test } from './support/fixtures';
import { expectAccessibleInBothThemes } from './support/runs';

const PROFILE = `
provider: { name: claude, args: [--allowedTools, Bash] }
budget: { tokens: 1k }
stages:
  - { name: implement, prompt: Do it., gate: test -f done.txt, retries: 3, retryDelay: 0 }
`;

test("a stage's work reads like a turn, and its budget is granted again and then refused", async ({
  page,
  project,
  sandbox,
}) => {
  const model = await startMockModel();
  sandbox.write({ '.waypost/agents/capped.yaml': PROFILE });
  const { WAYPOST_HOME } = sandbox.env;
  const clients = isolateClients(join(sandbox.base, 'clients'), sandbox.root, model.url);
  Object.assign(sandbox.env, clients, { WAYPOST_HOME });
  model.script('claude', [
    {
      delegate: 'Find the rounding',
      steps: [{ shell: 'echo cart.js' }, { say: 'It is in cart.js.' }],
    },
    { write: sandbox.path('cart.js'), content: 'round()\n' },
    { shell: 'node --test missing.js' },
    { say: 'Prices are **rounded** now.' },
    { say: 'I looked again.' },
  ]);
  await page.goto(`${project.url}/inbox`);
  const runner = sandbox.start(['run', 'capped', 'Round prices']);
  await expect(page.getByText('Spent 6,300 tokens, of a budget of 1,000 tokens')).toBeVisible();
  await page.getByRole('link', { name: 'Round prices' }).click();

  const stage = page.getByRole('region', { name: 'Stage implement' });
  await expect(stage).toContainText(/Write cart\.js.*Tests failed.*Prices are rounded now/);
  await expect(stage.getByRole('group', { name: /^Subagent/ })).toContainText('1 tool call');
  await expect(stage).not.toContainText('missing.js');
  await expectAccessibleInBothThemes(page, 'budget');

  await page.getByRole('button', { name: 'Grant 1,000 tokens more' }).click();
  await expect(stage).toContainText(/Continued.*I looked again/);
  await page.getByRole('button', { name: /^Start/ }).click();
  const decision = page.getByRole('region', { name: 'Decision' });
  await expect(decision).toContainText('1,050 tokens since the last yes (7,350 tokens in all)');
  await decision.getByRole('button', { name: 'Stop the run' }).click();
  await page.getByRole('button', { name: 'Stop run' }).click();
  await expect(page.getByText('Demo Admin stopped the run at its budget').first()).toBeVisible();
  expect((await runner.done).code).toBe(1);
  await model.close();
  expect(model.strays).toEqual([]);
});
