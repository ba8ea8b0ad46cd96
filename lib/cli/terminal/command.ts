import { Command, Help, type HelpContext } from 'commander';

declare module 'commander' {
  interface Command {
    /** Ends the command's `--help` with these lines. */
    examples(...lines: string[]): this;
  }
}

/** The program lists its commands by name alone, which leaves their descriptions room. */
export function subcommandTerm(command: Command): string {
  const isOfProgram = command.parent && !command.parent.parent;
  return isOfProgram ? command.name() : new Help().subcommandTerm(command);
}

export class WaypostCommand extends Command {
  /** The order of the groups of commands in the help. */
  headings: string[] = [];

  override createCommand(name?: string): Command {
    return new WaypostCommand(name);
  }

  /** The program's own help has its commands first, which is what a newcomer looks for. */
  override helpInformation(context?: HelpContext): string {
    const help = super.helpInformation(context);
    if (this.parent) return help;
    const [usage, description, ...lists] = help.trimEnd().split('\n\n');
    const ordered = [...this.headings, 'Options:'].flatMap((heading) =>
      lists.filter((list) => list.startsWith(heading)),
    );
    const more = 'Add --help to a command for its flags and examples.';
    return `${[usage, description, ...ordered, more].join('\n\n')}\n`;
  }

  override examples(...lines: string[]): this {
    return this.addHelpText('after', `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`);
  }
}
