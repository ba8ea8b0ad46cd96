// Starts the CLI again, for work that no command should wait on.
import type { Workspace } from '../store/workspace/workspace';

let cliPath: string | undefined;

/** Names the script to start. Without one, the work waits for the next command. */
export function setCliPath(path: string): void {
  cliPath = path;
}

/** The words that start this Waypost, which need not be the one on PATH. */
export function ownProgram(): string[] {
  return cliPath ? [process.execPath, cliPath] : ['waypost'];
}

export function mayUseBackground({ env }: Workspace): boolean {
  return cliPath !== undefined && env.WAYPOST_BACKGROUND_SYNC !== '0';
}

/** Runs a command with `--background`, detached. Resolves once it has started. */
export async function startInBackground(workspace: Workspace, command: string[]): Promise<void> {
  const { spawn } = await import('node:child_process');
  if (!cliPath) return;
  const args = [cliPath, ...command, '--background', '--workspace', workspace.root];
  const child = spawn(process.execPath, args, {
    // A stage's marks would make it part of the stage's process tree, to be ended with that.
    env: Object.fromEntries(
      Object.entries({ ...workspace.env, WAYPOST_HOME: workspace.home }).filter(
        ([name]) =>
          !name.startsWith('WAYPOST_') ||
          /^WAYPOST_(HOME|URL|TOKEN|PROJECT|SHARE_FILES)$/.test(name),
      ),
    ) as NodeJS.ProcessEnv,
    cwd: workspace.home,
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  });
  child.unref();
  await new Promise((resolve, reject) => child.on('spawn', resolve).on('error', reject));
}
