import type { Command } from 'commander';
import { oneLine, plural } from '@/lib/domain/text';
import type { Check } from '@/lib/local/agents/doctor';
import { action, colours, EXIT } from '../terminal';

const MARKS = {
  ok: ['✔', 'green'],
  off: ['–', 'dim'],
  warning: ['!', 'yellow'],
  problem: ['✖', 'red'],
} as const;

export function describeChecks(checks: Check[]): string {
  const paint = colours();
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.flatMap(({ name, status, message, hint }) => {
    const [mark, colour] = MARKS[status];
    return [
      `${paint[colour](mark)} ${name.padEnd(width)}  ${oneLine(message)}`,
      ...(hint ? [`${' '.repeat(width + 4)}${paint.dim(oneLine(hint))}`] : []),
    ];
  });
  const counts = (['problem', 'warning'] as const).flatMap((kind) => {
    const count = checks.filter(({ status }) => status === kind).length;
    return count > 0 ? plural(count, kind) : [];
  });
  return `${lines.join('\n')}\n\n${counts.join(' and ') || 'No problems'}.`;
}

export function register(program: Command): void {
  program
    .command('doctor')
    .description('check the workspace, the link and each agent, and say how to mend them')
    .addHelpText('after', '\nIt exits with 1 if it finds a problem. Warnings do not count.')
    .action(
      action(async (context) => {
        const { diagnose } = await import('@/lib/local/agents/doctor');
        const checks = await diagnose(context.workspace);
        const ok = checks.every(({ status }) => status !== 'problem');
        context.result({ ok, checks }, () => describeChecks(checks));
        return ok ? EXIT.done : EXIT.failed;
      }),
    );
}
