import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { AgentSandbox } from './support/agent-sandbox';
import { addScript } from './support/own-path';

const ALL = ['claude', 'codex', 'gemini', 'cursor'];
const SKILL = '.agents/skills/waypost/SKILL.md';

async function doctor(box: AgentSandbox, env = {}) {
  const { code, stdout } = await box.run(['doctor', '--json'], { env });
  const about = (name: string) =>
    JSON.parse(stdout)
      .checks.filter((check: any) => check.name === name)
      .map(({ status, message, hint = '' }: any) => `${status}: ${message} ${hint}`)
      .join('\n');
  return { code, about };
}

describe('connect and disconnect', () => {
  it('show their changes, do nothing twice, and leave the files as they were', async () => {
    const box = new AgentSandbox({
      '.gemini/settings.json': '\ufeff{\r\n\t// Ours\r\n\t"ui": { "theme": "dark" }\r\n}\r\n',
      '.codex/config.toml': '# Ours\nmodel = "a"\n',
      '.mcp.json':
        '{\n  "mcpServers": {\n    "docs": { "env": { "KEY": "hush" } },\n    "b": {}\n  }\n}\n',
    }).commitAll();
    fs.chmodSync(box.path('.mcp.json'), 0o600);

    expect((await box.ok(['connect', 'gemini', '--dry-run'])).stdout).toContain('Would update');
    expect(box.git('status', '--porcelain')).toBe('');

    const { stdout } = await box.ok(['connect', ...ALL]);
    expect(stdout).toContain('Created .claude/settings.json (hooks)');
    expect(stdout).toMatch(
      /Updated .gemini\/settings.json \(hooks, MCP server\)[^]*\+.*AfterAgent/,
    );
    expect(stdout).not.toContain('hush');
    expect(box.read('.gemini/settings.json')).toContain('// Ours');
    expect(fs.statSync(box.path('.mcp.json')).mode & 0o777).toBe(0o600);
    expect((await box.json(['connect', ...ALL])).changes).toEqual([]);

    await box.ok(['disconnect', 'claude', 'codex', 'gemini']);
    expect(box.exists(SKILL)).toBe(true);
    await box.ok(['disconnect', 'cursor']);
    expect(box.git('status', '--porcelain')).toBe('');
    expect(fs.readdirSync(box.root).sort()).toEqual(['.codex', '.gemini', '.git', '.mcp.json']);
  });

  it('refuse a file that they cannot parse, before they touch any other', async () => {
    const box = new AgentSandbox({ '.mcp.json': '{\n  "mcpServers": {\n' });
    const { code, stderr } = await box.run(['connect', 'claude']);
    expect(code).toBe(1);
    expect(stderr).toMatch(/Cannot edit \.mcp\.json: .* on line 3/);
    expect(fs.readdirSync(box.root)).toEqual(['.mcp.json']);
    expect((await box.run(['connect', 'emacs'])).code).toBe(2);
  });

  it('write through a link inside the workspace, and not through one that leaves it', async () => {
    const box = new AgentSandbox({ 'shared.json': '{ "a": 1 }\n' });
    fs.symlinkSync('shared.json', box.path('.mcp.json'));
    await box.ok(['connect', 'claude']);
    expect(box.read('shared.json')).toContain('"waypost"');

    fs.symlinkSync(join(box.base, 'home'), box.path('.cursor'));
    expect((await box.run(['connect', 'cursor'])).stderr).toContain('outside the workspace');
  });

  it('install a hook that is silent where Waypost is missing or broken', async () => {
    const box = new AgentSandbox();
    await box.ok(['connect', 'claude']);
    const [{ command }] = JSON.parse(box.read('.claude/settings.json')).hooks.Stop[0].hooks;
    const run = () =>
      spawnSync('sh', ['-c', command], { env: { PATH: box.bin }, encoding: 'utf8' });
    fs.rmSync(join(box.bin, 'waypost'));
    expect(run()).toMatchObject({ status: 0, stdout: '', stderr: '' });
    addScript(box.bin, 'waypost', 'echo broken >&2; exit 2');
    expect(run()).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });
});

