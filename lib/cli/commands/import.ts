import { isAbsolute, relative } from 'node:path';
import type { Command } from 'commander';
import { oneLine, plural } from '@/lib/domain/text';
import type { ImportItem, ImportReport } from '@/lib/importers/shared';
import { action, EXIT, table } from '../terminal';
import { registerProjectExport } from './export';

const LISTED = 30;
const PROGRESS_EVERY = 1000;

function where({ file, line }: Pick<ImportItem, 'file' | 'line'>): string {
  const near = file && isAbsolute(file) ? relative(process.cwd(), file) : file;
  return `${near && !near.startsWith('../../') ? near : (file ?? '')}${line ? `:${line}` : ''}`;
}

function describe(report: ImportReport): string {
  const { dryRun, sources, items, imported, unchanged, skipped } = report;
  const added = items.filter(({ outcome }) => outcome === 'imported');
  const shown = dryRun ? added : added.slice(0, LISTED);
  const blocks = [
    sources.map(({ tool, path }) => oneLine(`Found ${tool}: ${where({ file: path })}`)).join('\n'),
    table(shown.map(({ kind, name }) => [dryRun ? 'would import' : 'imported', kind, name])) +
      (shown.length < added.length
        ? `\n…and ${added.length - shown.length} more; --json lists them all`
        : ''),
    items
      .flatMap((item) =>
        item.outcome === 'skipped'
          ? oneLine(`Skipped ${item.name} (${where(item)}): ${item.reason}`)
          : [],
      )
      .join('\n'),
    `${imported} ${dryRun ? 'would be imported' : 'imported'}, ${unchanged} unchanged, ${skipped} skipped.${dryRun ? ' Nothing was changed.' : ''}`,
  ];
  return blocks.filter(Boolean).join('\n\n');
}

const importAction = action(
  async (
    context,
    path: string,
    options: { dryRun?: boolean; sourceWorkspace?: string; strict?: boolean },
  ) => {
    const { importPath } = await import('@/lib/importers');
    const onProgress = ({ items: { length } }: ImportReport): void => {
      const text = `Read ${plural(length, 'item')}…`;
      if (process.stderr.isTTY && length % 20 === 0) context.progress(text);
      else if (!process.stderr.isTTY && length % PROGRESS_EVERY === 0) context.info(text);
    };
    const report = await importPath(context.workspace, path, { ...options, onProgress }).finally(
      () => context.progress(''),
    );
    for (const warning of report.warnings) context.warn(`${where(warning)}: ${warning.message}`);
    context.result(report, () => describe(report));
    const nothingRead = report.imported + report.unchanged === 0;
    return report.skipped > 0 && (options.strict || nothingRead) ? EXIT.failed : EXIT.done;
  },
);

export function register(program: Command): void {
  program
    .command('import')
    .description("bring in another tool's history, or a Waypost archive")
    .argument('<path>', "a project, one of the tool's folders, or a file; it is only read")
    .option('--dry-run', 'only show what would be imported')
    .option('--source-workspace <name>', 'which workspace of a foxrun tracker to take')
    .option('--strict', 'exit with 1 if anything was skipped')
    .examples(
      'waypost import . --dry-run',
      'waypost import ~/.foxrun --source-workspace shop',
      'waypost import shop.waypost.tgz',
    )
    .action(importAction);
  registerProjectExport(program);
}
