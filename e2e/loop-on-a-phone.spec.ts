// A whole pipeline from a phone. After `worker` and `run`, nothing is typed on the laptop.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startWorker } from '../test/worker/support';
import { expect, PHONE, test } from './support/fixtures';
import { expectAccessibleInBothThemes } from './support/runs';

const PROFILE = `
provider: { command: node agent.cjs }
stages:
  - { name: plan, prompt: Write plan.md., artifacts: [plan.md], approval: true }
  - { name: implement, prompt: Carry out plan.md. }
  - { name: test, run: node cart.test.cjs, approval: true, backTo: implement }
  - { name: publish, run: sh publish.sh, retries: 0 }
  - { name: announce, prompt: Write NEWS.md. }
`;

/** Stands in for a model: what it writes follows only from its prompt and the files. */
const AGENT = String.raw`
const fs = require('node:fs');
const prompt = fs.readFileSync(0, 'utf8');
const { WAYPOST_STAGE: stage, WAYPOST_ATTEMPT: attempt, HOME } = process.env;
fs.writeFileSync(HOME + '/' + stage + '-' + attempt, prompt);
if (stage === 'plan') fs.writeFileSync('plan.md', '# Plan\n\nRound totals to cents in USD.\n');
if (stage === 'announce') fs.writeFileSync('NEWS.md', (/Thank \w+/.exec(prompt) ?? 'Totals are rounded') + '.\n');
if (stage === 'implement') {
  const [, currency] = /cents in (\w+)/.exec(fs.readFileSync('plan.md', 'utf8'));
  const isMended = prompt.includes('1.01 was expected') || attempt > 2;
  fs.writeFileSync('cart.cjs', [
    (prompt.includes('Say why') ? '// Invoices are in this currency.\n' : '') + "exports.currency = '" + currency + "';",
    'exports.round = (price) => Math.' + (isMended ? 'round' : 'floor') + '(price * 100) / 100;\n',
  ].join('\n'));
}
console.log('Done with ' + stage + '.');
`;

const FILES = {
  '.waypost/agents/ship.yaml': PROFILE,
  'agent.cjs': AGENT,
  'cart.test.cjs': `require('node:assert').equal(require('./cart.cjs').round(1.006), 1.01, '1.01 was expected');`,
  'publish.sh': String.raw`echo "Packing shop 1.4.0"
[ "$WAYPOST_ATTEMPT" -gt 1 ] && exit
printf '\033[31merror\033[0m The registry answered 503 Service Unavailable\n' >&2
echo "Nothing was published."
exit 1
`,
};

test('plan, mend, review and retry, all from a phone', async ({ openAs, project, sandbox }) => {
  sandbox.write(FILES).commitAll();
  const promptOf = (attempt: string) => readFileSync(join(sandbox.env.HOME!, attempt), 'utf8');
  const worker = await startWorker(sandbox);
  expect((await sandbox.run(['run', 'ship', 'Round totals', '--no-wait'])).code).toBe(3);

  const phone = await openAs('member', { viewport: PHONE, hasTouch: true, isMobile: true });
  const button = (name: string) => phone.getByRole('button', { name, exact: true });
  const decision = phone.getByRole('region', { name: 'Decision' });
  await phone.goto(`${project.url}/inbox`);
  await phone.getByRole('link', { name: 'Round totals' }).tap();

  await test.step('the plan is edited and approved', async () => {
    await expect(decision).toContainText('A worker is listening');
    await button('Edit').tap();
    const editor = phone.getByRole('textbox', { name: 'Text of plan.md' });
    await editor.fill((await editor.inputValue()).replace('USD', 'EUR'));
    await button('Save edit').tap();
    await expect(decision).toContainText('Demo Member edited this');
    await button('Approve').tap();
  });

  await test.step('the tests fail, and the agent mends them', async () => {
    await button('Start this review').tap();
    await expect(decision).toContainText('Math.round');
    await expect(decision).toContainText("currency = 'EUR'");
    expect(promptOf('implement-2')).toContain('1.01 was expected');
  });

  await test.step('a line comment goes back to the agent', async () => {
    const cart = decision.getByRole('group', { name: 'cart.cjs' });
    await cart.getByRole('button', { name: 'Comment on added line 1' }).tap();
    await cart.getByRole('textbox', { name: 'Your comment on line 1' }).fill('Say why.');
    await button('Add comment').tap();
    // Until it is stored, an answer asks whether to send it along.
    await expect(cart.getByRole('textbox')).toBeHidden();
    await decision.getByRole('button', { name: 'Request changes' }).tap();
    await button('Start this review').tap();
    await expect(decision).toContainText('Invoices are in this currency');
    expect(promptOf('implement-3')).toContain('cart.cjs:1: Say why.');
    await button('Approve').tap();
  });

  await test.step('a later stage fails, and is retried', async () => {
    const failure = phone.getByRole('region', { name: 'Failure' });
    await expect(failure).toContainText('Failed at “publish”');
    await expect(failure.getByLabel('Lines of the error')).toContainText('503 Service Unavailable');
    await expect(failure).toContainText('A worker is listening');
    await expect(failure.getByLabel('Stage to go back to')).toHaveValue('implement');
    await expectAccessibleInBothThemes(phone, 'failed-run');
    await failure.getByLabel('Comment for the agent').fill('Thank Ada in the news.');
    await button('Retry').tap();
    await expect(failure).toBeHidden();
  });

  await worker.waitForOutput(/Completed\./);
  await expect(phone.getByRole('region', { name: 'Timeline' })).toContainText(
    /announce.*Completed/,
  );
  expect(sandbox.read('NEWS.md')).toBe('Thank Ada.\n');
  expect(promptOf('announce-1')).not.toContain('Say why.');
  expect((await worker.stop()).code).toBe(0);
});