describe('the files that the release wrote', () => {
  const RELEASED = 'test/agents/fixtures/connected-1.json';
  const files: Record<string, string> = JSON.parse(fs.readFileSync(RELEASED, 'utf8'));
  const contents = (box: AgentSandbox) =>
    Object.keys(files).map((file) =>
      file.endsWith('.json') ? JSON.parse(box.read(file)) : box.read(file),
    );

  it('get a warning, are upgraded to what a new project gets, and can be removed either way', async () => {
    const [box, fresh, old] = [
      new AgentSandbox(files),
      new AgentSandbox({}),
      new AgentSandbox(files),
    ];
    const trust = ['session_start', 'user_prompt_submit', 'stop', 'pre_compact', 'session_end'].map(
      (event) =>
        `[hooks.state."${box.path('.codex/hooks.json')}:${event}:0:0"]\ntrusted_hash = "a"\n`,
    );
    box.write({ '../home/.codex/config.toml': trust.join('') });
    const due = await doctor(box);
    expect(due.code).toBe(0);
    for (const name of ALL) {
      expect(due.about(name)).toMatch(
        new RegExp(`^warning: An upgrade is due.*tool calls.*connect ${name}`),
      );
    }
    expect(due.about('codex')).toContain('trust them with /hooks');
    expect(due.about('gemini')).toMatch(/GitHub Actions[^]*WAYPOST_TOKEN/);

    const { output } = await box.ok(['connect', ...ALL]);
    expect(output).toContain('trust them with /hooks');
    await fresh.ok(['connect', ...ALL]);
    expect(contents(box)).toEqual(contents(fresh));
    // Codex keeps its trust in a hook that has neither changed nor moved.
    const { hooks } = JSON.parse(box.read('.codex/hooks.json'));
    expect(hooks).toMatchObject(JSON.parse(files['.codex/hooks.json']).hooks);
    const { about } = await doctor(box);
    for (const name of ['claude', 'gemini', 'cursor']) expect(about(name)).toMatch(/^ok/);
    expect(about('codex')).toMatch(/^warning: Codex does not trust \d+ of the \d+ hooks/);

    for (const one of [box, old]) {
      await one.ok(['disconnect', ...ALL]);
      expect(fs.readdirSync(one.root)).toEqual([]);
    }
  });

  it("keep a person's own hooks, lines and values through an upgrade", async () => {
    const claude = JSON.parse(files['.claude/settings.json']);
    const lint = { matcher: 'Write', hooks: [{ type: 'command', command: 'npm run lint' }] };
    const edited = { type: 'command', command: 'waypost hook claude; say done', timeout: 5 };
    claude.hooks.PostToolUse = [lint];
    claude.hooks.Stop[0].hooks = [edited];
    const gemini = JSON.parse(files['.gemini/settings.json']);
    gemini.mcpServers.waypost.env = { WAYPOST_AGENT: 'reviewer', WAYPOST_TOKEN: '' };
    const box = new AgentSandbox({
      ...files,
      '.claude/settings.json': JSON.stringify(claude, null, 2),
      '.gemini/settings.json': JSON.stringify(gemini, null, 2),
      '.codex/hooks.json': files['.codex/hooks.json'].replaceAll(
        'waypost hook',
        'npx waypost hook',
      ),
    });
    const read = (file: string) => JSON.parse(box.read(file));
    await box.ok(['connect', ...ALL]);
    expect(read('.claude/settings.json').hooks).toMatchObject({
      Stop: [{ hooks: [edited] }],
      PostToolUse: [lint, { hooks: [{ command: expect.stringMatching(/^waypost hook.*true$/) }] }],
    });
    expect(read('.codex/hooks.json').hooks.PostToolUse[0].hooks[0].command).toMatch(/^npx waypost/);
    expect(read('.gemini/settings.json').mcpServers.waypost.env).toMatchObject({
      ...gemini.mcpServers.waypost.env,
      WAYPOST_URL: '${WAYPOST_URL:-}',
    });

    await box.ok(['disconnect', 'claude']);
    const hooks = { Stop: [{ hooks: [edited] }], PostToolUse: [lint] };
    expect(read('.claude/settings.json')).toEqual({ hooks });
  });
});

describe('doctor', () => {
  it('tells connected, installed and absent agents apart, and runs none', async () => {
    const box = new AgentSandbox();
    addScript(box.bin, 'gemini', 'echo > ran');
    await box.ok(['connect', 'claude', 'codex']);
    const { code, about } = await doctor(box);
    expect(code).toBe(0);
    expect(about('claude')).toMatch(/^ok: .*No turn seen yet/);
    expect(about('codex')).toMatch(/^warning: .*not trusted.*\/hooks/);
    expect(about('gemini')).toMatch(/^warning: .*waypost connect gemini/);
    expect(about('cursor')).toMatch(/^off/);
    expect(about('link')).toMatch(/^off/);
    expect(box.exists('ran')).toBe(false);
    const bare = await doctor(box, { CLAUDE_CODE_SIMPLE: '1' });
    expect(bare.about('claude')).toMatch(/^warning: .*--bare/);
  });

  it('names every fault at once, each with its remedy', async () => {
    const box = new AgentSandbox();
    await box.ok(['connect', 'claude', 'gemini']);
    await box.ok(['hook', 'claude'], { input: 'not JSON' });
    box.write({
      'waypost.config.json': '{ "execution": ',
      '.waypost/agents/fix.yaml': 'provider: codex\n',
      '.waypost/agents/bad.yaml': 'stages: 3\n',
      '.claude/settings.json': `// Why\n${box.read('.claude/settings.json')}`,
      '.claude/settings.local.json': '{ "disableAllHooks": true }',
      '.gemini/settings.json': box
        .read('.gemini/settings.json')
        .replace('AfterAgent', 'AfterModel'),
      '.cursor/hooks.json': '{',
    });
    fs.rmSync(join(box.bin, 'waypost'));
    // With no token, nothing is sent to this address.
    const link = { WAYPOST_URL: 'https://waypost.example.com', WAYPOST_PROJECT: 'shop' };
    await box.ok(['task', 'add', 'Unsent']);

    const { code, about } = await doctor(box, link);
    expect(code).toBe(1);
    expect(about('settings')).toMatch(/^problem: waypost.config.json:1/);
    expect(about('profiles')).toMatch(/problem: .*bad.yaml[^]*npm install -g @openai\/codex/);
    expect(about('link')).toMatch(/^problem: .*waypost login/);
    expect(about('outbox')).toMatch(/^warning: 1 event.*kept here until the link works/);
    expect(about('claude')).toMatch(/not on PATH[^]*plain JSON[^]*Remove disableAllHooks/);
    expect(about('gemini')).toMatch(/^problem: Out of date: the hooks.*waypost connect gemini/);
    expect(about('cursor')).toMatch(/^problem: .*hooks.json/);
    expect(about('hooks')).toMatch(/^warning: 1 fault.*JSON/);
  });
});
