import type { Command } from 'commander';
import { messageOf, WaypostError } from '@/lib/domain/errors';
import { formerName } from '@/lib/domain/identity';
import { EXIT, table, type Context } from '../terminal';
import { onInstallation, projectNamed, server, subcommand } from './installation';

async function confirmByTyping(
  context: Context,
  what: string,
  word: string,
  yes?: true,
): Promise<void> {
  if (yes) return;
  if (!context.canPrompt) {
    const message = `${what} This needs a confirmation, and there is no terminal to ask in.`;
    throw new WaypostError('failed', message, 'Add --yes to go ahead.');
  }
  context.info(what);
  (await server()).demandTyped((await context.ask(`Type ${word} to confirm:`)) ?? '', word);
}

/** The deletion stands whatever happens here. */
async function purge(context: Context, id: string): Promise<boolean> {
  const { sweep } = await server();
  const problem = await sweep(id).then(
    (isDone) => !isDone && 'A backup is running.',
    (error: unknown) => messageOf(error),
  );
  if (problem)
    context.warn(
      `The purge is not finished. ${problem} A running server finishes it, or: waypost admin prune`,
    );
  return !problem;
}

const deleteProject = onInstallation(async (context, slug: string, { yes }: { yes?: true }) => {
  const { id } = await projectNamed(slug);
  const what = `This deletes ${slug} for good, with its runs, tasks, handoffs, files and tokens.`;
  await confirmByTyping(context, what, slug, yes);
  const lib = await server();
  await lib.deleteProject(id, lib.OPERATOR);
  const purged = await purge(context, id);
  context.result(
    { id, slug, purged },
    `Deleted ${slug}. Workspaces and backups keep their copies.\nIts audit log stays: waypost admin project audit ${slug}`,
  );
  return purged ? EXIT.done : EXIT.failed;
});

const deleteUser = onInstallation(async (context, address: string, { yes }: { yes?: true }) => {
  if (context.options.project) {
    const hint = `To take them out of one project: waypost admin user remove ${address} --project ${context.options.project}`;
    throw new WaypostError('usage', 'An account is deleted from every project at once.', hint);
  }
  const lib = await server();
  const user = await lib.operator.userNamed(address);
  const obstacle = await lib.whyAccountStays(user);
  if (obstacle) throw new WaypostError('conflict', obstacle);
  const { id, email } = user;
  const alias = formerName(id);
  const what = `This deletes the account of ${email} for good. Their work stays, under the name "${alias}", and their approvals stop counting for verify.`;
  await confirmByTyping(context, what, email, yes);
  await lib.deleteAccount(id, lib.OPERATOR);
  const purged = await purge(context, id);
  context.result(
    { id, email, alias, purged },
    `Deleted the account of ${email}. History and the audit log now say "${alias}".`,
  );
  return purged ? EXIT.done : EXIT.failed;
});

const printAudit = onInstallation(async (context, reference: string) => {
  const { auditCsv, findProject, listAudit, listDeletedProjects } = await server();
  const project =
    (await findProject(reference)) ??
    (await listDeletedProjects()).find(({ id, slug }) => id === reference || slug === reference);
  if (!project) {
    const hint = 'List them with: waypost admin project list, or: waypost admin project deleted';
    throw new WaypostError('not_found', `There is no project "${reference}".`, hint);
  }
  if (context.json)
    return context.result((await listAudit(project.id, {}, 2 ** 31 - 2)).entries, '');
  const csv = auditCsv(project.id, {}).getReader();
  for (let part = await csv.read(); !part.done; part = await csv.read())
    process.stdout.write(part.value);
});

const listDeleted = onInstallation(async (context) => {
  const all = await (await server()).listDeletedProjects();
  const rows = all.map(({ slug, deletedAt, id }) => [slug, deletedAt.slice(0, 10), id]);
  context.result(
    all,
    all.length > 0 ? table(rows, ['SLUG', 'DELETED', 'ID']) : 'No project has been deleted.',
  );
});

export function registerLeaving({ project, user }: Record<'project' | 'user', Command>): void {
  subcommand(project, 'delete <slug>', 'delete a project and purge its content')
    .option('-y, --yes', 'do not ask')
    .action(deleteProject);
  subcommand(project, 'deleted', 'list the projects that were deleted').action(listDeleted);
  subcommand(
    project,
    'audit <slug>',
    "print a project's audit log as CSV, also once it is deleted",
  ).action(printAudit);
  subcommand(user, 'delete <email>', 'delete an account, and take its name out of the history')
    .option('-y, --yes', 'do not ask')
    .action(deleteUser);
}
