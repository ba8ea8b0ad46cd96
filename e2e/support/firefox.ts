// Debian's Firefox, driven through WebDriver BiDi. Playwright's own BiDi client cannot open a page
// in it: it always sends `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 lacks.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { findProgram } from '../../scripts/prerequisites.mjs';
import { DESKTOP } from './pages';

// Node 20 has no WebSocket of its own.
const WebSocket = createRequire(import.meta.url)('next/dist/compiled/ws');

export const FIREFOX: string | undefined =
  process.env.FIREFOX_PATH || findProgram('firefox-esr') || findProgram('firefox');

/** Whatever Firefox would fetch for itself goes to this port. Loopback addresses skip a proxy. */
const preferences = (port: number) => ({
  'network.proxy.type': 1,
  'network.proxy.http': '127.0.0.1',
  'network.proxy.http_port': port,
  'network.proxy.ssl': '127.0.0.1',
  'network.proxy.ssl_port': port,
  'network.proxy.failover_direct': false,
  'network.proxy.allow_bypass': false,
  'dom.ipc.processPrelaunch.enabled': false,
});

function addressOf(child: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let printed = '';
    child.once('error', reject).once('exit', () => reject(new Error(`Firefox left:\n${printed}`)));
    child.stderr!.on('data', (text) => {
      const address = /BiDi listening on (ws:\S+)\s/.exec((printed += text))?.[1];
      if (address) resolve(address);
    });
  });
}

export class Firefox {
  /** Uncaught errors, and what pages logged as errors. */
  readonly problems: string[] = [];
  private readonly home = mkdtempSync(join(tmpdir(), 'waypost-firefox-'));
  private readonly replies = new Map<number, (reply: any) => void>();
  private readonly deadEnd = createServer((socket) => socket.destroy());
  private child?: ChildProcess;
  private socket: any;
  private context = '';

  async start() {
    await once(this.deadEnd.listen(0, '127.0.0.1'), 'listening');
    const { port } = this.deadEnd.address() as AddressInfo;
    const lines = Object.entries(preferences(port)).map(
      ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
    );
    writeFileSync(join(this.home, 'user.js'), lines.join(''));
    const args = ['--headless', '--no-remote', '--profile', this.home, '--remote-debugging-port=0'];
    const env = { PATH: process.env.PATH, HOME: this.home } as unknown as NodeJS.ProcessEnv;
    this.child = spawn(FIREFOX!, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
    this.socket = new WebSocket(`${await addressOf(this.child)}/session`);
    this.socket.on('message', (text: Buffer) => {
      const message = JSON.parse(String(text));
      if (message.type !== 'event') this.replies.get(message.id)?.(message);
      else if (message.params.level === 'error') this.problems.push(message.params.text);
    });
    await once(this.socket, 'open');
    await this.send('session.new', { capabilities: {} });
    const { context } = await this.send('browsingContext.create', { type: 'tab' });
    this.context = context;
    await this.send('session.subscribe', { events: ['log.entryAdded'], contexts: [context] });
    await this.send('browsingContext.setViewport', { context, viewport: DESKTOP });
  }

  async stop() {
    this.socket?.terminate();
    if (this.child?.kill()) await once(this.child, 'exit');
    this.deadEnd.close();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async goto(url: string) {
    await this.send('browsingContext.navigate', { context: this.context, url, wait: 'complete' });
  }

  /** Runs in the page. The result travels as JSON. */
  async evaluate<T>(inPage: () => T): Promise<Awaited<T>> {
    const { result, exceptionDetails } = await this.send('script.evaluate', {
      expression: `Promise.resolve((${inPage})()).then((value) => JSON.stringify(value ?? null))`,
      target: { context: this.context },
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.text);
    return JSON.parse(result.value);
  }

  async expectText(text: string | RegExp) {
    await expect
      .poll(() => this.evaluate(() => document.querySelector('main')?.innerText ?? ''))
      .toMatch(text);
  }

  /** With the mouse, once Firefox's own accessibility tree has it and React has taken it over. */
  async click(role: string, name: string) {
    const { context } = this;
    let sharedId = '';
    await expect(async () => {
      const locator = { type: 'accessibility', value: { role, name } };
      const { nodes } = await this.send('browsingContext.locateNodes', { context, locator });
      expect(nodes, `the ${role} "${name}"`).toHaveLength(1);
      sharedId = nodes[0].sharedId;
      const { result } = await this.send('script.callFunction', {
        functionDeclaration: String(isReady),
        arguments: [{ sharedId }],
        target: { context },
        awaitPromise: true,
      });
      expect(result.value, `the ${role} "${name}" takes a click`).toBe(true);
    }).toPass({ timeout: 60_000, intervals: [100] });
    await this.perform('pointer', [
      { type: 'pointerMove', x: 0, y: 0, origin: { type: 'element', element: { sharedId } } },
      { type: 'pointerDown', button: 0 },
      { type: 'pointerUp', button: 0 },
    ]);
  }

  async type(text: string) {
    const press = (value: string) => ['keyDown', 'keyUp'].map((type) => ({ type, value }));
    await this.perform('key', [...text].flatMap(press));
  }

  /** With `SCREENSHOTS=<folder>`. Otherwise nothing. */
  async screenshot(name: string) {
    const folder = process.env.SCREENSHOTS;
    if (!folder) return;
    const { data } = await this.send('browsingContext.captureScreenshot', {
      context: this.context,
    });
    writeFileSync(join(folder, `${name}.png`), data, 'base64');
  }

  private perform(type: string, actions: object[]) {
    const { context } = this;
    return this.send('input.performActions', { context, actions: [{ type, id: type, actions }] });
  }

  private async send(method: string, params: object): Promise<any> {
    const id = this.replies.size;
    const reply = await new Promise<any>((resolve) => {
      this.replies.set(id, resolve);
      this.socket.send(JSON.stringify({ id, method, params }));
    });
    if (reply.type === 'error') throw new Error(`${method}: ${reply.error}: ${reply.message}`);
    return reply.result;
  }
}

/** Runs in the page: whether the element is live, stands still, and has nothing on top of it. */
async function isReady(element: HTMLElement): Promise<boolean> {
  element.scrollIntoView({ block: 'nearest' });
  const { x, y, width, height } = element.getBoundingClientRect();
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  return (
    Object.keys(element).some((key) => key.startsWith('__reactFiber')) &&
    !element.matches(':disabled') &&
    element.getBoundingClientRect().y === y &&
    element.contains(document.elementFromPoint(x + width / 2, y + height / 2))
  );
}
