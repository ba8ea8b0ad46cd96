import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findService } from '../../scripts/services/programs.mjs';

const FOLDER = 'examples/github-actions';
const actionlint = findService('actionlint');

// `npm test` installs it, and under CI fails if it cannot.
test.skipIf(!actionlint)('the example workflows pass actionlint', () => {
  const workflows = readdirSync(FOLDER).filter((name) => name.endsWith('.yml'));
  expect(workflows).toContain('verify.yml');
  const paths = workflows.map((name) => `${FOLDER}/${name}`);
  const { status, stdout } = spawnSync(actionlint, paths, { encoding: 'utf8' });
  expect([status, stdout]).toEqual([0, '']);
});
