import { InvalidArgumentError, type Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import { plural } from '@/lib/domain/text';
import { decodeText } from '@/lib/local/system/text';
import { EXIT, readStdin, type Context } from '../terminal';
import { chosenProjects, onInstallation, server, subcommand } from './installation';

interface Options {
  blob?: string;
  dryRun?: true;
  yes?: true;
}

function parseHash(value: string): string {
  if (/^[0-9a-f]{64}$/i.test(value)) return value.toLowerCase();
  throw new InvalidArgumentError("It must be the file's SHA-256, as `sha256sum` prints it.");
}

/** Never an argument, which would put it in the shell's history and the process list. */
async function readSecret(context: Context): Promise<string> {
  if (!context.canPrompt) return decodeText(await readStdin()).trim();
  const { password } = await import('@clack/prompts');
  const answer = await password({ message: 'The secret to purge', output: process.stderr });
  if (typeof answer === 'string') return answer.trim();
  throw new WaypostError('failed', 'No secret was given. Nothing was changed.');
}

async function run(context: Context, { blob, dryRun, yes }: Options): Promise<number> {
  const { database, findBlobToPurge, findSecret, purge } = await server();
  const projects = await chosenProjects(context);
  const secret = blob ? undefined : await readSecret(context);
  const found = [];
  for (const { id, slug } of projects) {
    const findings = await (blob ? findBlobToPurge(id, blob) : findSecret(id, secret ?? ''));
    if (findings.events + findings.blobs.length > 0) found.push({ slug, findings });
  }
  const places = found.map(({ slug, findings: { events, streams, blobs } }) => ({
    project: slug,
    events,
    streams,
    blobs: blobs.map(({ hash }) => hash),
  }));
  const summary = places
    .map(
      ({ project, events, blobs }) =>
        `${project}: ${plural(events, 'event')}, ${plural(blobs.length, 'blob')}`,
    )
    .join('\n');
  if (found.length === 0 || dryRun) {
    context.result({ purged: false, projects: places }, summary || 'The server does not hold it.');
    return EXIT.done;
  }

  context.info(summary);
  const question = 'Redact these events and remove these blobs for good?';
  if (!(await context.confirm(question, { yes, flag: '--yes' }))) return EXIT.failed;
  for (const { findings } of found) await purge(findings, secret);
  if (!(await database().upkeep.eraseOldPages()))
    context.warn("Old copies of rows may remain in the database's files until it is vacuumed.");
  context.result(
    { purged: true, projects: places },
    'Purged. Replace the secret all the same: backups, workspaces and sent notifications may hold it.',
  );
  return EXIT.done;
}

export function registerPurge(admin: Command): void {
  subcommand(admin, 'purge', 'remove a leaked secret, read from stdin, from --project or all')
    .option('--blob <sha256>', 'remove this blob instead, such as a screenshot', parseHash)
    .option('--dry-run', 'only show where it is')
    .option('-y, --yes', 'do not ask')
    .examples('waypost admin purge', 'waypost admin purge --yes < leaked-key.txt')
    .action(onInstallation(run));
}
