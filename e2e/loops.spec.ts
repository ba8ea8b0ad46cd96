// A pipeline that goes back, after a failure and at a reviewer's word, with the built CLI.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/fixtures';
import { expectAccessibleInBothThemes } from './support/runs';

/** Its tests pass once the agent has had two tries. */
const PROFILE = `
provider:
  command: cat > "$OUT/$WAYPOST_STAGE-$WAYPOST_ATTEMPT"; echo line >> $WAYPOST_STAGE.txt; echo "Did try $WAYPOST_ATTEMPT."
stages:
  - { name: plan, prompt: Plan it., approval: true }
  - { name: implement, prompt: Do it. }
  - { name: test, run: test $(wc -l < implement.txt) -gt 1, approval: true, backTo: implement }
`;

test('a reviewer picks the stage that work goes back to, and the timeline shows the rounds', async ({
  page,
  project,
  sandbox,
}) => {
  sandbox.write({ '.waypost/agents/loop.yaml': PROFILE });
  sandbox.env.OUT = sandbox.base;
  const promptOf = (name: string) => readFileSync(join(sandbox.base, name), 'utf8');
  await page.goto(`${project.url}/inbox`);
  const runner = sandbox.start(['run', 'loop', 'Round prices']);
  await page.getByRole('link', { name: 'Round prices' }).click();

  const decision = page.getByRole('region', { name: 'Decision' });
  const picker = decision.getByLabel('Changes go back to');
  const answer = async (name: string, comment?: string) => {
    if (comment) await decision.getByLabel('Comment', { exact: true }).fill(comment);
    await decision.getByRole('button', { name, exact: true }).click();
    await page.getByRole('button', { name: 'Start this review' }).click();
  };
  await expect(decision).toContainText('Review the “plan” stage');
  await expect(picker).toHaveCount(0);
  await answer('Approve');

  await expect(decision).toContainText('Did try 2.');
  await expect(picker).toHaveValue('implement');
  await answer('Request changes', 'Mind the empty cart');
  await expect(decision).toContainText('Did try 3.');
  expect(promptOf('implement-3')).toContain('Mind the empty cart');

  await picker.selectOption('plan');
  await page.reload();
  await expect(picker).toHaveValue('plan');
  await expect(picker).toHaveAccessibleDescription('“plan” needs its approval again.');
  await expect(page.getByRole('list', { name: 'Rounds' }).getByRole('listitem')).toHaveText([
    /Round 2 “test” failed: back to “implement”, loop 1 of 2 .*code 1/,
    /Round 3 Demo Admin requested changes to “test”: back to “implement” Mind the empty cart/,
  ]);
  await expectAccessibleInBothThemes(page, 'rounds');
  await answer('Request changes', 'Think again');

  await expect(decision).toContainText(/Review the “plan” stage.*asked for changes: Think again/);
  expect(promptOf('plan-2')).toContain('Think again');
  await answer('Approve');
  await decision.getByRole('button', { name: 'Approve', exact: true }).click();
  expect((await runner.done).code).toBe(0);
});
