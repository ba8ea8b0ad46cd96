import { Option, type Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import { PROVIDER_NAMES } from '@/lib/domain/providers';
import type { InitResult } from '@/lib/local/runner/profiles/init';
import { PROFILES_FOLDER, READY_PROFILES } from '@/lib/local/runner/profiles/ready-profiles';
import type { ReadyProfile } from '@/lib/local/runner/profiles/ready-profiles';
import { action, colours, type Context } from '../terminal';

interface Options {
  profile?: string[];
  provider?: string;
  /** False under `--no-profiles`. */
  profiles: boolean;
  yes?: boolean;
}

async function chooseProfiles(
  context: Context,
  options: Options,
  hasOwn: boolean,
): Promise<readonly ReadyProfile[]> {
  const named = options.profile;
  if (named) return READY_PROFILES.filter(({ name }) => named.includes(name));
  // Someone who has removed a ready profile does not want it back at the next `init`.
  if (!options.profiles || hasOwn) return [];
  if (options.yes || !context.canPrompt) return READY_PROFILES;
  const chosen: ReadyProfile[] = [];
  for (const profile of READY_PROFILES) {
    const reply = await context.ask(
      `Add the profile "${profile.name}"? ${profile.description}. [Y/n]`,
    );
    if (reply === undefined) throw new WaypostError('failed', 'Cancelled. Nothing was written.');
    if (!/^n/i.test(reply.trim())) chosen.push(profile);
  }
  return chosen;
}

/** Only for profiles that were written now: one that was kept has a command of its own. */
function testLines({ created, testCommand }: InitResult): string[] {
  if (!created.some((file) => file.startsWith(PROFILES_FOLDER))) return [];
  return [
    testCommand
      ? `The profiles run your tests with: ${testCommand}`
      : 'No test command was found. Add yours where the profiles say, so that a failure goes back to the agent.',
  ];
}

async function init(context: Context, options: Options): Promise<void> {
  const { initWorkspace, installedProvider, listProfiles } =
    await import('@/lib/local/runner/profiles/init');
  const { root, env } = context.workspace;
  const profiles = await chooseProfiles(context, options, listProfiles(root).length > 0);
  const found = options.provider ?? installedProvider(env);
  const result = initWorkspace(root, { profiles, provider: found ?? PROVIDER_NAMES[0] });
  if (!found && profiles.length > 0) {
    context.warn(
      `None of ${PROVIDER_NAMES.join(', ')} is on PATH. Install one, or change "provider" in the profiles.`,
    );
  }
  const { green, dim } = colours();
  const [first] = profiles;
  const start = first
    ? `${first.name} "${first.example}"`
    : `${listProfiles(root)[0]?.name ?? '<profile>'} "<task>"`;
  const { connectedClients } = await import('@/lib/local/agents/connect');
  const isConnected = connectedClients(root).some((name) => name === result.provider);
  const connect = `  waypost connect ${result.provider}  ${dim("# record that agent's conversations too")}`;
  context.result(
    { root, ...result },
    [
      `Waypost is set up in ${root}`,
      ...result.created.map((file) => `${green('✔')} created ${file}`),
      ...result.kept.map((file) => dim(`– kept    ${file}`)),
      ...testLines(result),
      '',
      `Commit these with your code. Profiles live in ${PROFILES_FOLDER}. Next:`,
      `  waypost run ${start}`,
      ...(isConnected ? [] : [connect]),
    ].join('\n'),
  );
}

export function register(program: Command): void {
  const names = READY_PROFILES.map(({ name }) => name);
  program
    .command('init')
    .description('write the settings file and ready profiles')
    .addOption(new Option('--profile <name...>', 'add these ready profiles').choices(names))
    .option('--no-profiles', 'add no profile')
    .addOption(
      new Option(
        '--provider <name>',
        'the agent that runs their prompts (default: the first on PATH)',
      ).choices(PROVIDER_NAMES),
    )
    .option('-y, --yes', 'do not ask')
    .examples('waypost init', 'waypost init --profile fix-test --provider codex')
    .action(action(init));
}
