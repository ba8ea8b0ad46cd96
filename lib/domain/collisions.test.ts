import { expect, it } from 'vitest';
import { describeCollision, findCollisions, LIVE_FOR_MS } from './collisions';

const NOW = Date.parse('2026-06-01T12:00:00Z');
const LONG_AGO = new Date(NOW - LIVE_FOR_MS).toISOString();

const run = (id: string, fields = {}): any => ({
  id,
  agent: 'codex',
  person: 'Demo Reviewer',
  status: 'running',
  openApprovalIds: [],
  updatedAt: new Date(NOW).toISOString(),
  ...fields,
});
const changed = (paths: string[], fields = {}): any => ({
  kind: 'turn',
  previousId: 'earlier',
  snapshot: { changes: paths.map((path) => ({ path, status: 'modified' })) },
  ...fields,
});

function shared(other: any, theirs = [changed(['b.ts', 'a.ts', 'z.ts'])], own = run('own')) {
  const checkpointsOf = (id: string) =>
    id === 'own' ? [changed(['a.ts', 'b.ts', 'c.ts'])] : theirs;
  return findCollisions(own, [own, other], checkpointsOf, NOW).map(({ paths }) => paths);
}

it('passes over a review of a branch, which changes no file', () => {
  expect(shared(run('other', { review: true }))).toEqual([]);
});

it('names the files that two live runs both changed', () => {
  expect(shared(run('other'))).toEqual([['a.ts', 'b.ts']]);
});

it('counts the saves within a turn only until a checkpoint speaks of the whole turn', () => {
  const saves = [
    changed(['a.ts'], { id: 'one', seq: 1, fine: true }),
    changed(['a.ts', 'b.ts'], { id: 'two', seq: 2, fine: true, previousId: 'one' }),
  ];
  expect(shared(run('other'), saves)).toEqual([['a.ts', 'b.ts']]);
  expect(shared(run('other'), [...saves, changed(['b.ts'], { seq: 3 })])).toEqual([['b.ts']]);
});

it('counts a rename as a change of the old path too', () => {
  const snapshot = { changes: [{ path: 'new.ts', oldPath: 'c.ts', status: 'renamed' }] };
  expect(shared(run('other'), [changed([], { snapshot })])).toEqual([['c.ts']]);
});

it('does not blame a run for what it found when it started', () => {
  const found = [
    changed(['a.ts'], { previousId: undefined }),
    changed(['b.ts'], { kind: 'start' }),
  ];
  expect(shared(run('other'), found)).toEqual([]);
});

it('ignores a run that has ended or gone quiet, unless it waits for a person', () => {
  expect(shared(run('other', { status: 'completed' }))).toEqual([]);
  expect(shared(run('other'), undefined, run('own', { status: 'aborted' }))).toEqual([]);
  expect(shared(run('other', { updatedAt: LONG_AGO }))).toEqual([]);
  expect(shared(run('other', { updatedAt: LONG_AGO, openApprovalIds: ['a'] }))).toHaveLength(1);
});

it('describes a collision in one plain line', () => {
  const paths = ['a\n\x1b[2Jb', 'c', 'd', 'e', 'f'];
  expect(describeCollision({ run: run('4bf7d4e0-1'), paths })).toBe(
    'Run 4bf7d4e0 (codex, Demo Reviewer) is also changing a b, c, d and 2 more.',
  );
});
