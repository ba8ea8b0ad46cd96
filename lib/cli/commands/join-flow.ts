// What `waypost join` does. It loads schemas, which the help must not.
import { CLIENTS, type ClientName } from '@/lib/domain/clients';
import { isWaypostError, messageWithHint, WaypostError } from '@/lib/domain/errors';
import { listed, oneLine, plural } from '@/lib/domain/text';
import {
  applyChanges,
  connectedClients,
  planConnect,
  type Change,
} from '@/lib/local/agents/connect';
import { planServerOffer } from '@/lib/local/agents/connect/server-offer';
import { diagnose } from '@/lib/local/agents/doctor';
import { installedClients } from '@/lib/local/agents/doctor/wiring';
import { SETTINGS_FILE } from '@/lib/local/store/settings';
import { addressOf, offeredServer, type Destination } from '@/lib/local/store/settings/server';
import { isLoopback, readStoredLink, sharingByEnvironment } from '@/lib/local/store/workspace/link';
import { askForCode, collectLogin, knownProject } from '@/lib/local/sync/join';
import { linkWorkspace, type FoundProject } from '@/lib/local/sync/login';
import { reportAgents } from '@/lib/local/sync/report-agents';
import { syncNow } from '@/lib/local/sync/sync';
import { openInBrowser } from '@/lib/local/system/browser';
import { applyAcceptedLessons } from '@/lib/local/work/lessons/apply';
import { agreeOnDestination, cancelled, isSame } from '../joining/destination';
import { describeSharing } from '../joining/sharing';
import { colours, Context } from '../terminal';
import { describeChecks } from './doctor';

export interface Options {
  yes?: boolean;
  shareFiles?: boolean;
  connect: boolean;
  save: boolean;
  browser: boolean;
}

const done = (context: Context, text: string): void =>
  context.info(`${colours(process.stderr).green('✔')} ${text}`);

/** Enter means yes. With nobody to ask it is no, and after Ctrl-C undefined. */
async function offer(
  context: Context,
  question: string,
  { yes }: Options,
): Promise<boolean | undefined> {
  if (yes || !context.canPrompt) return yes ?? false;
  const answer = await context.ask(`${question} [Y/n]`);
  return answer === undefined ? undefined : /^(y(es)?)?$/i.test(answer.trim());
}

/** An Enter pressed during a wait, as `gh auth login` asks for, would be a yes to the next offer. */
function ignoringKeys<T>({ canPrompt }: Context, { yes }: Options, wait: Promise<T>): Promise<T> {
  const keys = canPrompt && !yes ? process.stdin.resume() : undefined;
  return wait.finally(() => keys?.pause());
}

async function logInByCode(
  context: Context,
  to: Destination,
  options: Options,
): Promise<FoundProject> {
  const { workspace } = context;
  const { bold, dim } = colours(process.stderr);
  const code = await askForCode(workspace, to);
  context.info(`\nYour code is ${bold(code.userCode)}. Confirm it in a browser, on any device:`);
  context.info(`  ${code.pageUrl}`);
  const minutes = plural(Math.ceil(code.expiresIn / 60), 'minute');
  context.info(
    dim(`Waiting for up to ${minutes}. With no account yet, ask an admin to invite you.`),
  );
  if (options.browser && context.canPrompt) void openInBrowser(code.pageUrl);
  return ignoringKeys(context, options, collectLogin(workspace.home, to, code));
}

async function link(context: Context, found: FoundProject, options: Options): Promise<void> {
  const { workspace } = context;
  const stored = readStoredLink(workspace.homeDataDir);
  const forced = sharingByEnvironment(workspace.env);
  if (forced && options.shareFiles === false) {
    const message = 'WAYPOST_SHARE_FILES is set, and would share file contents all the same.';
    throw new WaypostError('usage', message, 'Unset it, and join again.');
  }
  const chosen =
    forced ?? options.shareFiles ?? (isSame(stored, found.login) ? stored?.shareFiles : undefined);
  const isAsked = chosen === undefined && found.info.sharing.files;
  const question = 'Share file contents, so that reviewers see diffs?';
  const withoutAsking = options.yes || !context.canPrompt ? (options.yes ?? false) : undefined;
  context.info(`\n${describeSharing(found.info, chosen ?? withoutAsking)}`);
  const shareFiles = isAsked ? await offer(context, question, options) : (chosen ?? false);
  if (shareFiles === undefined) throw cancelled();
  linkWorkspace(workspace, found, shareFiles);
  done(context, `Linked to ${addressOf(found.login)}`);
  if (found.info.sharing.files && !shareFiles)
    context.info('  Reviewers see no diffs. To change that: waypost join --share-files');
  const sent = syncNow(workspace, { afterPull: applyAcceptedLessons });
  await ignoringKeys(context, options, sent).catch((error: unknown) =>
    context.warn(messageWithHint(error)),
  );
}

