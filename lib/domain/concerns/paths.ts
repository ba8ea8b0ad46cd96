// What a file is, by its path alone. Case is ignored, as some file systems ignore it.
import { anyOf } from '../steering-paths';

export const isIgnoreFile = anyOf(/(^|\/)\.(git|waypost)ignore$/i);

export const isTest = anyOf(
  /(^|\/)(tests?|specs?|__tests__|e2e|cypress|[^/]+\.tests?)\//i,
  /[._-](test|spec|cy)s?\.\w+$/i,
  /(^|\/)(test_[^/]+|tests?\.\w+|conftest\.py)$/i,
  /[a-z\d](Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|fs|swift|php)$/,
  /\.(feature|bats)$/i,
);

/** A test that is gone, or has a name that a test runner would pass over. */
export function removesTest(change: { path: string; oldPath?: string; status: string }): boolean {
  const { path, oldPath, status } = change;
  if (oldPath === undefined) return status === 'deleted' && isTest(path);
  const name = (whole: string): string => whole.slice(whole.lastIndexOf('/') + 1);
  const lostItsName = isTest(name(oldPath)) && !isTest(name(path));
  return isTest(oldPath) && (!isTest(path) || lostItsName);
}
