import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forEditing, afterEditing } from './diff/line-ends';
import { whyNotEditable } from './edits';

const mayEdit = (path: string, artifacts = [path, '**']) =>
  !whyNotEditable({ hash: '', stages: [{ name: 'plan', artifacts }] } as any, { path, bytes: 1 });

test.each([
  'AGENTS.md',
  'agents.MD',
  'AGENTS.override.md',
  'src/CLAUDE.md',
  'CLAUDE.local.md',
  'GEMINI.md',
  'ＡＧＥＮＴＳ.md',
  'AGENTS\u200c.md',
  'CLAUDE~1.md',
  '.claude/commands/ship.md',
  'docs/.drafts/plan.md',
  'docs\\.drafts\\plan.md',
  '../plan.md',
  '/etc/plan.md',
  'plan.md.sh',
])('%s cannot be edited, even where it is declared', (path) => expect(mayEdit(path)).toBe(false));

test('a document can be edited only if a stage declares it', () => {
  const globs = ['./plan.md', 'docs/*.{md,txt}', 'notes', '!docs/private.md'];
  const paths = ['plan.md', 'docs/a.txt', 'notes/a/b.md', 'docs/private.md', 'docs/a/b.md', 'b.md'];
  expect(paths.filter((path) => mayEdit(path, globs))).toEqual(paths.slice(0, 3));
});

test('saving gives exactly what was typed, and a text left alone keeps every byte', () => {
  const textOf = (...parts: string[]) =>
    fc.array(fc.constantFrom('a', 'é', ' ', ...parts)).map((all) => all.join(''));
  const file = fc.tuple(fc.constantFrom('', '\uFEFF'), textOf('\n', '\r\n'));
  const holds = fc.property(file, textOf('\n'), (parts, typed) => {
    const original = parts.join('');
    expect(afterEditing(original, forEditing(original))).toBe(original);
    expect(forEditing(afterEditing(original, typed))).toBe(typed);
  });
  fc.assert(holds, { seed: 2026, numRuns: 300 });
});
