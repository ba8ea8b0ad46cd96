import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import { blameFile } from '@/lib/local/work/blame/blame';
import { AgentSandbox } from '../agents/support/agent-sandbox';
import { useServer } from '../promise/team';
import { Pipeline } from '../runner/pipeline';
import type { Sandbox } from '../support/sandbox';
import { mergeTeam, numbered } from './team';

const block = (name: string) => `function ${name}() {\n  return compute(${name});\n}\n`;

/** For each line, its turn or stage, or a dash. */
async function authors(box: Sandbox, path: string) {
  const workspace = openWorkspace({ dir: box.root, env: box.env });
  const { lines, checkpoints } = await blameFile(workspace, path).finally(() => workspace.close());
  const stageOf = (id: string | null) => checkpoints.find((each) => each.id === id)?.stage;
  return lines
    .map(({ checkpointId }) => stageOf(checkpointId)?.replace('Turn ', '') ?? '-')
    .join('');
}

describe('with no server', () => {
  test('tells turns from a person’s edits, through a commit, a rename and a copy', async () => {
    const box = new AgentSandbox({
      'a.js': block('old'),
      'waypost.config.json': '{ "conversations": { "keepWords": true } }',
    }).commitAll();
    await box.turn({ 'a.js': block('old') + block('first') });
    box.write({ 'a.js': box.read('a.js') + block('byHand') });
    await box.turn({ 'a.js': box.read('a.js') + block('second') });
    expect(await authors(box, 'a.js')).toBe('---111---222');
    const { stdout } = await box.ok(['blame', 'a.js:10']);
    expect(stdout).toMatch(/^\w{8} Turn 2 +10 function second\(\) \{\n\n/);
    expect(stdout).toContain('Prompt: A private prompt');

    box.commitAll('Work');
    renameSync(box.path('a.js'), box.path('b ü.js'));
    box.commitAll('Rename');
    expect(await authors(box, 'b ü.js')).toBe('---111---222');

    const whole = box.read('b ü.js');
    box.write({ 'b ü.js': whole.replace(block('second'), '') }).commitAll('Remove');
    box.write({ 'b ü.js': whole });
    expect(await authors(box, 'b ü.js')).toBe('---111------');
    box.commitAll('Write again');
    expect(await authors(box, 'b ü.js')).toBe('---111------');
  });

  test('follows a rename by a turn, and knows an undone turn, in a folder with no git', async () => {
    const box = new AgentSandbox({ 'a.js': block('old') });
    rmSync(box.path('.git'), { recursive: true, force: true });
    await box.turn({ 'a.js': block('old') + block('first') });
    const kept = box.read('a.js');
    await box.turn({ 'a.js': block('old') + block('other') });
    box.write({ 'a.js': kept });
    expect(await authors(box, 'a.js')).toBe('---111');
    await box.hook('claude', 'UserPromptSubmit', { prompt: 'Rename it' });
    rmSync(box.path('a.js'));
    box.write({ 'b.js': `${kept}export default first;\n` });
    await box.hook('claude', 'Stop');
    expect(await authors(box, 'b.js')).toBe('---1113');
  });

  test('credits a stage with neither a pulled commit nor a person’s fix before a resume', async () => {
    const box = new Pipeline([
      { name: 'a', run: 'git merge -q --ff-only other && echo "written by the stage" >> f' },
      { name: 'b', run: 'grep -q mended f && echo "written after the fix" >> f' },
    ]);
    box.write({ f: 'the first line\n' }).commitAll().git('switch', '-qc', 'other');
    box.write({ f: 'the first line\nfrom a teammate\n' }).commitAll('Theirs');
    box.git('switch', '-q', 'main');
    await box.exits(1, 'run', 'p', 'task');
    box.write({ f: `${box.read('f')}mended by hand\n` });
    await box.exits(0, 'resume', 'last');
    expect(await authors(box, 'f')).toBe('--a-b');
    box.git('reset', '-q', '--soft', 'HEAD^');
    box.commitAll('All in one');
    expect(await authors(box, 'f')).toBe('--a-b');
  });

  test('names a stage once for all its rounds, with its own prompt, for a range of lines', async () => {
    const provider = { command: 'echo "written in try $WAYPOST_ATTEMPT" >> f' };
    const box = new Pipeline([
      { name: 'build', prompt: 'Add a line', provider },
      { name: 'test', run: 'grep -q "try 2" f', backTo: 'build' },
    ]).write({ f: 'the first line\n' });
    await box.exits(0, 'run', 'p', 'task');
    const { stdout } = await box.ok(['blame', 'f:2-3']);
    expect(stdout).toMatch(/^\w{8} build +2 written in try 1\n\w{8} build +3 written in try 2\n\n/);
    expect(stdout.match(/Prompt:.*/g)).toEqual(['Prompt: Add a line']);
  });

  test('refuses what has no such line', async () => {
    const box = new AgentSandbox({ 'a.txt': 'one\n', 'at:2': 'two\n', image: Buffer.of(0, 1) });
    const said = async (name: string) => (await box.run(['blame', name])).output;
    expect(await said('a.txt:2')).toContain('has 1 line, so there is no line 2');
    expect(await said('gone')).toContain('There is no file "gone"');
    expect(await said('image')).toContain('is binary');
    expect(await said('at:2')).toMatch(/^no run +1 two/);
  });
});

describe('on a teammate’s clone', () => {
  useServer();

  test('names runs and approvers, a branch review’s too, whatever the line ends', async () => {
    const start = numbered('line', 2).replaceAll('\n', '\r\n');
    const team = await mergeTeam({ f: start, '.gitattributes': 'f text\n' });
    const { box } = team;
    const approved = await team.approved(`printf 'an approved line\\r\\n' >> f`);
    box.commitAll('Work');
    const refused = await team.work(`printf 'a refused line\\r\\n' >> f`);
    await team.answer(team.mate, 'abort');
    box.write({ f: `${box.read('f')}by hand\r\n` }).commitAll('More');
    const clone = join(box.base, 'clone');
    box.git('clone', '-q', box.root, clone);
    const ask = (env = {}) =>
      box.json(['-w', clone, 'blame', 'f'], { env: { WAYPOST_HOME: `${clone}-home`, ...env } });
    const told = async () =>
      (await ask()).lines.slice(1).map((line: any) => [line.runId, line.approvedBy.length]);
    expect(await told()).toEqual([
      [null, 0],
      [approved, 2],
      [refused, 0],
      [null, 0],
    ]);

    await box.ok(['review', '--base', 'main']);
    await team.approve();
    expect(await told()).toEqual([
      [null, 0],
      [approved, 2],
      [refused, 2],
      [null, 2],
    ]);
    await team.setRule({ required: 3 });
    expect((await told()).map(([, approvers]: any) => approvers)).toEqual([0, 0, 0, 0]);
    expect((await ask({ WAYPOST_TOKEN: 'wrong' })).warnings.join()).toContain('only this machine');
  });

  test('follows a masked file, and says when contents are not shared', async () => {
    const team = await mergeTeam({
      f: `token = "ghp_${'a1B2c3D4e5'.repeat(3)}F6g7H8"\n`,
      g: 'one\n',
    });
    const { box } = team;
    const runId = await team.work('echo "beside the secret" >> f');
    await team.answer(team.mate, 'abort');
    const env = { WAYPOST_HOME: join(box.base, 'teammate') };
    const masked = await box.json(['blame', 'f'], { env });
    expect(masked.lines.map((line: any) => line.runId)).toEqual([null, runId]);

    box.env.WAYPOST_SHARE_FILES = '0';
    const unshared = await team.work('echo "never shared" >> g');
    expect((await box.json(['blame', 'g:2'])).lines).toMatchObject([{ runId: unshared }]);
    expect(await box.json(['blame', 'g:2'], { env })).toMatchObject({
      lines: [{ line: 2, runId: null, checkpointId: null, approvedBy: [] }],
      warnings: [expect.stringContaining('not shared')],
    });
  });
});
