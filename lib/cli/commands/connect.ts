import type { Command } from 'commander';
import { structuredPatch } from 'diff';
import { CLIENT_NAMES, clientNamed, CLIENTS, type ClientName } from '@/lib/domain/clients';
import { plainText } from '@/lib/domain/text';
import {
  applyChanges,
  connectedClients,
  partsOf,
  planConnect,
  planDisconnect,
  type Change,
} from '@/lib/local/agents/connect';
import { connectionWarnings, TRUST_AGAIN } from '@/lib/local/agents/doctor/wiring';
import { reportAgents } from '@/lib/local/sync/report-agents';
import { action, colours, type Context } from '../terminal';

interface Options {
  dryRun?: boolean;
}

const DONE = { create: 'Created', update: 'Updated', delete: 'Deleted' };

function actionOf({ before, after }: Change): keyof typeof DONE {
  if (before === '') return 'create';
  return after === '' ? 'delete' : 'update';
}

/** No lines of context: a settings file may hold keys, which do not belong in a terminal's log. */
function diffOf({ file, before, after }: Change): string[] {
  const { hunks } = structuredPatch(file, file, before, after, '', '', { context: 0 });
  return hunks.flatMap(({ lines }) => lines.filter((line) => /^[+-]/.test(line)).map(plainText));
}

function describe(change: Change, { dryRun }: Options): string {
  const { bold, dim, green, red } = colours();
  const verb = dryRun ? `Would ${actionOf(change)}` : DONE[actionOf(change)];
  const heading = `${verb} ${bold(change.file)} ${dim(`(${change.parts.join(', ')})`)}`;
  // A whole file of ours says nothing that its name does not, unless the person asked to look first.
  const lines = dryRun || actionOf(change) === 'update' ? diffOf(change) : [];
  return [heading, ...lines.map((line) => `  ${(line[0] === '+' ? green : red)(line)}`)].join('\n');
}

function carryOut(
  context: Context,
  agents: ClientName[],
  changes: Change[],
  options: Options & { unchanged: string },
): void {
  if (!options.dryRun) applyChanges(context.workspace.root, changes);
  const listed = changes.map((change) => ({
    path: change.file,
    action: actionOf(change),
    diff: diffOf(change).join('\n'),
  }));
  context.result(
    { agents, dryRun: options.dryRun ?? false, changes: listed },
    changes.map((change) => describe(change, options)).join('\n') || options.unchanged,
  );
}

function nextStep(name: ClientName, changes: Change[]): string {
  const { label, hooksFile, nextStep: firstStep } = CLIENTS[name];
  const hooks = changes.find(({ file }) => file === hooksFile);
  const [part] = partsOf(name);
  if (!hooks || !part.isIn(hooks.before)) return firstStep;
  return `Start ${label} again to load the new hooks.${name === 'codex' ? ` ${TRUST_AGAIN}` : ''}`;
}

async function connect(context: Context, typed: string[], options: Options): Promise<void> {
  const agents = typed.map(clientNamed);
  const { workspace } = context;
  const unchanged = 'Already connected. Nothing to change.';
  const changes = planConnect(workspace.root, agents);
  carryOut(context, agents, changes, { ...options, unchanged });
  if (options.dryRun) return;
  for (const warning of connectionWarnings(workspace, agents)) context.warn(warning);
  const steps = agents.map((name) => nextStep(name, changes));
  context.info(`\n${steps.join('\n')}\nCommit these files to connect your team too.`);
  await reportAgents(workspace, connectedClients(workspace.root));
}

function disconnect(context: Context, typed: string[], options: Options): void {
  const agents = typed.map(clientNamed);
  const changes = planDisconnect(context.workspace.root, agents);
  carryOut(context, agents, changes, { ...options, unchanged: "Nothing of Waypost's to remove." });
}

export function register(program: Command): void {
  const agents = `one or more of ${CLIENT_NAMES.join(', ')}`;
  program
    .command('connect')
    .description("record an agent's conversations: install its hooks, MCP server and skill")
    .argument('<agent...>', agents)
    .option('--dry-run', 'only show what would change')
    .examples('waypost connect claude', 'waypost connect codex --dry-run')
    .action(action(connect));

  program
    .command('disconnect')
    .helpGroup('Agents:')
    .description('remove what connect added, and nothing else')
    .argument('<agent...>', agents)
    .option('--dry-run', 'only show what would change')
    .examples('waypost disconnect cursor')
    .action(action(disconnect));
}
