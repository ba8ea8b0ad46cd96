import { Option, type Command } from 'commander';
import { WaypostError } from '@/lib/domain/errors';
import { formatAgo } from '@/lib/domain/format';
import type { Role } from '@/lib/domain/model';
import { choiceOf, describeChoice } from '@/lib/domain/word-choice';
import { decodeText } from '@/lib/local/system/text';
import type * as Operator from '@/lib/server/features/accounts/operator';
import { onInstallation, server, subcommand } from '../admin/installation';
import { registerIntegrity } from '../admin/integrity';
import { registerLeaving } from '../admin/leaving';
import { registerPurge } from '../admin/purge';
import { registerStorage } from '../admin/storage';
import { registerTransfer } from '../admin/transfer';
import { readStdin, table, type Context } from '../terminal';

function onServer<Args extends unknown[]>(
  handler: (operator: typeof Operator, context: Context, ...args: Args) => Promise<void>,
): ReturnType<typeof onInstallation> {
  return onInstallation(async (context, ...args: Args) =>
    handler((await server()).operator, context, ...args),
  );
}

/** For the commands that a new server starts with. To the rest, an empty folder is a mistake. */
async function setUpInstallation(command: Command): Promise<void> {
  const { openInstallation } = await server();
  await openInstallation(command.opts<{ data?: string }>().data);
}

interface ProjectOptions {
  name?: string;
  sharePrompts?: boolean;
  shareCommands?: boolean;
}

function registerProject(project: Command): void {
  subcommand(project, 'create <slug>', 'create a project')
    .option('--name <name>', 'the name that people see (default: the slug)')
    .option('--share-prompts', "keep conversations' prompts and answers, for every member to read")
    .option('--share-commands', "keep agents' command lines, and the output of tests and failures")
    .hook('preAction', setUpInstallation)
    .action(
      onServer(async (operator, context, slug: string, options: ProjectOptions) => {
        const { sharePrompts = false, shareCommands = false } = options;
        const sharing = { sharePrompts, shareCommands };
        const { id, name } = await operator.createProject(slug, options.name, sharing);
        const kept = `Of conversations it keeps ${describeChoice(choiceOf(sharing))}.`;
        const more = 'An admin can change that under Settings, General.';
        const next = `waypost admin user create <email> --project ${slug} --role admin`;
        context.result(
          { id, slug, name, ...sharing },
          `Created ${slug}.\n${kept} ${more}\nNext: ${next}`,
        );
      }),
    );

  subcommand(project, 'list', 'list the projects').action(
    onServer(async (operator, context) => {
      const all = (await operator.listProjects()).map(({ id, slug, name }) => ({ id, slug, name }));
      const rows = all.map(({ slug, name }) => [slug, name]);
      context.result(all, all.length > 0 ? table(rows, ['SLUG', 'NAME']) : 'No projects yet.');
    }),
  );
}

interface UserOptions {
  name?: string;
  role?: Role;
  owner?: boolean;
  passwordStdin?: boolean;
}

function requireProjectFlag({ options }: Context, why: string): string {
  if (options.project) return options.project;
  throw new WaypostError('usage', why, 'Add --project <slug>.');
}

