import { expect, test } from 'vitest';
import type { Approval, Plan, Stage } from '../model';
import { releasedBy } from './commands';
import { whatItSteers } from '../steering-paths';
import { removesTest } from './paths';

test.each([
  ['.github/workflows/ci.yml', 'CI'],
  ['ci/deploy.gitlab-ci.yml', 'CI'],
  ['.husky/pre-commit', 'git hooks'],
  ['.waypost/agents/ship.yaml', 'profile'],
  ['web/waypost.config.json', 'Waypost'],
  ['.Claude/settings.local.json', 'agents'],
  ['.codex', 'agents'],
  ['.mcp.json', 'agents'],
  ['src/api/AGENTS.md', 'agents'],
  ['.github/copilot-instructions.md', 'agents'],
])('%s steers %s', (path, what) => expect(whatItSteers(path)).toContain(what));

test('ordinary files steer nothing', () => {
  const paths = ['src/agents/list.ts', 'docs/claude.txt', '.github/ISSUE_TEMPLATE/bug.md', 'ci.ts'];
  expect(paths.filter(whatItSteers)).toEqual([]);
});

test('a test is lost when it is deleted, or renamed to what no runner finds', () => {
  const deleted = (path: string) => removesTest({ path, status: 'deleted' });
  const renamed = (oldPath: string, path: string) =>
    removesTest({ oldPath, path, status: 'renamed' });
  const tests = ['a.test.ts', 'pkg/a_test.go', 'test_a.py', 'spec/a.rb', 'src/CartTest.java'];
  expect(tests.filter(deleted)).toEqual(tests);
  expect(['latest.ts', 'src/Contest.java', 'attest/a.js'].filter(deleted)).toEqual([]);
  expect(renamed('a.test.ts', 'lib/b.test.ts')).toBe(false);
  expect(renamed('a.test.ts', 'a.ts')).toBe(true);
  expect(renamed('test/a.test.ts', 'test/a.test.ts.off')).toBe(true);
});

test('an approval lets run what is left up to the next pause, that stage included', () => {
  const plan: Plan = {
    hash: '',
    provider: { name: 'claude', args: ['--verbose'] },
    stages: [
      { name: 'build', run: 'make', approval: true },
      { name: 'test', run: 'make test', gate: 'make lint' },
      { name: 'notes', prompt: 'Write notes', approval: true },
      { name: 'ship', run: 'make deploy' },
    ],
  };
  const after = (stage: string, done: string[] = []) => {
    const stages = done.map((name) => ({ name, status: 'completed' }) as Stage);
    const { commands, until } = releasedBy({ stage } as Approval, plan, stages);
    return [commands.map(({ text }) => text), until];
  };
  expect(after('build')).toEqual([
    ['make test', 'make lint', 'claude --verbose', 'Write notes'],
    'notes',
  ]);
  expect(after('build', ['test'])).toEqual([['claude --verbose', 'Write notes'], 'notes']);
  expect(after('notes')).toEqual([['make deploy'], undefined]);
});

test('what a yes lets run includes the stages that a failure goes back to', () => {
  const stages = [
    { name: 'setup', run: 'a' },
    { name: 'build', run: 'b' },
    { name: 'look', run: 'c', approval: true },
    { name: 'ship', run: 'd', backTo: 'build' },
  ];
  const { commands } = releasedBy({ stage: 'look' } as any, { hash: '', stages }, []);
  expect(commands.map(({ text }) => text)).toEqual(['d', 'b', 'c']);
});
