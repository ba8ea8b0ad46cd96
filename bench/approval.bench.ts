// From a click on Approve in Chromium to the first output of the runner's next stage.
import { chromium } from '@playwright/test';
import { LAUNCH_OPTIONS } from '../e2e/support/chromium';
import { hydrated } from '../e2e/support/pages';
import { Pipeline } from '../test/runner/pipeline';
import { CLI } from '../test/support/sandbox';
import { startServer } from '../test/support/server';
import { p95Row, QUICK, type Row } from './support/measure';

const CLICKS = QUICK ? 5 : 60;
const TARGET_MS = 500;

export default async function approval(): Promise<Row[]> {
  const server = await startServer({ cli: CLI });
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  try {
    const email = 'reviewer@example.com';
    await server.admin('project', 'create', 'shop');
    await server.admin('user', 'create', email, '--project', 'shop');
    const { token } = await server.admin('token', 'create', 'shop');
    const page = await browser.newPage();
    await page.goto((await server.admin('sign-in-link', email)).url);

    const box = new Pipeline(
      Array.from({ length: CLICKS + 1 }, (_, n) => ({
        name: `step-${n}-of-many`,
        run: `echo began ${n}.; echo ${n} >> file`,
        approval: n < CLICKS,
      })),
    );
    await box.link({ url: server.url, project: 'shop', token });
    const runner = box.start(['run', 'p', 'Measure approvals', '--streaming']);
    const began = new Map<number, number>();
    runner.child.stdout.on('data', (text: string) => {
      for (const [, n] of text.matchAll(/began (\d+)\./g)) began.set(Number(n), Date.now());
    });
    const [, runPage] = await runner.waitForOutput(/Waiting for approval.*: (http\S+)\n/);
    await box.ok(['sync']);
    await page.goto(runPage!);
    await hydrated(page);
    await page.evaluate(`addEventListener('click', () => (window.clickedAt = Date.now()), true)`);

    const times: number[] = [];
    for (let n = 0; n < CLICKS; n += 1) {
      const decision = page.getByLabel('Decision').filter({ hasText: `step-${n}-of-many` });
      if (n > 0) await page.getByRole('button', { name: 'Start this review' }).click();
      await decision.getByText('1 file changed').waitFor();
      await decision.getByRole('button', { name: 'Approve' }).click();
      await runner.waitForOutput(new RegExp(`began ${n + 1}\\.`));
      times.push(began.get(n + 1)! - (await page.evaluate<number>('window.clickedAt')));
    }
    await runner.done;
    return [
      p95Row(
        `Click on Approve to the next stage's first output, ${CLICKS} clicks on loopback`,
        times,
        TARGET_MS,
      ),
    ];
  } finally {
    await browser.close();
    await server.stop();
  }
}
