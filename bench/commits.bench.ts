// What it costs to find the commit that carries a run's work, with a long history and with none.
import { appendFileSync } from 'node:fs';
import { CLI, Sandbox } from '../test/support/sandbox';
import { ratioRow, sideBySide, timeProcess, type Row } from './support/measure';
import { commitOnLongHistory, commitQuietly } from './support/repository';

const FILES = {
  '.waypost/agents/p.yaml': `stages:\n  - { name: edit, run: "echo 'retry(request);' >> api.js" }\n`,
  'api.js': 'send();\n',
};

/** Each round amends the commit, so `runs show` has a new one to find and an old one to replace. */
async function afterAmend(box: Sandbox): Promise<() => Promise<number>> {
  await box.ok(['run', 'p', 'Retry']);
  commitQuietly(box);
  return async () => {
    appendFileSync(box.path('api.js'), '\n');
    box.git('commit', '-qam', 'Retry', '--amend');
    const options = { cwd: box.root, env: box.env };
    const time = timeProcess(process.execPath, [CLI, 'runs', 'show', 'last'], options);
    const { commits } = await box.json(['runs', 'show', 'last']);
    if (commits[0]?.id !== box.git('rev-parse', 'HEAD').trim())
      throw new Error('The commit was not found.');
    return time;
  };
}

export default async function commits(): Promise<Row[]> {
  const [large, small] = [new Sandbox(FILES), new Sandbox(FILES)];
  try {
    const size = await commitOnLongHistory(large);
    commitQuietly(small);
    const times = await sideBySide(await afterAmend(large), await afterAmend(small));
    return [ratioRow(`\`runs show\` after an amend, ${size}`, times, 'one commit', 1.5)];
  } finally {
    await Promise.all([large.remove(), small.remove()]);
  }
}
