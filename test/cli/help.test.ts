import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { createProgram } from '@/lib/cli/program';

const program = await createProgram();

function descriptions(command: Command): [where: string, text: string][] {
  const name = `${command.parent?.name()} ${command.name()}`;
  const help = command.createHelp();
  const own = (command.parent ? [command] : []).map((one) => [name, one.description()]);
  const flags = help
    .visibleOptions(command)
    .map((one) => [`${name} ${one.flags}`, one.description]);
  // An admin command's arguments, such as <email>, say what they are by their names.
  const given = command.registeredArguments.filter((one) => one.description);
  const values = given.map((one) => [`${name} <${one.name()}>`, one.description]);
  return [...own, ...flags, ...values, ...command.commands.flatMap(descriptions)] as [
    string,
    string,
  ][];
}

test('every command and flag is described in one voice', () => {
  const all = descriptions(program);
  expect(all.length).toBeGreaterThan(300);
  const odd = all.filter(([, text]) =>
    /^$|^[A-Z][a-z]|\.$|by default|(?<!MCP )\bclient/.test(text),
  );
  expect(odd).toEqual([]);
});

test('the help leads with the few commands that a newcomer needs', () => {
  const [, , start = '', daily = ''] = program.helpInformation().split('\n\n');
  const names = (list: string) => [...list.matchAll(/^ {2}(\w+)/gm)].map(([, name]) => name);
  expect(names(start)).toEqual(expect.arrayContaining(['join', 'connect', 'run', 'serve']));
  expect(names(start).length).toBeLessThan(7);
  expect(names(daily)).toEqual(['status', 'inbox', 'logs', 'open']);
  expect(names(program.helpInformation()).sort()).toEqual(
    program.commands.map((one) => one.name()).sort(),
  );
});

test('every released command and flag is still there', () => {
  const lines = readFileSync('test/cli/fixtures/released-commands.txt', 'utf8').trim().split('\n');
  const missing = lines.flatMap((line) => {
    let command: Command | undefined = program;
    return line
      .split(' ')
      .slice(1)
      .filter((word) => {
        if (word.startsWith('-'))
          return !command?.options.some(({ short, long }) => word === short || word === long);
        command = command?.commands.find((one) => one.name() === word);
        return !command;
      })
      .map((word) => `${word} of ${line}`);
  });
  expect([lines.length > 100, missing]).toEqual([true, []]);
});
