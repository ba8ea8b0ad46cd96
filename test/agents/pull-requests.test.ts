// Pull requests from the built CLI's hooks and commands, with no server and no words kept.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AgentSandbox } from './support/agent-sandbox';

const pull = (number: number, repository = 'acme/shop') =>
  `https://github.com/${repository}/pull/${number}`;

test("a conversation's pull requests are found, changed by hand, and archived with its commits", async () => {
  const box = new AgentSandbox({ 'a.txt': 'one\n' }).commitAll();
  box.git('remote', 'add', 'origin', 'git@github.com:acme/shop.git');
  const tool = (tool_name: string, tool_input: object, tool_response: unknown) =>
    box.hook('claude', 'PostToolUse', { tool_name, tool_input, tool_response });
  const shell = (command: string, stdout: string) => tool('Bash', { command }, { stdout });
  await box.hook('claude', 'UserPromptSubmit', { prompt: 'Ship it' });
  box.write({ 'a.txt': 'one\nand a second line\n' });
  await shell('gh pr list --json url', pull(1));
  await shell('gh pr create --fill', pull(2));
  await shell('gh pr create -R acme/private', pull(3, 'acme/private'));
  await tool('mcp__github__create_pull_request', {}, [{ text: `{"url":"${pull(4)}"}` }]);

  const [{ id }] = await box.json(['runs', 'list']);
  expect(await box.json(['runs', 'unlink', id, '#2'])).toMatchObject({ changed: true });
  await shell('gh pr view', pull(2));
  await box.hook('claude', 'Stop', { last_assistant_message: `Also opened ${pull(5)}.` });
  const refused = await box.run(['runs', 'link', 'last', 'https://github.com/acme/shop']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('whole address') });
  const commit = box.commitAll('Second line').git('rev-parse', 'HEAD').trim();

  const archive = join(box.base, 'all.tar.gz');
  const env = { WAYPOST_HOME: join(box.base, 'another-home') };
  await box.ok(['export', '--output', archive]);
  await box.ok(['import', archive], { env });
  expect(await box.json(['runs', 'show', id], { env })).toMatchObject({
    commits: [{ id: commit, subject: 'Second line' }],
    pullRequests: [{ url: pull(4) }, { url: pull(5) }],
  });
  expect(box.hookFaults()).toEqual([]);
});
