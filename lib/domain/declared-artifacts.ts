// Whether a stage's `artifacts` name a path.
import { globNames } from './globs';
import type { Plan } from './model';

function isDeclared(globs: readonly string[], path: string): boolean {
  return (
    globs.some((glob) => !glob.startsWith('!') && globNames(glob, path)) &&
    !globs.some((glob) => glob.startsWith('!') && globNames(glob.slice(1), path))
  );
}

export function isDeclaredBy(plan: Plan | undefined, path: string): boolean {
  if (path.split(/[/\\]/).some((name) => name === '' || name === '..')) return false;
  return plan?.stages.some(({ artifacts = [] }) => isDeclared(artifacts, path)) ?? false;
}
