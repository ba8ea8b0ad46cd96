// Runs the clients that test/clients pins, with nothing of this machine's: an empty environment,
// a temporary home, a placeholder key, and a mock as both their model and their proxy.
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { RealClient } from './model-apis';
import { makeOwnPath } from './own-path';

const MODULES = fileURLToPath(new URL('../../clients/node_modules', import.meta.url));
const PROGRAMS: Record<RealClient, string> = {
  claude: `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
  codex: '@openai/codex/bin/codex.js',
  gemini: '@google/gemini-cli/bundle/gemini.js',
};
const KEY = 'placeholder';

export const MODELS: Record<RealClient, string> = {
  claude: 'claude-sonnet-4-5',
  codex: 'gpt-5.5',
  gemini: 'gemini-2.5-pro',
};

function write(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

const codexConfig = (url: string, workspace: string): string => `
model = "${MODELS.codex}"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
# A scripted model calls a tool at once, before a busy machine has started the MCP server.
mcp_optional_startup_grace_ms = 60000

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_API_KEY"
request_max_retries = 0
stream_max_retries = 0

# Its sandbox puts an empty .git in each writable folder for a moment, and other tests work in /tmp.
[sandbox_workspace_write]
exclude_slash_tmp = true

[analytics]
enabled = false

[feedback]
enabled = false

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
api_key_model_discovery = false
shell_snapshot = false

[projects.${JSON.stringify(workspace)}]
trust_level = "trusted"
`;

const GEMINI_SETTINGS = {
  model: { name: MODELS.gemini },
  security: { auth: { selectedType: 'gemini-api-key' } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  tools: { useRipgrep: false },
};

/** Sets the clients up under `dir`, trusting `workspace`, and returns their whole environment. */
export function isolateClients(
  dir: string,
  workspace: string,
  url: string,
): Record<string, string> {
  const home = join(dir, 'home');
  const bin = makeOwnPath(join(dir, 'bin'));
  for (const [name, program] of Object.entries(PROGRAMS)) {
    const path = join(MODULES, program);
    if (!existsSync(path)) throw new Error(`${name} is not installed. Run npm ci in test/clients.`);
    symlinkSync(path, join(bin, name));
  }
  mkdirSync(join(dir, 'tmp'));
  write(join(home, '.codex/config.toml'), codexConfig(url, workspace));
  write(join(home, '.gemini/settings.json'), JSON.stringify(GEMINI_SETTINGS));
  write(join(home, '.gemini/trustedFolders.json'), JSON.stringify({ [workspace]: 'TRUST_FOLDER' }));

  return {
    HOME: home,
    PATH: bin,
    SHELL: join(bin, 'bash'),
    TMPDIR: join(dir, 'tmp'),
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: '127.0.0.1,localhost',

    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_MODEL: MODELS.claude,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_ERROR_REPORTING: '1',
    DISABLE_TELEMETRY: '1',
    MCP_CONNECT_TIMEOUT_MS: '60000',

    MOCK_API_KEY: KEY,

    GEMINI_API_KEY: KEY,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_CLI_NO_RELAUNCH: 'true',
    GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(home, 'no-system-settings.json'),
    GEMINI_CLI_SYSTEM_DEFAULTS_PATH: join(home, 'no-system-defaults.json'),
  };
}
