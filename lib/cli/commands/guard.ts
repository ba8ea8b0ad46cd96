import type { Command } from 'commander';
import { guardWords } from '@/lib/domain/ask-words';
import { describeGuard } from '@/lib/domain/guards/check';
import { guardsMet } from '@/lib/domain/guards/match';
import { READY_SETS } from '@/lib/domain/guards/ready-sets';
import { WAYS_ROUND } from '@/lib/domain/guards/ways-round';
import { plainText } from '@/lib/domain/text';
import { addReadySets } from '@/lib/local/agents/guard/ready-sets';
import { SETTINGS_FILE } from '@/lib/local/store/settings';
import { guardsInForce, type GuardInForce } from '@/lib/local/store/settings/guards';
import { refreshGuards } from '@/lib/local/sync/guards';
import { action, colours, type Context } from '../terminal';

const SETS = READY_SETS.map(({ guard }) => guard.name).join(', ');

async function currentGuards(context: Context): Promise<GuardInForce[]> {
  const away = await refreshGuards(context.workspace);
  if (away) context.warn(`${away} The project's guards are those that this machine last saw.`);
  const { guards, problems } = await guardsInForce(context.workspace);
  for (const problem of problems) context.warn(`${problem} The last good guards hold meanwhile.`);
  return guards;
}

const check = action(async (context, words: string[]) => {
  const all = await currentGuards(context);
  const guards = guardsMet(all, { command: words.join(' ') }, context.workspace.home);
  const none = all.length > 0 ? 'It meets no guard.' : 'There are no guards here.';
  context.result(
    { guards },
    guards.length > 0 ? `It would wait at ${guardWords({ guards })}.` : none,
  );
});

const list = action(async (context) => {
  const guards = await currentGuards(context);
  const { bold, dim } = colours();
  const lines = guards.flatMap((guard) => [
    `${bold(plainText(guard.name))} ${dim(`(${guard.from})`)}`,
    ...describeGuard(guard).map((line) => `  ${plainText(line)}`),
  ]);
  const builtIn = `${bold(WAYS_ROUND.name)} ${dim('(built in)')}\n  an agent's ways round the others`;
  const none = `There are no guards here. To start with a ready set (${SETS}): waypost guard add <set>`;
  context.result({ guards }, guards.length > 0 ? [...lines, builtIn].join('\n') : none);
});

const add = action((context, names: string[]) => {
  const added = addReadySets(context.workspace.root, names);
  context.result(
    { added },
    added.length > 0
      ? `Added ${guardWords({ guards: added })} to ${SETTINGS_FILE}. Edit it there, and commit it.\n\`waypost doctor\` says whether your agents are connected to it.`
      : `${SETTINGS_FILE} has ${guardWords({ guards: names })} already.`,
  );
});

export function register(program: Command): void {
  const guard = program
    .command('guard')
    .description("list, add and try the guards, at which an agent needs a person's yes");
  guard
    .command('check')
    .description('show which guards a command line would meet, and run nothing')
    .argument('<line...>', 'the line, in quotes')
    .examples('waypost guard check "git push --force"')
    .action(check);
  guard.command('list').description('list the guards that hold here').action(list);
  guard
    .command('add')
    .description(`copy ready sets into ${SETTINGS_FILE}`)
    .argument('<set...>', `one or more of ${SETS}`)
    .examples('waypost guard add history publish')
    .action(add);
}
