// Asks git for what only git knows. Every command here reads, and none writes inside `.git`.
import { codeOf, messageOf, WaypostError } from '@/lib/domain/errors';
import { childProcess } from './child-process';

type Env = Record<string, string | undefined>;

/** A git hook sets these, and they would point a command at another repository or index. */
const ELSEWHERE = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|OBJECT_DIRECTORY)$/;
const TIMEOUT_MS = 120_000;
const HINT = 'Check that `git status` works in this folder.';

export class Git {
  constructor(
    readonly cwd: string,
    private readonly env: Env,
    /** Ends every command, in place of each one's own time limit. */
    private readonly signal?: AbortSignal,
  ) {}

  inside(folder: string): Git {
    return new Git(`${this.cwd}/${folder}`, this.env, this.signal);
  }

  /** The output, as bytes, since names and contents need not be UTF-8. */
  async read(args: string[], input?: string): Promise<Buffer> {
    const { code, output, said } = await this.run(args, input);
    if (code === 0) return output;
    const reason = said.trim().split('\n')[0] || 'it was stopped';
    throw new WaypostError('failed', `git ${args[0]} failed: ${reason}`, HINT);
  }

  /** For a question that git answers with a failure when the answer is no. */
  async ask(args: string[]): Promise<Buffer | undefined> {
    const { code, output } = await this.run(args);
    return code === 0 ? output : undefined;
  }

  /** The same, for a caller that cannot wait. With no git, the answer is no. */
  askNow(args: string[]): Buffer | undefined {
    const options = { cwd: this.cwd, env: this.cleanEnv(), timeout: TIMEOUT_MS };
    const { status, stdout } = childProcess().spawnSync('git', args, options);
    return status === 0 ? stdout : undefined;
  }

  private cleanEnv(): NodeJS.ProcessEnv {
    return {
      ...Object.fromEntries(Object.entries(this.env).filter(([name]) => !ELSEWHERE.test(name))),
      GIT_OPTIONAL_LOCKS: '0',
      // A partial clone would fetch, and so write, what it lacks.
      GIT_NO_LAZY_FETCH: '1',
      GIT_TERMINAL_PROMPT: '0',
    } as Env as NodeJS.ProcessEnv;
  }

  private run(
    args: string[],
    input?: string,
  ): Promise<{ code: number | null; output: Buffer; said: string }> {
    const env = this.cleanEnv();
    return new Promise((resolve, reject) => {
      const options = {
        cwd: this.cwd,
        env,
        signal: this.signal ?? AbortSignal.timeout(TIMEOUT_MS),
      };
      const child = childProcess().spawn('git', ['-c', 'core.fsmonitor=false', ...args], options);
      const chunks: Buffer[] = [];
      let said = '';
      child.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
      child.stderr.on('data', (chunk: Buffer) => (said += chunk.toString()));
      // Git may end without reading, and its exit code then says why.
      child.stdin.on('error', () => {}).end(input);
      child.on('error', (cause) => {
        const reason = codeOf(cause) === 'ENOENT' ? 'it is not installed' : messageOf(cause);
        reject(new WaypostError('failed', `git did not answer: ${reason}.`, HINT, { cause }));
      });
      child.on('close', (code) => resolve({ code, output: Buffer.concat(chunks), said }));
    });
  }
}
