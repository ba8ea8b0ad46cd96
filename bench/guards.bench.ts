// The guards' hook: what it adds to every call, and how soon a held call goes ahead after a tap.
import { spawn } from 'node:child_process';
import { delimiter } from 'node:path';
import { text } from 'node:stream/consumers';
import { chromium } from '@playwright/test';
import { guardLine } from '@/lib/domain/guards/hook-line';
import { LAUNCH_OPTIONS } from '../e2e/support/chromium';
import { hydrated } from '../e2e/support/pages';
import { AgentSandbox } from '../test/agents/support/agent-sandbox';
import { CLI, waitFor } from '../test/support/sandbox';
import { startServer } from '../test/support/server';
import { besideBareNode, p95Row, QUICK, timeProcess } from './support/measure';
import type { Row } from './support/measure';

const TAPS = QUICK ? 5 : 60;
const TARGET_MS = 500;

const payload = (box: AgentSandbox, command: string): string =>
  JSON.stringify({
    session_id: 'bench',
    cwd: box.root,
    hook_event_name: 'PreToolUse',
    tool_name: 'Bash',
    tool_input: { command },
  });

export default async function guards(): Promise<Row[]> {
  const server = await startServer({ cli: CLI });
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  const box = new AgentSandbox().commitAll();
  try {
    const email = 'reviewer@example.com';
    await server.admin('project', 'create', 'shop');
    await server.admin('user', 'create', email, '--project', 'shop');
    const { token } = await server.admin('token', 'create', 'shop');
    await box.link({ url: server.url, project: 'shop', token });
    await box.ok(['guard', 'add', 'history', 'publish', 'destructive']);
    await box.ok(['connect', 'claude']);
    const PATH = `${box.base}/bin${delimiter}${box.env.PATH}`;
    const where = { cwd: box.root, env: { ...box.env, PATH } as NodeJS.ProcessEnv };

    const input = payload(box, 'cd src && git status --short | head -20 && npm test -- --run');
    const unguarded = await besideBareNode(
      "The guards' hook for an unguarded line, with the three ready sets",
      () => timeProcess(process.execPath, [CLI, 'hook', 'guard', 'claude'], { ...where, input }),
      2,
    );

    const page = await browser.newPage({ viewport: { width: 390, height: 844 }, hasTouch: true });
    await page.goto((await server.admin('sign-in-link', email)).url);
    const times: number[] = [];
    for (let n = 0; n < TAPS; n += 1) {
      // As a client does, the tool is started when the hook has exited.
      const child = spawn('/bin/sh', ['-c', `${guardLine('claude')}; echo ran`], where);
      child.stdin.end(payload(box, `git push -f origin branch-${n}`));
      const ran = text(child.stdout).then((output) => ({ output, at: Date.now() }));
      const address = `${server.url}/shop/approvals/${(await box.openAsk()).id}`;
      await waitFor(async () => (await page.request.get(address)).ok(), 'the ask on the server');
      await page.goto(address);
      await hydrated(page);
      await page.evaluate(`addEventListener('click', () => (window.tappedAt = Date.now()), true)`);
      await page.getByRole('button', { name: 'Allow' }).tap();
      const { output, at } = await ran;
      if (!/Allowed by/.test(output)) throw new Error(`The call was not allowed: ${output}`);
      times.push(at - (await page.evaluate<number>('window.tappedAt')));
    }
    if (box.hookFaults().length > 0) throw new Error('The hooks did not do their work.');
    return [
      unguarded,
      p95Row(
        `Tap on Allow to the guarded tool's start, ${TAPS} taps on loopback`,
        times,
        TARGET_MS,
      ),
    ];
  } finally {
    await browser.close();
    await server.stop();
    await box.remove();
  }
}