function registerUser(user: Command): void {
  subcommand(user, 'create <email>', 'create an account, or update one, and add it to --project')
    .addOption(
      new Option('--role <role>', 'the role in --project (default: member)').choices([
        'viewer',
        'member',
        'admin',
      ]),
    )
    .option('--name <name>', 'the name that people see')
    .option('--owner', 'make them an owner of the server')
    .option('--password-stdin', 'read a password from stdin')
    .hook('preAction', setUpInstallation)
    .action(
      onServer(async (operator, context, email: string, options: UserOptions) => {
        if (options.role) requireProjectFlag(context, 'A role is a role in one project.');
        const password = options.passwordStdin
          ? decodeText(await readStdin()).replace(/\r?\n$/, '')
          : undefined;
        const { project } = context.options;
        const account = await operator.ensureUser(email, { ...options, project, password });
        const did = `${account.created ? 'Created' : 'Updated'} ${account.email}`;
        const where = project ? `, ${account.role} of ${project}` : '';
        context.result(
          account,
          `${did}${where}.\nNext: waypost admin sign-in-link ${account.email}`,
        );
      }),
    );

  subcommand(user, 'list', 'list the accounts and their roles').action(
    onServer(async (operator, context) => {
      const all = await operator.listUsers();
      const rows = all.map(({ email, name, isOwner, projects }) => [
        email,
        isOwner ? `${name} (owner)` : name,
        projects.map(({ slug, role }) => `${slug}:${role}`).join(' '),
      ]);
      const headings = ['EMAIL', 'NAME', 'PROJECTS'];
      context.result(all, all.length > 0 ? table(rows, headings) : 'No accounts yet.');
    }),
  );

  subcommand(
    user,
    'remove <email>',
    'take someone out of --project, and revoke their tokens',
  ).action(
    onServer(async (operator, context, email: string) => {
      const project = requireProjectFlag(context, 'Name the project to remove them from.');
      await operator.removeUser(email, project);
      context.result({ email, project }, `Removed ${email} from ${project}.`);
    }),
  );

  subcommand(user, 'reset-password <email>', 'print a link that sets a new password, once').action(
    onServer(async (operator, context, email: string) => {
      const url = await operator.resetLink(email);
      context.result({ url }, url);
    }),
  );
}

function registerToken(token: Command): void {
  subcommand(token, 'create <project>', "print a new agent's token")
    .option('--user <email>', 'the member whose runs these are')
    .option('--name <name>', 'where it is used, such as a laptop or CI')
    .action(
      onServer(
        async (operator, context, slug: string, options: { user?: string; name?: string }) => {
          const { url, ...created } = await operator.createToken(slug, options);
          context.result(created, created.token);
          if (context.json) return;
          context.info(`It is shown only now. Next: waypost login ${url} && waypost link ${slug}`);
        },
      ),
    );

  subcommand(token, 'list <project>', "list a project's tokens").action(
    onServer(async (operator, context, slug: string) => {
      const all = await operator.listTokens(slug);
      const rows = all.map(({ id, name, prefix, user, lastUsedAt, revokedAt }) => [
        id.slice(0, 8),
        name,
        `${prefix}…`,
        user?.email,
        lastUsedAt ? formatAgo(lastUsedAt) : 'never',
        revokedAt ? 'revoked' : 'active',
      ]);
      const headings = ['ID', 'NAME', 'TOKEN', 'ACCOUNT', 'LAST USED', 'STATUS'];
      context.result(all, all.length > 0 ? table(rows, headings) : 'No tokens yet.');
    }),
  );

  subcommand(token, 'revoke <project> <id>', 'revoke a token, by its id or by itself').action(
    onServer(async (operator, context, slug: string, reference: string) => {
      const { id, name } = await operator.revokeToken(slug, reference);
      context.result({ id, name }, `Revoked ${name}.`);
    }),
  );
}

export function register(program: Command): void {
  const admin = program
    .command('admin')
    .description("manage a server's accounts and data, on the server's machine")
    .examples(
      'waypost admin project create shop --share-prompts',
      'waypost admin user create dev@example.com --project shop --role admin',
      'waypost admin sign-in-link dev@example.com',
      'waypost admin token create shop --user dev@example.com',
    );
  const project = admin.command('project').description('create, list and delete projects');
  const user = admin.command('user').description('create and delete accounts, and give them roles');
  registerProject(project);
  registerUser(user);
  registerLeaving({ project, user });
  registerToken(admin.command('token').description("create and revoke agents' tokens"));
  subcommand(admin, 'sign-in-link <email>', 'print a link that signs a browser in, once').action(
    onServer(async (operator, context, email: string) => {
      const url = await operator.linkFor(email);
      context.result({ url }, url);
    }),
  );
  registerTransfer(admin);
  registerIntegrity(admin);
  registerStorage(admin);
  registerPurge(admin);
}
