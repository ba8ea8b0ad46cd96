import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import { formatBytes } from '@/lib/domain/format';
import { plainText } from '@/lib/domain/text';
import { linkArtifact, listArtifacts, saveArtifact } from '@/lib/local/work/sessions/artifacts';
import type { ArtifactSource, SavedArtifact } from '@/lib/local/work/sessions/artifacts';
import { ARTIFACT_CHARS, readArtifact, type Range } from '@/lib/local/work/sessions/read';
import { printedExcerpt, withRange } from '../sessions/text';
import { action, table } from '../terminal';

const PATH = "from the session's artifacts folder, such as gates/test.log";

interface SaveOptions {
  from?: string;
  text?: string;
}

function sourceOf({ from, text }: SaveOptions): ArtifactSource {
  if (text !== undefined) return { text };
  if (from !== undefined) return from === '-' ? { stream: process.stdin } : { file: resolve(from) };
  const hint = 'Add --from <file> or --text "<text>".';
  throw new WaypostError('usage', 'There is nothing to save.', hint);
}

const describe = (verb: string, { file, bytes }: SavedArtifact): string =>
  plainText(`${verb} ${file} (${formatBytes(bytes)})`);

export function register(program: Command): void {
  const artifact = program
    .command('artifact')
    .description("keep a session's bulky content as files, and read it in pieces")
    .examples(
      'waypost artifact save 20260610-rate-limit gates/test.log --from /tmp/test.log',
      'waypost artifact link 20260610-rate-limit 7 7.3 tasks/142/code-plan.md',
      'waypost artifact read 20260610-rate-limit gates/test.log --max-chars 2000',
    );

  artifact
    .command('save')
    .description('copy a file or some text into the session')
    .argument('<session>', "the session's name")
    .argument('<path>', PATH)
    .addOption(new Option('--from <file>', 'the file to copy, or - for stdin').conflicts('text'))
    .option('--text <text>', 'a short text')
    .action(
      action(async (context, session: string, path: string, options: SaveOptions) => {
        const saved = await saveArtifact(context.workspace, session, path, sourceOf(options));
        context.result(saved, describe('Saved', saved));
      }),
    );

  artifact
    .command('link')
    .description('record a file that is in the artifacts folder as the work of a step')
    .argument('<session>', "the session's name")
    .argument('<phase>', "the step's phase")
    .argument('<step>', 'the step')
    .argument('<path>', PATH)
    .action(
      action(async (context, session: string, phase: string, step: string, path: string) => {
        const linked = await linkArtifact(context.workspace, { session, phase, step }, path);
        context.result(linked, describe('Linked', linked));
      }),
    );

  artifact
    .command('ls')
    .alias('list')
    .description('list paths and sizes')
    .argument('<session>', "the session's name")
    .argument('[prefix]', 'only the paths that start with this')
    .action(
      action(async (context, session: string, prefix: string | undefined) => {
        const listed = await listArtifacts(context.workspace, session, prefix);
        const rows = listed.map(({ path, bytes, step, recorded }) => [
          path,
          formatBytes(bytes),
          recorded ? step : 'not linked yet',
        ]);
        context.result(listed, rows.length > 0 ? table(rows) : 'No artifacts.');
      }),
    );

  withRange(artifact.command('read'), ARTIFACT_CHARS)
    .description('print the start of an artifact')
    .argument('<session>', "the session's name")
    .argument('<path>', PATH)
    .action(
      action(async (context, session: string, path: string, range: Range) => {
        const piece = await readArtifact(context.workspace, session, path, range);
        context.result(piece, () => printedExcerpt(piece, ['artifact', 'read', session, path]));
      }),
    );
}
