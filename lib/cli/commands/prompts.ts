import { join } from 'node:path';
import { Argument, type Command } from 'commander';
import { CLIENT_NAMES, CLIENTS, whyClientCannot } from '@/lib/domain/clients';
import { withTimeForPrompts } from '@/lib/local/agents/connect/hooks-part';
import { sendsPrompts, setSendsPrompts } from '@/lib/local/store/workspace/web-prompts';
import { readTextFile } from '@/lib/local/system/text';
import { action, type Context } from '../terminal';

const ON = `On. In this machine's linked workspaces, Claude Code's prompts go to the project's server
with their commands, plans and questions. Only you can answer them, there or in the terminal.`;
const OFF = `Off. An agent's own prompts are answered only in its terminal.
To answer them on the web too: waypost prompts on`;

function warnOfObstacles(context: Context): void {
  const { root, link } = context.workspace;
  if (!link) context.warn('This workspace has no server, so its prompts stay in the terminal.');
  for (const client of CLIENT_NAMES) {
    const { hooksFile, label } = CLIENTS[client];
    const hooks = readTextFile(join(root, hooksFile)) ?? '';
    if (!hooks.includes(` hook ${client}`)) continue;
    const cannot = whyClientCannot({ client }, 'prompts');
    if (cannot) context.warn(cannot);
    else if (withTimeForPrompts(client, hooks) !== hooks)
      context.warn(`${label}'s hooks here wait only a minute. Run: waypost connect ${client}`);
  }
}

function prompts(context: Context, state?: 'on' | 'off'): void {
  const { home } = context.workspace;
  if (state) setSendsPrompts(home, state === 'on');
  const on = sendsPrompts(home);
  context.result({ on }, on ? ON : OFF);
  if (on) warnOfObstacles(context);
}

export function register(program: Command): void {
  program
    .command('prompts')
    .description("answer your agent's own prompts on the dashboard too, for this machine")
    .addArgument(
      new Argument('[state]', 'what to set (default: show how it stands)').choices(['on', 'off']),
    )
    .examples('waypost prompts on')
    .action(action(prompts));
}
