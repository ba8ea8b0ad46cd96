import type { Command } from 'commander';
import { formatBytes } from '@/lib/domain/format';
import { plural } from '@/lib/domain/text';
import type { Manifest } from '@/lib/server/features/maintenance/transfer/manifest';
import { action, EXIT, type Context } from '../terminal';
import { onInstallation, server, subcommand } from './installation';

const REUSE_STORAGE =
  "take over a store that holds these projects' blobs, if no other server uses it";

function contents({ projects, events, blobs, blobBytes }: Manifest): string {
  const files = `${plural(blobs, 'blob')} (${formatBytes(blobBytes)})`;
  return `${plural(projects, 'project')}, ${plural(events, 'event')} and ${files}`;
}

function reportDamage(context: Context, hashes: string[]): number {
  if (hashes.length === 0) return EXIT.done;
  const count = plural(hashes.length, 'damaged or missing blob');
  context.warn(`Everything was copied but ${count}. List the damage with: waypost admin check`);
  return EXIT.failed;
}

function registerBackup(admin: Command): void {
  subcommand(admin, 'backup <folder>', 'back up the database and the blobs, while the server runs')
    .examples('waypost admin backup /backups/waypost-$(date +%F)')
    .action(
      onInstallation(async (context, folder: string) => {
        const { backUp } = await server();
        const backup = await backUp(folder);
        context.result(backup, `Backed up ${contents(backup)} to ${backup.path}.`);
        return reportDamage(context, backup.damagedBlobs);
      }),
    );
}

function registerRestore(admin: Command): void {
  subcommand(admin, 'restore <folder>', 'restore a backup into an empty installation')
    .option('--dry-run', 'only verify the backup')
    .option('--reuse-storage', REUSE_STORAGE)
    .examples(
      'waypost admin restore /backups/waypost-monday --dry-run',
      'waypost admin restore /backups/waypost-monday --data /var/lib/waypost-restored',
    )
    .action(
      action(
        async (
          context,
          folder: string,
          options: { data?: string; dryRun?: true; reuseStorage?: true },
        ) => {
          const { selectInstallation, restore, verifyBackup } = await server();
          selectInstallation(options.data);
          const manifest = await (options.dryRun ? verifyBackup(folder) : restore(folder, options));
          const what = `${contents(manifest)}, as of ${manifest.createdAt}`;
          context.result(
            { ...manifest, restored: !options.dryRun },
            options.dryRun
              ? `The backup is intact. It holds ${what}.`
              : `Restored and verified ${what}.\nNext: start the server. Workspaces send what happened since at their next sync.`,
          );
        },
      ),
    );
}

function registerMove(admin: Command): void {
  subcommand(admin, 'move <postgres-url>', 'move a stopped SQLite installation to PostgreSQL')
    .option('--storage <s3-url>', 'also copy the blobs to this object store')
    .option('--reuse-storage', REUSE_STORAGE)
    .examples(
      'PGPASSWORD=… waypost admin move postgres://waypost@db/waypost --storage s3://waypost',
    )
    .action(
      onInstallation(
        async (
          context,
          databaseUrl: string,
          options: { storage?: string; reuseStorage?: true },
        ) => {
          const { moveToPostgres } = await server();
          const { storage: storageUrl, reuseStorage } = options;
          const moved = await moveToPostgres({ databaseUrl, storageUrl, reuseStorage });
          const rows = `${plural(moved.projects, 'project')} and ${plural(moved.events, 'event')}`;
          const files = storageUrl
            ? `Copied ${plural(moved.blobs, 'blob')}.`
            : 'The blobs stay where they are.';
          const settings = storageUrl ? 'DATABASE_URL and WAYPOST_STORAGE_URL' : 'DATABASE_URL';
          context.result(
            moved,
            `Moved and verified ${rows}. ${files}\nNext: set ${settings}, and start the server.`,
          );
          return reportDamage(context, moved.damagedBlobs);
        },
      ),
    );
}

export function registerTransfer(admin: Command): void {
  registerBackup(admin);
  registerRestore(admin);
  registerMove(admin);
}
