// A clone whose work people review, and a CI machine that has only a token and the commits.
import { join } from 'node:path';
import type { Sandbox } from '../support/sandbox';
import { pause, strictTeam } from '../promise/team';

export const numbered = (name: string, count = 12) =>
  Array.from({ length: count }, (_, line) => `${name} ${line + 1}\n`).join('');

export async function mergeTeam(files: Record<string, string | Buffer>, stage = 'build') {
  const team = await strictTeam();
  // The task is the stage's shell line.
  const box = team.laptop([{ name: stage, run: 'eval "$WAYPOST_TASK"', approval: true }]);
  box.write(files).commitAll().git('switch', '-qc', 'feature');
  let clones = 0;

  /** Runs a line as a pipeline's stage, up to its pause. */
  const work = (line: string) => pause(box, 'run', 'p', line);
  return {
    ...team,
    box,
    work,
    async approved(line: string) {
      const runId = await work(line);
      await team.approve();
      return runId;
    },
    /** Commits on main, and comes back. */
    onMain(change: (box: Sandbox) => unknown) {
      box.git('switch', '-q', 'main');
      change(box);
      box.commitAll('On main').git('switch', '-q', 'feature');
    },
    /** Commits, and verifies in a fresh clone with a home of its own. */
    async verify(flags: string[] = [], { clone = [] as string[], env = {} } = {}) {
      const folder = join(box.base, `ci-${++clones}`);
      box.commitAll('Work').git('clone', '-q', ...clone, `file://${box.root}`, folder);
      const args = ['-w', folder, '--json', 'verify', '--base', 'main', ...flags];
      const { code, stdout } = await box.run(args, {
        env: { WAYPOST_HOME: `${folder}-home`, ...env },
      });
      const report = JSON.parse(stdout);
      const states = Object.fromEntries(
        report.files?.map((file: any) => [file.path, file.state]) ?? [],
      );
      return { code, report, states };
    },
  };
}
