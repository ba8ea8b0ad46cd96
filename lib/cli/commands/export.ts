import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import { shortId } from '@/lib/domain/references';
import { plural } from '@/lib/domain/text';
import { olderWork } from '@/lib/local/store/workspace/older';
import { writeFileAtomic } from '@/lib/local/system/write';
import { findAnywhere } from '@/lib/local/work/older';
import { action, type Context } from '../terminal';

interface Options {
  output?: string;
  force?: boolean;
  local?: boolean;
  format?: 'archive' | 'markdown';
}

function outputPath({ output, force }: Options, name: string): string {
  const path = resolve(output ?? name);
  if (existsSync(path) && !force)
    throw new WaypostError(
      'conflict',
      `${path} exists.`,
      'Name another file with --output, or add --force.',
    );
  return path;
}

async function writeArchive(
  context: Context,
  options: Options,
  name: string,
  runId?: string,
): Promise<void> {
  const path = outputPath(options, `${name}.waypost.tgz`);
  const { exportArchive } = await import('@/lib/importers/archive/write');
  const result = await exportArchive(context.workspace, path, {
    runId,
    local: options.local,
    onProgress: ({ event }) => context.progress(`Wrote ${plural(event, 'event')}…`),
  })
    .catch((error: unknown) => {
      if (!(error instanceof WaypostError) || error.code !== 'unreachable') throw error;
      throw new WaypostError(
        error.code,
        error.message,
        'Try again later, or add --local to export what this machine has.',
      );
    })
    .finally(() => context.progress(''));
  for (const what of result.missing.slice(0, 10))
    context.warn(`Not in the archive, since its content was not found: ${what}`);
  if (options.local && !runId && olderWork(context.workspace))
    context.warn(
      'Older work is on the server, and is not in the archive. Leave out --local for it.',
    );
  if (result.hasLocalWords)
    context.warn('The archive holds the words of conversations that were kept on this machine.');
  const { run, task, handoff, lesson } = result.counts;
  const held = [
    plural(run, 'run'),
    ...(runId ? [] : [plural(task, 'task'), plural(handoff, 'handoff'), plural(lesson, 'lesson')]),
  ];
  context.result(
    result,
    `Wrote ${held.join(', ')} to ${path}\nRead it back with: waypost import ${basename(path)}`,
  );
}

function withOutputOptions(command: Command): Command {
  return command
    .option('-o, --output <file>', 'the file to write')
    .option('-f, --force', 'replace the file if it exists')
    .option('--local', 'export what this machine has, without asking the server');
}

export function registerProjectExport(program: Command): void {
  withOutputOptions(
    program.command('export').description("write the project's whole history to an archive"),
  )
    .examples('waypost export -o shop.waypost.tgz')
    .action(
      action((context, options: Options) => {
        const { link, root } = context.workspace;
        return writeArchive(context, options, link?.project ?? basename(root));
      }),
    );
}

export function registerRunExport(runs: Command): void {
  withOutputOptions(
    runs
      .command('export')
      .description('write a run to an archive, or as Markdown')
      .argument('<run>', 'an id, a unique prefix, or "last"'),
  )
    .addOption(
      new Option(
        '--format <format>',
        'what to write (default: markdown for a .md file, else an archive)',
      ).choices(['archive', 'markdown']),
    )
    .examples(
      'waypost runs export last',
      'waypost runs export last --format markdown | gh pr create --body-file -',
    )
    .action(
      action(async (context, reference: string, options: Options) => {
        const { workspace } = context;
        const { refresh } = await import('@/lib/local/sync/refresh');
        const away = options.local ? '--local does not ask it.' : await refresh(workspace);
        const run = await findAnywhere(workspace, 'run', reference, away);
        const format =
          options.format ?? (/\.md$/i.test(options.output ?? '') ? 'markdown' : 'archive');
        if (format === 'archive')
          return writeArchive(context, options, `run-${shortId(run.id)}`, run.id);
        const { runAsMarkdown } = await import('@/lib/importers/archive/markdown');
        const { localWords } = await import('@/lib/local/work/sessions/turn-words');
        const markdown = await runAsMarkdown(workspace, run);
        if (workspace.link && localWords(workspace).ids(run.id).length > 0)
          context.warn(
            'This has words that were kept on this machine, and that the project has not.',
          );
        const path = options.output && outputPath(options, '');
        if (path) writeFileAtomic(path, markdown);
        context.result({ path: path ?? null, markdown }, path ? `Wrote ${path}` : markdown);
      }),
    );
}
