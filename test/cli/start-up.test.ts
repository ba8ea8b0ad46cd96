// An agent waits for these commands on every turn. Loading zod alone takes as long as starting Node.
import { readFileSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox';

const CHUNKS: Record<string, string[]> = JSON.parse(
  readFileSync('.cache/build/chunks.json', 'utf8'),
);
const NEVER =
  /^lib\/(server|importers|mcp|protocol)\/|^lib\/local\/runner\/|^lib\/local\/snapshots\/(restore\/apply|sharing|cleanup)/;
const SNAPSHOTS = /^lib\/local\/snapshots\//;
const hook = (event: string, fields = {}) =>
  JSON.stringify({ session_id: 'one', hook_event_name: event, ...fields });

let box: Sandbox;
beforeAll(async () => {
  box = new Sandbox({ 'a.txt': 'a', 'waypost.config.json': '{}' }).commitAll();
  await box.ok(['task', 'claim', (await box.json(['task', 'add', 'Work'])).id]);
  await box.ok(['step', 'start', 'work', 'build', 'code', 'agent', 'Write it']);
  await box.ok(['hook', 'claude'], { input: hook('UserPromptSubmit') });
});

async function loadedBy(args: string[], input?: string) {
  const list = join(box.base, 'files-read');
  rmSync(list, { force: true });
  const env = {
    FILES_READ: list,
    NODE_OPTIONS: `--require "${resolve('test/cli/record-chunks.cjs')}"`,
  };
  await box.ok(args, { env, input });
  const modules = readFileSync(list, 'utf8')
    .split('\n')
    .flatMap((path) => CHUNKS[basename(path)] ?? []);
  const packages = modules.flatMap(
    (path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
  );
  return { modules, packages: [...new Set(packages)].sort() };
}

test.each([
  { args: ['runs', 'list'], packages: ['commander'] },
  { args: ['note', '--done', 'x'], packages: ['@toon-format/toon', 'commander'] },
  {
    args: ['step', 'log', 'work', 'build', 'code', 'x'],
    packages: ['commander'],
  },
  { args: ['brief'], packages: ['@toon-format/toon', 'commander'] },
  { args: ['hook', 'claude'], input: hook('Stop'), packages: [], saves: true },
  { args: ['checkpoint', 'list'], packages: ['commander'], saves: true },
])('$args loads only what it needs', async ({ args, input, packages, saves }) => {
  const loaded = await loadedBy(args, input);
  expect(loaded.packages).toEqual(packages);
  expect(loaded.modules.filter((path) => NEVER.test(path))).toEqual([]);
  expect(loaded.modules.some((path) => SNAPSHOTS.test(path))).toBe(saves ?? false);
});

test('the hook for a tool that only reads loads no package, and nothing of the workspace', async () => {
  await box.ok(['hook', 'claude'], { input: hook('UserPromptSubmit') });
  const input = hook('PostToolUse', { tool_name: 'Read' });
  const { modules, packages } = await loadedBy(['hook', 'claude'], input);
  expect(packages).toEqual([]);
  expect(modules.filter((path) => /journal|snapshots|workspace\.ts/.test(path))).toEqual([]);
});

test("the guards' hook loads no journal and no client of the server for a call that meets no guard", async () => {
  const guards = [{ name: 'push', command: ['git push'] }];
  const guarded = new Sandbox({ 'waypost.config.json': JSON.stringify({ guards }) });
  await guarded.ok(['guard', 'list'], { env: { WAYPOST_HOME: box.home } });
  const call = { tool_name: 'Bash', tool_input: { command: 'ls' }, cwd: guarded.root };
  const { modules, packages } = await loadedBy(
    ['hook', 'guard', 'claude'],
    hook('PreToolUse', call),
  );
  expect(packages).toContain('unbash');
  expect(packages.filter((name) => /zod|commander/.test(name))).toEqual([]);
  expect(
    modules.filter((path) => /journal\/journal|snapshots|sync\/client|guard\/hold/.test(path)),
  ).toEqual([]);
});

test('the help loads no server, and no library for schemas or git', async () => {
  const { packages } = await loadedBy(['--help']);
  expect(packages.filter((name) => /^(zod|pg|@prisma|isomorphic-git)/.test(name))).toEqual([]);
});
