import type { Command } from 'commander';
import { messageOf, WaypostError } from '@/lib/domain/errors';
import { oneLine, plural } from '@/lib/domain/text';
import { choiceOf, describeChoice } from '@/lib/domain/word-choice';
import { pageUrl, serverUrl, sharingByEnvironment } from '@/lib/local/store/workspace/link';
import { waypostHome } from '@/lib/local/store/workspace/locate';
import { findProject, linkWorkspace, logIn, logOut, unlinkWorkspace } from '@/lib/local/sync/login';
import { syncNow } from '@/lib/local/sync/sync';
import { decodeText } from '@/lib/local/system/text';
import { applyAcceptedLessons } from '@/lib/local/work/lessons/apply';
import { localWords } from '@/lib/local/work/sessions/turn-words';
import { action, readStdin, type Context } from '../terminal';

async function askToken(context: Context, url: string): Promise<string> {
  if (!context.canPrompt) {
    const piped = process.stdin.isTTY ? '' : decodeText(await readStdin()).trim();
    if (piped) return piped;
    const hint = 'Pipe it to stdin, or give it with --token.';
    throw new WaypostError('usage', 'There is no terminal to ask for the token in.', hint);
  }
  context.info(`Make a token under Settings, Tokens on ${url}`);
  const { password } = await import('@clack/prompts');
  const typed = await password({ message: 'Paste the token', output: process.stderr });
  if (typeof typed !== 'string')
    throw new WaypostError('failed', 'Cancelled. Nothing was changed.');
  return typed.trim();
}

async function askToShare(context: Context): Promise<boolean> {
  const question =
    'Share file contents, so that reviewers see diffs? Files that hold secrets are never sent.';
  if (context.canPrompt) return context.confirm(question, { flag: '--share-files' });
  return context.workspace.link?.shareFiles ?? false;
}

const login = action(async (context, address: string, options: { token?: string }) => {
  const token = options.token ?? (await askToken(context, serverUrl(address)));
  const { url, project } = await logIn(waypostHome(process.env), address, token);
  const name = oneLine(project);
  context.result(
    { url, project },
    `Logged in to ${url} for ${name}.\nNext, in the project's folder: waypost link ${name}`,
  );
});

const link = action(
  async (context, project: string, options: { server?: string; shareFiles?: boolean }) => {
    const { workspace } = context;
    const found = await findProject(workspace.home, project, options.server);
    const { files: allowed } = found.info.sharing;
    const wanted = options.shareFiles ?? (allowed && (await askToShare(context)));
    if (wanted && !allowed)
      context.warn(
        'This project takes no file contents. An admin can change that in its settings.',
      );
    linkWorkspace(workspace, found, wanted);

    const synced = await syncNow(workspace, { afterPull: applyAcceptedLessons }).catch(
      (error: unknown) => context.warn(messageOf(error)),
    );
    const shareFiles = (sharingByEnvironment(workspace.env) ?? wanted) && allowed;
    const { prompts: sharePrompts, commands: shareCommands = false } = found.info.sharing;
    const sharing = { shareFiles, sharePrompts, shareCommands };
    context.result({ url: found.login.url, project, ...sharing }, () =>
      [
        `Linked to ${pageUrl(found.login)}`,
        shareFiles
          ? 'File contents are shared, except files that hold secrets.'
          : `File contents stay here; reviewers see only which paths changed. To share them: waypost link ${project} --share-files`,
        `Of conversations, the project takes ${describeChoice(choiceOf(sharing))}.`,
        ...(localWords(workspace).hasAny()
          ? ['Words that were kept with no server stay on this machine.']
          : []),
        ...(synced ? [`Sent ${plural(synced.pushed, 'event')}, received ${synced.pulled}.`] : []),
      ].join('\n'),
    );
  },
);

export function register(program: Command): void {
  program
    .command('login')
    .description("keep an agent's token for a server")
    .argument('<url>', "the server's address")
    .option('--token <token>', 'the token (default: ask for it, or read it from stdin)')
    .examples(
      'waypost login https://waypost.example.com',
      'waypost login localhost:4310 < token.txt',
    )
    .action(login);

  program
    .command('logout')
    .description("forget a server's tokens on this machine")
    .argument('[url]', "the server's address (default: every server)")
    .action(
      action((context, address?: string) => {
        const removed = logOut(waypostHome(process.env), address);
        context.result(
          { removed },
          `Forgot ${plural(removed, 'token')}. To revoke one, use the project's settings.`,
        );
      }),
    );

  program
    .command('link')
    .description('link this workspace to a project, and send its history')
    .argument('<project>', "the project's name in the dashboard's address")
    .option('--server <url>', 'the server, if several have such a project')
    .option('--share-files', 'send file contents, so that reviewers see diffs')
    .option('--no-share-files', 'send only the paths that changed')
    .examples('waypost link shop', 'waypost link shop --share-files')
    .action(link);

  program
    .command('unlink')
    .description("stop sending this workspace's work")
    .action(
      action((context) => {
        unlinkWorkspace(context.workspace);
        context.result(
          { linked: false },
          'Unlinked. Runs that started while linked still need the server for their approvals.',
        );
      }),
    );
}
