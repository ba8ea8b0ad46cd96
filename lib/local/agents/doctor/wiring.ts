// Whether a client will really call Waypost.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { CLIENT_NAMES, CLIENTS, type Client, type ClientName } from '@/lib/domain/clients';
import { formatAgo } from '@/lib/domain/format';
import { locate } from '../../store/workspace/locate';
import type { Workspace } from '../../store/workspace/workspace';
import { readTextFile } from '../../system/text';
import { recentConversations } from '../../work/sessions/conversations';
import { openPart, partsOf } from '../connect';
import { hookKeys } from '../connect/hooks-part';
import { valueAt } from '../connect/json-text';
import type { Part } from '../connect/part';
import { isOnPath, type Finding } from './check';
import { installedForOneNode } from './machine';

export const TRUST_AGAIN = 'Codex skips new and changed hooks until you trust them with /hooks.';

const homeOf = ({ env }: Workspace): string => env.HOME || homedir();

function isStrictJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function missingFromPath(workspace: Workspace): Finding[] {
  if (isOnPath('waypost', workspace.env)) return installedForOneNode();
  const message = '"waypost" is not on PATH, so the hooks do nothing.';
  return [{ status: 'problem', message, hint: 'Install Waypost globally, or add it to PATH.' }];
}

function unreadableFiles({ root }: Workspace, name: ClientName): Finding[] {
  const { label, readsComments, hooksFile, mcpFile }: Client = CLIENTS[name];
  return [hooksFile, mcpFile]
    .filter((file) => !readsComments && file.endsWith('.json'))
    .filter((file) => !isStrictJson(readTextFile(join(root, file)) ?? '{}'))
    .map((file) => ({
      status: 'problem',
      message: `${label} ignores ${file}, because it has a comment or a trailing comma.`,
      hint: 'Make it plain JSON.',
    }));
}

/** Each client's switch for all hooks, in the files that may hold it, the one that wins first. */
function hookSwitches(workspace: Workspace, name: ClientName): [string[], string, boolean] {
  const { root, env } = workspace;
  const claudeHome = env.CLAUDE_CONFIG_DIR || join(homeOf(workspace), '.claude');
  const files = (...folders: string[]): string[] => folders.map((f) => join(f, 'settings.json'));
  if (name === 'gemini') {
    const folders = [root, homeOf(workspace)].map((folder) => join(folder, '.gemini'));
    return [files(...folders), 'hooksConfig.enabled', false];
  }
  const local = join(root, '.claude/settings.local.json');
  const all = [local, ...files(join(root, '.claude'), claudeHome)];
  return [name === 'claude' ? all : [], 'disableAllHooks', true];
}

function switchedOff(workspace: Workspace, name: ClientName): Finding[] {
  const [files, key, off] = hookSwitches(workspace, name);
  const setting = (file: string): unknown => valueAt(readTextFile(file) ?? '', key.split('.'));
  const file = files.find((one) => setting(one) !== undefined);
  if (!file || setting(file) !== off) return [];
  return [
    { status: 'problem', message: 'Hooks are switched off.', hint: `Remove ${key} from ${file}.` },
  ];
}

function inBareMode({ env }: Workspace, name: ClientName): Finding[] {
  if (name !== 'claude' || !/^(1|true|yes|on)$/i.test(env.CLAUDE_CODE_SIMPLE ?? '')) return [];
  const message =
    'CLAUDE_CODE_SIMPLE is set, so Claude Code skips hooks and MCP servers, as with --bare.';
  return [
    { status: 'warning', message, hint: 'Unset it for conversations that you want recorded.' },
  ];
}

interface CodexConfig {
  hooks?: { state?: Record<string, { trusted_hash?: string; enabled?: boolean }> };
}

