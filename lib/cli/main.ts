import { realpathSync } from 'node:fs';
import { setCliPath } from '@/lib/local/sync/background';

const ON_WINDOWS = `warning: Waypost does not support Windows outside WSL. Agents' hooks and guards need a POSIX shell, so they may record and hold nothing, and pipelines and the server are untested.
Install WSL with \`wsl --install\`, then Node.js, Waypost and your agent inside it.
`;

async function runProgram(args: string[]): Promise<void> {
  const [{ commandName, createProgram }, { reportError }] = await Promise.all([
    import('./program'),
    import('./terminal/errors'),
  ]);
  if (process.platform === 'win32' && commandName(args) !== 'completion')
    process.stderr.write(ON_WINDOWS);
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  try {
    await (await createProgram(args)).parseAsync(args, { from: 'user' });
  } catch (error) {
    const code = reportError(error, args.includes('--json'));
    // Exit code 2 from a hook would block the agent.
    process.exitCode = commandName(args) === 'hook' ? 0 : code;
  }
}

const [, script = '', ...args] = process.argv;
setCliPath(realpathSync(script));
const [command, agent = '-', ...rest] = args;
// An agent waits for its hooks on every turn, so their plain form skips the argument parser.
if (command === 'hook' && agent === 'guard' && rest[0] && !rest.some((arg) => arg[0] === '-')) {
  const [client, stageRoot] = rest;
  void import('./commands/guard-hook').then(({ guardHook }) => guardHook(client, stageRoot));
} else if (command === 'hook' && !agent.startsWith('-') && rest.length === 0) {
  void import('./commands/plain-hook').then(({ hook }) => hook(agent));
} else {
  void runProgram(args);
}
