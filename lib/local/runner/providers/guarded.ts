// A prompt stage's client meets the guards whether or not the workspace has connected it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENT_NAMES, CLIENTS, type ClientName } from '@/lib/domain/clients';
import { GUARD_TIMEOUT_SECONDS, guardHandler, guardLine } from '@/lib/domain/guards/hook-line';
import { guardMark } from '@/lib/domain/guards/hook-line';
import { sha256 } from '../../store/journal/blobs';
import { isSigned } from '../../store/workspace/guard-sign';
import { readTextFile } from '../../system/text';
import { problemLine } from './headless';
import type { ClientSession } from './session';
import { tryProvider, type Try } from './try-provider';
import type { PromptRequest } from './types';

function forClaude(command: string): string[] {
  const entry = [{ hooks: [guardHandler('claude', command)] }];
  const hooks = { SessionStart: entry, PreToolUse: entry };
  return ['--settings', JSON.stringify({ disableAllHooks: false, hooks })];
}

/** Codex runs a hook only if it has that hook's hash, so these two are trusted and no others. */
function forCodex(command: string): string[] {
  const events = { SessionStart: 'session_start', PreToolUse: 'pre_tool_use' };
  const timeout = GUARD_TIMEOUT_SECONDS;
  const trusted = Object.values(events).map((event_name) => {
    const hooks = [{ async: false, command, timeout, type: 'command' }];
    const hash = sha256(JSON.stringify({ event_name, hooks }));
    return `"/<session-flags>/config.toml:${event_name}:0:0"={enabled=true,trusted_hash="sha256:${hash}"}`;
  });
  const entry = `[{hooks=[{type="command",command=${JSON.stringify(command)},timeout=${timeout}}]}]`;
  return [
    'features.hooks=true',
    ...Object.keys(events).map((event) => `hooks.${event}=${entry}`),
    `hooks.state={${trusted.join(',')}}`,
  ].flatMap((setting) => ['-c', setting]);
}

/** Gemini CLI takes hooks only from the workspace, the person's home, and files that root owns. */
const HOOK_FLAGS: Partial<Record<ClientName, (command: string) => string[]>> = {
  claude: forClaude,
  codex: forCodex,
};

function whyUnguarded(
  name: ClientName,
  args: readonly string[],
  { env }: PromptRequest,
  isConnected: boolean,
): string | undefined {
  const isBare = args.includes('--bare') || /^(1|true|yes|on)$/i.test(env.CLAUDE_CODE_SIMPLE ?? '');
  if (name === 'claude' && isBare)
    return 'It runs no hooks with --bare or CLAUDE_CODE_SIMPLE. Remove that.';
  const takesOurs = HOOK_FLAGS[name] && !args.some((arg) => /^--settings\b/.test(arg));
  return takesOurs || isConnected ? undefined : `Run: waypost connect ${name}`;
}

export async function tryGuarded(request: PromptRequest, session?: ClientSession): Promise<Try> {
  const { guarding, cwd, onOutput } = request;
  const named =
    typeof request.provider === 'string' ? { name: request.provider } : request.provider;
  const name = CLIENT_NAMES.find((known) => 'name' in named && known === named.name);
  if (!guarding || !name || !('name' in named)) {
    if (guarding?.hasGuards)
      onOutput?.(problemLine('Guards hold in this command only if it starts a connected agent.'));
    return tryProvider(request, session);
  }
  const { label, hooksFile } = CLIENTS[name];
  const { hasGuards, program, sign } = guarding;
  const isConnected = !!readTextFile(join(cwd, hooksFile))?.includes(guardMark(name));
  const obstacle = whyUnguarded(name, named.args ?? [], request, isConnected);
  if (obstacle && hasGuards) {
    const error = `This workspace has guards, and they would not hold in ${label}. ${obstacle}`;
    return { provider: name, outcome: 'failed', output: '', error };
  }
  const hookFlags = HOOK_FLAGS[name]?.(guardLine(name, program, [cwd]));
  if (obstacle || !hookFlags) return tryProvider(request, session);

  const env = { ...request.env, WAYPOST_GUARD_SIGN: sign };
  try {
    const result = await tryProvider({ ...request, hookFlags, env }, session);
    const wasGuarded = isSigned(sign, name) || isConnected;
    if (wasGuarded || !hasGuards || result.outcome !== 'completed') return result;
    const error = `${label} did not run the guards' hook, so its calls went unchecked. Look at what it did. Then run: waypost connect ${name}`;
    return { ...result, outcome: 'failed', error };
  } finally {
    rmSync(sign, { force: true });
  }
}
