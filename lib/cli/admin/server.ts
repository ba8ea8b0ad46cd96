// What the admin commands use of the server, in one module that `--help` need not load.
export * as operator from '@/lib/server/features/accounts/operator';
export { rebuildProject } from '@/lib/server/events/rebuild';
export { findProject, listProjects } from '@/lib/server/features/accounts/projects';
export { auditCsv } from '@/lib/server/features/audit/csv';
export { listAudit } from '@/lib/server/features/audit/entries';
export { OPERATOR } from '@/lib/server/features/audit/record';
export { deleteAccount, whyAccountStays } from '@/lib/server/features/leaving/account';
export { demandTyped } from '@/lib/server/features/leaving/deletions';
export { deleteProject, listDeletedProjects } from '@/lib/server/features/leaving/project';
export { sweep, sweepDeletions } from '@/lib/server/features/leaving/sweep';
export { checkIntegrity } from '@/lib/server/features/maintenance/check';
export { collectBlobs, collectStrays } from '@/lib/server/features/maintenance/collect';
export {
  openExistingInstallation,
  openInstallation,
  selectInstallation,
} from '@/lib/server/features/maintenance/installation';
export { readPolicy, readUsage, savePolicy } from '@/lib/server/features/maintenance/policy';
export { findBlobToPurge, findSecret, purge } from '@/lib/server/features/maintenance/purge';
export { applyRetention } from '@/lib/server/features/maintenance/retention';
export { thinFineSaves } from '@/lib/server/features/maintenance/thinning';
export { backUp } from '@/lib/server/features/maintenance/transfer/backup';
export { moveToPostgres } from '@/lib/server/features/maintenance/transfer/move';
export { restore, verifyBackup } from '@/lib/server/features/maintenance/transfer/restore';
export { closeDatabase, database } from '@/lib/server/store/db';