/** The workspace has joined by now, so a file that cannot be edited stops nothing else. */
function write(context: Context, plan: (root: string) => Change[]): string[] {
  const { root } = context.workspace;
  try {
    const changes = plan(root);
    applyChanges(root, changes);
    return changes.map(({ file }) => file);
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    context.warn(messageWithHint(error));
    return [];
  }
}

async function connectAgents(context: Context, options: Options): Promise<string[]> {
  const connected = connectedClients(context.workspace.root);
  const written: string[] = [];
  for (const name of installedClients(context.workspace).filter(
    (each) => !connected.includes(each),
  )) {
    const { label } = CLIENTS[name];
    const agreed = await offer(
      context,
      `Connect ${label}, so that its conversations become runs?`,
      options,
    );
    if (agreed === undefined) break;
    const files = agreed ? write(context, (root) => planConnect(root, [name])) : [];
    if (files.length > 0) done(context, `Connected ${label}`);
    written.push(...files);
  }
  return written;
}

async function offerToTeam(
  context: Context,
  server: Destination,
  options: Options,
): Promise<string[]> {
  const question = `Name this project in ${SETTINGS_FILE}, so that teammates need only "waypost join"?`;
  if (!(await offer(context, question, options))) return [];
  const files = write(context, (root) => [planServerOffer(root, server)]);
  if (files.length > 0) done(context, `Named it in ${SETTINGS_FILE}`);
  if (files.length > 0 && isLoopback(new URL(server.url).host))
    context.info(
      `  Only this machine reaches ${server.url}. Change it there once the server has a public address.`,
    );
  return files;
}

function nextSteps(address: string, agents: ClientName[], written: string[]): string {
  const names = agents.map((name) => CLIENTS[name].label).join(' or ');
  return [
    ...(written.length > 0 ? [`For your team, commit ${listed(written)}.`] : []),
    agents.length > 0
      ? `Next: ask ${names} for a change in this folder, and read it at ${address}`
      : `Next: waypost connect <claude, codex, gemini or cursor>. Its conversations show up at ${address}`,
  ].join('\n');
}

export async function join(
  given: Context,
  typed: string | undefined,
  options: Options,
): Promise<void> {
  // Here `--project` names the project to join, which no folder belongs to yet.
  const context = new Context({ ...given.options, project: undefined });
  const { workspace } = context;
  const offered = await offeredServer(workspace);
  const wish = { typed, project: given.options.project, offered, yes: options.yes };
  const to = await agreeOnDestination(context, wish);
  const known = await knownProject(workspace.home, to, ({ message }) =>
    context.warn(`This machine's token no longer works. ${message}`),
  );
  const found = known ?? (await logInByCode(context, to, options));
  const { url, project, person } = found.login;
  const who = `${oneLine(person ?? 'no one in particular', 100)} in ${oneLine(found.info.project.name, 100)}`;
  done(context, known ? `This machine has a token already, as ${who}` : `Confirmed, as ${who}`);

  await link(context, found, options);
  const written = new Set([
    ...(options.connect ? await connectAgents(context, options) : []),
    ...(options.save && typed && !offered
      ? await offerToTeam(context, { url, project }, options)
      : []),
  ]);
  const agents = connectedClients(workspace.root);
  await reportAgents(workspace, agents);

  const checks = await diagnose(workspace);
  const { shareFiles, sharePrompts, shareCommands } = workspace.link ?? {};
  const ok = checks.every(({ status }) => status !== 'problem');
  const sharing = { shareFiles, sharePrompts, shareCommands };
  context.result(
    { url, project, person: person ?? null, ...sharing, agents, written: [...written], ok, checks },
    `\n${describeChecks(checks)}\n\n${nextSteps(addressOf({ url, project }), agents, [...written])}`,
  );
  context.finish();
}
