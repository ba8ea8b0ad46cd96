import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { plainText } from '@/lib/domain/text';
import { AgentSandbox } from './agent-sandbox';
import type { RealClient } from './model-apis';
import { isolateClients } from './real-clients';

/** What a person would allow by hand. */
const FLAGS: Record<RealClient, string[]> = {
  claude: ['-p', '--allowedTools', 'Write,Bash,mcp__waypost'],
  codex: ['exec', '--sandbox', 'workspace-write'],
  gemini: ['--approval-mode', 'auto_edit', '--allowed-tools', 'mcp_waypost_note,run_shell_command'],
};

/** A repository in which the real clients work, against the mock at `modelUrl`. */
export class ClientSandbox extends AgentSandbox {
  private readonly clientEnv: Record<string, string>;

  constructor(modelUrl: string, files?: Record<string, string>) {
    super(files);
    this.commitAll();
    const env = isolateClients(join(this.base, 'clients'), this.root, modelUrl);
    this.clientEnv = { ...env, WAYPOST_HOME: this.home };
    Object.assign(this.env, this.clientEnv);
  }

  private spawnClient(name: RealClient, args: string[]) {
    const env = this.clientEnv as NodeJS.ProcessEnv;
    return spawn(join(this.clientEnv.PATH, name), args, { cwd: this.root, env, detached: true });
  }

  /** Asks Codex for its hooks, and notes them as trusted in the temporary home, as /hooks does. */
  private async trustCodexHooks() {
    const server = this.spawnClient('codex', ['app-server']);
    const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
    send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
    send({ method: 'initialized' });
    send({ id: 2, method: 'hooks/list', params: { cwds: [this.root] } });
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line);
      if (id !== 2) continue;
      for (const { key, currentHash } of result.data[0].hooks) {
        const entry = `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`;
        appendFileSync(join(this.clientEnv.HOME, '.codex/config.toml'), entry);
      }
      server.stdin.end();
    }
  }

  async connect(name: RealClient, { guardSeconds = 600 } = {}) {
    await this.ok(['connect', name]);
    this.setGuardTimeout(name, guardSeconds);
    if (name === 'codex') await this.trustCodexHooks();
  }

  /** Starts Claude Code on a pseudo-terminal, past its first-run questions, with one prompt. */
  sitAtClaude() {
    const firstRun = {
      hasCompletedOnboarding: true,
      theme: 'dark',
      customApiKeyResponses: { approved: [this.clientEnv.ANTHROPIC_API_KEY], rejected: [] },
      projects: { [this.root]: { hasTrustDialogAccepted: true } },
    };
    writeFileSync(join(this.clientEnv.HOME, '.claude.json'), JSON.stringify(firstRun));
    const command = 'exec claude --permission-mode default --strict-mcp-config go';
    const args =
      process.platform === 'linux'
        ? ['-qefc', command, '/dev/null']
        : ['-q', '/dev/null', 'sh', '-c', command];
    const env = { ...this.clientEnv, TERM: 'xterm', LANG: 'C.UTF-8' } as any;
    const child = spawn('/usr/bin/script', args, { cwd: this.root, env });
    let printed = '';
    child.stdout.setEncoding('utf8').on('data', (part) => (printed += part));
    return {
      /** With no spaces, since it moves the cursor in their place. */
      screen: () => plainText(printed).replace(/\s+/g, ''),
      type: (keys: string) => void child.stdin.write(keys),
      async close() {
        if (child.kill('SIGKILL')) await once(child, 'exit');
      },
    };
  }

  /** Gives a client one prompt. When `killWhen` settles, it is killed with its process group. */
  async converse(name: RealClient, prompt: string, flags: string[] = [], killWhen?: Promise<void>) {
    const child = this.spawnClient(name, [
      ...FLAGS[name],
      ...flags,
      ...(name === 'codex' ? ['-'] : []),
    ]);
    child.stdin.end(prompt);
    void killWhen?.then(() => process.kill(-child.pid!, 'SIGKILL'));
    const output = Promise.all([text(child.stdout), text(child.stderr)]);
    const [code, signal] = await once(child, 'exit');
    if (killWhen ? signal === 'SIGKILL' : code === 0) return;
    throw new Error(`${name} ended with ${code ?? signal}:\n${(await output).join('\n')}`);
  }
}