/** Codex notes each hook that the person has trusted, by its file and place. */
function untrustedByCodex(workspace: Workspace): Finding[] {
  const { root, env } = workspace;
  const { hooksFile, nextStep } = CLIENTS.codex;
  const config = join(env.CODEX_HOME || join(homeOf(workspace), '.codex'), 'config.toml');
  const state = (parseToml(readTextFile(config) ?? '') as CodexConfig).hooks?.state ?? {};
  const isTrusted = (place: string): boolean =>
    [root, locate(root, true).anchor].some((folder) => {
      const entry = state[`${join(folder, hooksFile)}:${place}`];
      return entry?.trusted_hash !== undefined && entry.enabled !== false;
    });
  const keys = hookKeys('codex', readTextFile(join(root, hooksFile)) ?? '');
  const untrusted = keys.filter((key) => !isTrusted(key)).length;
  if (untrusted === 0) return [];
  if (untrusted < keys.length) {
    const message = `Codex does not trust ${untrusted} of the ${keys.length} hooks yet.`;
    return [{ status: 'warning', message, hint: TRUST_AGAIN }];
  }
  return [{ status: 'warning', message: 'The hooks are not trusted yet.', hint: nextStep }];
}

/** What would keep a fresh connection from working, in sentences. */
export function connectionWarnings(workspace: Workspace, names: readonly ClientName[]): string[] {
  const own = names.flatMap((name) => [
    ...unreadableFiles(workspace, name),
    ...switchedOff(workspace, name),
    ...inBareMode(workspace, name),
  ]);
  return [...missingFromPath(workspace), ...own].map(({ message, hint }) => `${message} ${hint}`);
}

function upgradeDue(name: ClientName, part: Part, missed: string[]): Finding {
  const then = name === 'codex' ? `. ${TRUST_AGAIN}` : '';
  return {
    status: 'warning',
    message: `An upgrade is due for the ${part.name} in ${part.file}. Until then, Waypost misses: ${missed.join('; ')}.`,
    hint: `Run: waypost connect ${name}${then}`,
  };
}

/** By their programs on PATH. Cursor has one only if its person asked for it. */
export function installedClients({ env }: Workspace): ClientName[] {
  return CLIENT_NAMES.filter((name) => {
    const { program }: Client = CLIENTS[name];
    return (program ? [program] : [name, `${name}-agent`]).some((each) => isOnPath(each, env));
  });
}

export function checkClient(workspace: Workspace, name: ClientName): Finding[] {
  const hint = `Run: waypost connect ${name}`;
  const parts = partsOf(name).map((part) => {
    const text = openPart(workspace.root, part).before;
    const missed = part.missedUntilUpgrade?.(text) ?? [];
    return { part, present: part.isIn(text), whole: part.add(text) === text, missed };
  });
  // Clients share a skill, so it alone does not show that this one was ever connected.
  if (!parts.some(({ part, present }) => present && part.name !== 'skill')) {
    return installedClients(workspace).includes(name)
      ? [{ status: 'warning', message: 'Installed, but not connected.', hint }]
      : [{ status: 'off', message: 'Not connected.' }];
  }

  const findings: Finding[] = [
    ...parts
      .filter(({ whole }) => !whole)
      .map(({ part, present, missed }): Finding => {
        if (missed.length > 0) return upgradeDue(name, part, missed);
        const what = `${present ? 'Out of date' : 'Missing'}: the ${part.name} in ${part.file}.`;
        return { status: part.name === 'hooks' ? 'problem' : 'warning', message: what, hint };
      }),
    ...missingFromPath(workspace),
    ...unreadableFiles(workspace, name),
    ...switchedOff(workspace, name),
    ...inBareMode(workspace, name),
    ...(name === 'codex' ? untrustedByCodex(workspace) : []),
  ];
  if (findings.length > 0) return findings;
  const turn = recentConversations(workspace).find(({ client }) => client === name)?.turn;
  const seen = turn ? `Last turn ${formatAgo(turn.at)}.` : 'No turn seen yet.';
  const message = `Hooks, MCP server and skill are installed. ${seen}`;
  return [{ status: 'ok', message, hint: turn ? undefined : CLIENTS[name].nextStep }];
}
