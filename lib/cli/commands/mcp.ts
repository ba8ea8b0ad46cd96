import type { Command } from 'commander';
import { action } from '../terminal';

export function register(program: Command): void {
  program
    .command('mcp')
    .description("offer Waypost's tools to an agent, over MCP on stdio")
    .addHelpText(
      'after',
      '\n`waypost connect` adds it to an agent. Give any other MCP client the command "waypost mcp".',
    )
    .action(
      action(async ({ options: { workspace: dir, by, project } }) => {
        const { serveMcp } = await import('@/lib/mcp/server');
        await serveMcp({ dir, by, project });
      }),
    );
}
