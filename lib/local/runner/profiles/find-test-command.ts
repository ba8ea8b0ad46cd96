// The command that runs a project's tests, from the files at its top.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readTextFile } from '../../system/text';

interface Project {
  has: (...names: (string | RegExp)[]) => boolean;
  says: (name: string, pattern: RegExp) => boolean;
  json: (name: string) => { scripts?: { test?: unknown }; packageManager?: unknown };
}

type Finder = (project: Project) => string | false | undefined;

const node: Finder = ({ has, json }) => {
  const { scripts, packageManager } = json('package.json');
  const script = scripts?.test;
  // What `npm init` writes always fails, which would send every run round its loops.
  if (typeof script !== 'string' || !script.trim() || /no test specified/.test(script))
    return false;
  const manager =
    /^(npm|pnpm|yarn|bun)@/.exec(String(packageManager))?.[1] ??
    (has('pnpm-lock.yaml')
      ? 'pnpm'
      : has('yarn.lock')
        ? 'yarn'
        : has(/^bun\.lockb?$/)
          ? 'bun'
          : 'npm');
  // These would watch for changes, and never end.
  const once = /\b(react-scripts|craco) test\b/.test(script) ? 'CI=true ' : '';
  return `${once}${manager} ${manager === 'bun' ? 'run test' : 'test'}`;
};

const python: Finder = ({ has, says }) => {
  const within = has('uv.lock')
    ? 'uv run '
    : has('poetry.lock')
      ? 'poetry run '
      : has('Pipfile')
        ? 'pipenv run '
        : '';
  const lists = [
    'pyproject.toml',
    'setup.cfg',
    'tox.ini',
    'Pipfile',
    'requirements.txt',
    'requirements-dev.txt',
  ];
  if (has('pytest.ini', 'conftest.py') || lists.some((name) => says(name, /\bpytest\b/)))
    return `${within}pytest`;
  return has('manage.py') ? `${within}python3 manage.py test` : has('tox.ini') && 'tox';
};

/** The first that finds one decides. */
const FINDERS: Finder[] = [
  node,
  ({ has }) => has('Cargo.toml') && 'cargo test',
  ({ has }) => has('go.mod') && 'go test ./...',
  ({ says }) => says('Makefile', /^test *:(?!=)/m) && 'make test',
  ({ says }) =>
    ['justfile', 'Justfile'].some((name) => says(name, /^@?test *:(?!=)/m)) && 'just test',
  python,
  ({ has }) => has('gradlew') && './gradlew test',
  ({ has }) => has('pom.xml') && (has('mvnw') ? './mvnw test' : 'mvn test'),
  ({ has }) => has(/^build\.gradle(\.kts)?$/) && 'gradle test',
  ({ says }) => says('Gemfile', /\brspec\b/) && 'bundle exec rspec',
  ({ says }) => says('Gemfile', /['"]rails['"]/) && 'bin/rails test',
  ({ json }) => !!json('composer.json').scripts?.test && 'composer test',
  ({ has }) => has(/^phpunit\.xml(\.dist)?$/) && 'vendor/bin/phpunit',
  ({ has }) => has(/^deno\.jsonc?$/) && 'deno test',
  ({ has }) => has('mix.exs') && 'mix test',
  ({ has }) => has('Package.swift') && 'swift test',
  ({ has }) => has(/\.(slnx?|[cf]sproj)$/) && 'dotnet test',
];

export function findTestCommand(root: string): string | undefined {
  const files = readdirSync(root, { withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map(({ name }) => name);
  const read = (name: string): string =>
    (files.includes(name) && readTextFile(join(root, name))) || '';
  const project: Project = {
    has: (...names) =>
      names.some((name) =>
        files.some((file) => (typeof name === 'string' ? file === name : name.test(file))),
      ),
    says: (name, pattern) => pattern.test(read(name)),
    json(name) {
      try {
        return JSON.parse(read(name)) ?? {};
      } catch {
        return {};
      }
    },
  };
  return FINDERS.map((find) => find(project)).find(Boolean) || undefined;
}
