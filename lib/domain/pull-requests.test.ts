import { expect, test } from 'vitest';
import type { Run } from './model';
import { changeLink, linksFrom, sightingIn, sightingOfTool, type Sighting } from './pull-requests';

const REMOTE = 'git@github.com:acme/shop.git';
const pull = (number: number, repository = 'acme/shop') =>
  `https://github.com/${repository}/pull/${number}`;
const runOn = (remote?: string, more = {}) => ({ id: 'run', remote, ...more }) as Run;
const linked = (run: Run, sighting?: Sighting, isOutputKept = true) =>
  linksFrom(run, sighting, { isOutputKept }).map(({ data }) => data.url);

test.each([
  [REMOTE, pull(12)],
  ['work:acme/shop.git', pull(12)],
  ['https://gitlab.com/acme/web/shop.git', 'https://gitlab.com/acme/web/shop/-/merge_requests/3'],
  ['git@bitbucket.org:acme/shop.git', 'https://bitbucket.org/acme/shop/pull-requests/4'],
  [
    'https://git.example.com/scm/acme/shop.git',
    'https://git.example.com/projects/ACME/repos/shop/pull-requests/5',
  ],
  ['ssh://git@code.example.com:2222/acme/shop', 'http://code.example.com:3000/acme/shop/pulls/6'],
])('an address in the repository %s is linked, without what surrounds it', (remote, url) => {
  const output = `See \x1b[4m(${url.replace('://', '://me:secret@')}/files?token=x)\x1b[0m.`;
  expect(linked(runOn(remote), sightingIn(output, 'git push'), false)).toEqual([url]);
});

test.each([
  ['gh pr list --json url', pull(1)],
  ['./report.sh', `${pull(1)}\n${pull(2)}`],
  ['git log -3 | head', `Fixes ${pull(1)}`],
  ['cd docs && cat CHANGELOG.md', pull(1)],
  ['npm install', `deprecated, see ${pull(9, 'other/shop')}`],
  ['git push', 'https://github.com/acme/shop/pull/new/feature'],
  ['curl "$API"', 'https://api.github.com/repos/acme/shop/pulls/1'],
])('nothing is linked from %s', (command, output) => {
  expect(linked(runOn(REMOTE), sightingIn(output, command))).toEqual([]);
});

test('one that was opened elsewhere is linked if output is kept, or if that is upstream', () => {
  const opened = (url: string) => sightingIn(`Follows ${pull(1)}\n${url}\n`, 'gh pr create --fill');
  const [upstream, other] = [pull(2, 'origin/shop'), pull(2, 'acme/secret')];
  expect(linked(runOn(REMOTE), opened(upstream), false)).toEqual([upstream]);
  expect(linked(runOn(REMOTE), opened(other), false)).toEqual([]);
  expect(linked(runOn(REMOTE), opened(other))).toEqual([other]);
  expect(linked(runOn(), sightingIn(other), false)).toEqual([]);
  expect(linked(runOn(), sightingIn(other))).toEqual([other]);
});

test("a tool's answer counts only if the tool opens pull requests", () => {
  const text = JSON.stringify({ body: `After ${pull(1)}`, html_url: pull(2) });
  const answer = JSON.stringify([{ text }]);
  expect(sightingOfTool('mcp__github__create_pull_request', answer)?.urls).toEqual([pull(2)]);
  expect(sightingOfTool('mcp__github__list_pull_requests', answer)).toBeUndefined();
});

test('a person names one by address or number, and what they removed is not found again', () => {
  const run = runOn(REMOTE, { removedPullRequests: [pull(7)] });
  expect(linked(run, sightingIn(pull(7)))).toEqual([]);
  expect(changeLink(run, '#7', {}).drafts).toMatchObject([{ data: { url: pull(7) } }]);
  expect(changeLink(run, '7', { remove: true }).drafts).toEqual([]);
  expect(() => changeLink(runOn(), '7', {})).toThrow(/a number names no pull request/);
  expect(() => changeLink(run, `javascript:x//${pull(7)}`, {})).toThrow(/is not a pull request/);
});
