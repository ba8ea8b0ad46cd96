// The built `waypost serve` as a process. It imports no test runner, so benchmarks can use it too.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const BUILT_CLI = fileURLToPath(new URL('../../dist/cli/waypost.cjs', import.meta.url));

export interface ServerOptions {
  /** Without it, a temporary folder that `stop` removes. */
  dataDir?: string;
  port?: number;
  /** Such as `DATABASE_URL`. The developer's own Waypost and proxy settings never reach the server. */
  env?: Record<string, string | undefined>;
  /** Another copy of the CLI, such as an installed one. */
  cli?: string;
  node?: string;
}

export interface TestServer {
  /** Where this process listens, whatever its public address. */
  url: string;
  port: number;
  pid: number;
  dataDir: string;
  /** The first owner's link, while the server has no account. */
  setupUrl?: string;
  /** What it has logged so far. */
  log(): string;
  /** Runs `waypost admin … --json` on the server's data. */
  admin(...args: string[]): Promise<any>;
  /** Ends the process and keeps the data. Resolves to the exit code. */
  kill(signal?: NodeJS.Signals): Promise<number | null>;
  /** Starts it again, on the same port and data. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

export function serverEnvironment(env: ServerOptions['env'] = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(WAYPOST_|AWS_|DATABASE_URL$|PORT$)|_proxy$/i.test(name),
  );
  return { ...Object.fromEntries(inherited), ...env } as NodeJS.ProcessEnv;
}

export async function startServer(options: ServerOptions = {}): Promise<TestServer> {
  const dataDir = options.dataDir ?? mkdtempSync(join(tmpdir(), 'waypost-server-'));
  const { cli = BUILT_CLI, node = process.execPath } = options;
  const env = serverEnvironment(options.env);
  let log = '';

  async function launch(port: number) {
    const args = [cli, 'serve', '--port', String(port), '--data', dataDir, '--json'];
    const child = spawn(node, args, { env, cwd: tmpdir(), stdio: 'pipe' });
    const end = () => child.kill('SIGKILL');
    process.once('exit', end);
    const exited = once(child, 'close').finally(() => process.off('exit', end));
    child.stderr.setEncoding('utf8').on('data', (text) => (log += text));
    const started = await new Promise<{ port: number; setupUrl?: string }>((resolve, reject) => {
      let output = '';
      child.stdout.setEncoding('utf8').on('data', (text) => {
        output += text;
        if (/}\n$/.test(output)) resolve(JSON.parse(output));
      });
      void exited.then(() => reject(new Error(`The server did not start:\n${output}${log}`)));
    }).then(async (value) => {
      if ('error' in value) throw new Error(`The server did not start: ${JSON.stringify(value)}`);
      return value;
    });
    return { ...started, child, exited };
  }

  let current = await launch(options.port ?? 0);
  const { port, setupUrl } = current;
  const kill: TestServer['kill'] = async (signal = 'SIGKILL') => {
    current.child.kill(signal);
    return (await current.exited)[0];
  };
  return {
    url: `http://localhost:${port}`,
    port,
    get pid() {
      return current.child.pid!;
    },
    dataDir,
    setupUrl,
    log: () => log,
    async admin(...args) {
      const command = [cli, 'admin', ...args, '--data', dataDir, '--json'];
      const { stdout } = await promisify(execFile)(node, command, { env });
      return JSON.parse(stdout);
    },
    kill,
    async restart() {
      await kill();
      current = await launch(port);
    },
    async stop() {
      await kill();
      if (!options.dataDir) rmSync(dataDir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
