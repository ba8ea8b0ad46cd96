import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { waitFor, type Sandbox } from '../support/sandbox';

export async function startWorker(box: Sandbox, ...flags: string[]) {
  const worker = box.start(['worker', ...flags]);
  await worker.waitForOutput(/Listening/);
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => (worker.child.kill(signal), worker.done);
  return { ...worker, stop };
}

/** The sandbox's journal, read in this process, which is quicker than a command. */
export function watch(box: Sandbox) {
  const workspace = openWorkspace({ dir: box.root, env: box.env });
  const { journal } = workspace;
  const runOf = (id: string) => journal.get('run', id)!;
  return {
    workspace,
    journal,
    runOf,
    becomes: (id: string, status: string) =>
      waitFor(
        () => runOf(id).status === status,
        () => `${status}, in ${JSON.stringify(runOf(id))}`,
      ),
    /** Starts a run that stops with this exit code, and returns its id. */
    async begin(code: number, ...args: string[]): Promise<string> {
      const result = await box.run(['--json', 'run', ...args, '--no-wait']);
      if (result.code !== code) throw new Error(`It exited with ${result.code}:\n${result.output}`);
      return JSON.parse(result.stdout).id;
    },
  };
}
