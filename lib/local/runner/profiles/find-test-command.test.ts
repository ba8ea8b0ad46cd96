import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findTestCommand } from './find-test-command';

const script = (test: string, more = {}) => JSON.stringify({ scripts: { test }, ...more });

test.each<[string | undefined, Record<string, string>]>([
  ['npm test', { 'package.json': script('vitest') }],
  ['pnpm test', { 'package.json': script('vitest'), 'pnpm-lock.yaml': '' }],
  ['yarn test', { 'package.json': script('jest', { packageManager: 'yarn@4.1.0' }) }],
  ['bun run test', { 'package.json': script('vitest'), 'bun.lockb': '' }],
  ['CI=true npm test', { 'package.json': script('react-scripts test') }],
  [undefined, { 'package.json': script('echo "Error: no test specified" && exit 1') }],
  [undefined, { 'package.json': '{"directories":{"test":"test"}}', 'yarn.lock': '' }],
  ['go test ./...', { 'package.json': '{ broken', 'go.mod': '' }],
  ['make test', { Makefile: 'all:\n\tcc a.c\ntest: all\n' }],
  [undefined, { Makefile: 'test := 1\n' }],
  ['uv run pytest', { 'pyproject.toml': 'dev = ["pytest>=8"]', 'uv.lock': '' }],
  ['python3 manage.py test', { 'manage.py': '', 'requirements.txt': 'django' }],
  ['./mvnw test', { 'pom.xml': '', mvnw: '' }],
  ['bundle exec rspec', { Gemfile: "gem 'rails'\ngem 'rspec-rails'" }],
  ['dotnet test', { 'Shop.sln': '' }],
])('%s is the test command of %j', (command, files) => {
  const root = mkdtempSync(join(tmpdir(), 'waypost-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  expect(findTestCommand(root)).toBe(command);
});
