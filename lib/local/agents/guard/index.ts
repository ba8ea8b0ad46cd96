// The guard's hook. An agent waits for it before every tool call, so a call that meets no guard
// loads little, and never opens the journal or the network.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { CLIENTS, clientNamed, type ClientName } from '@/lib/domain/clients';
import { isDiskFull, messageWithHint } from '@/lib/domain/errors';
import { guardMark } from '@/lib/domain/guards/hook-line';
import { sha256 } from '../../store/journal/blobs';
import { guardsInForce } from '../../store/settings/guards';
import { glanceAt, type Glance } from '../../store/workspace/glance';
import { addSign, isSigned } from '../../store/workspace/guard-sign';
import type { Workspace } from '../../store/workspace/workspace';
import { readTextFile } from '../../system/text';
import { writeFileAtomic } from '../../system/write';
import { folderOf } from '../hooks/folder';
import {
  joinReplies,
  readEvents,
  writeReply,
  type HookEvent,
  type HookReply,
} from '../hooks/payload';
import { forGuards, readCall, type ComingCall } from './call';

export interface GuardOptions {
  /** The workspace, if the line names one. */
  dir?: string;
  /** The runner put this hook in, for one stage. */
  isOfStage?: boolean;
  /** Called once the call may be a guarded one, with what to print if this process cannot go on. */
  onHold(refusalFor: (error: unknown) => string): void;
  onFault(error: unknown): undefined;
}

/** Two hooks would ask twice, so one leaves the call to the other where that is sure to run. */
function isForAnother(
  root: string,
  { client, conversation }: HookEvent,
  installedFor: ClientName,
): boolean {
  // Cursor also runs the hooks that were installed for Claude Code.
  if (client !== installedFor)
    return !!readTextFile(join(root, CLIENTS[client].hooksFile))?.includes(guardMark(client));
  const sign = process.env.WAYPOST_GUARD_SIGN;
  return !!sign && isSigned(sign, client, conversation);
}

/** Each conversation's person hears of a fault once. */
async function untold(
  workspace: Workspace,
  event: HookEvent,
  problems: string[],
): Promise<string | undefined> {
  const message = `Waypost: ${problems.join(' ')} The last good guards hold until this is mended.`;
  const file = join(workspace.dataDir, 'guards', 'told');
  const mark = sha256(event.conversation + message);
  const told = readTextFile(file)?.split('\n') ?? [];
  if (told.includes(mark)) return undefined;
  writeFileAtomic(file, [...told.slice(-20), mark].join('\n'));
  return message;
}

function cannotAsk(error: unknown): HookReply {
  const cause = messageWithHint(error);
  return {
    refusal: `Waypost: this call could not be cleared with the workspace's guards. ${cause} It did not run. Do not work around this: tell the user.`,
    message: `Waypost refused a call that its guards could not clear. ${cause}`,
    isOfCall: true,
  };
}

async function open(
  { client }: HookEvent,
  dir: string | undefined,
  cwd: string,
): Promise<Workspace> {
  const { openWorkspace } = await import('../../store/workspace/workspace');
  const { startSender } = await import('../../sync/start-sender');
  const by = process.env.WAYPOST_AGENT || client;
  return openWorkspace({ dir, cwd, by, startSender, despiteBadSettings: true });
}

async function check(
  call: ComingCall,
  event: HookEvent,
  installedFor: ClientName,
  { dir, isOfStage, onHold, onFault }: GuardOptions,
): Promise<HookReply> {
  let cwd = resolve(folderOf(event));
  // The agent may have removed the folder that it stands in.
  while (!existsSync(cwd)) cwd = dirname(cwd);
  // A workspace that a full disk keeps from opening has its guards all the same.
  const withNoRoom = (error: unknown): Glance => {
    const glance = isDiskFull(error) && glanceAt({ dir, cwd }, { despiteFirstUse: true });
    if (!glance) throw error;
    return glance;
  };
  const place = glanceAt({ dir, cwd }) ?? (await open(event, dir, cwd).catch(withNoRoom));
  if (!isOfStage && isForAnother(place.root, event, installedFor)) return {};
  const { guards, problems, folders } = await guardsInForce(place);
  if (guards.length > 0) onHold((error) => writeReply(event, cannotAsk(error)));
  const { guardsMet } = guards.length > 0 ? await import('@/lib/domain/guards/match') : {};
  const met = guardsMet?.(guards, forGuards(call, folders), place.home) ?? [];
  if (met.length + problems.length === 0) return {};
  const workspace = await open(event, dir, cwd);
  let reply: HookReply = {};
  if (met.length > 0) {
    const { hold } = await import('./hold');
    reply = await hold(workspace, { call, event, guards: met, isOfStage, installedFor, onFault });
  }
  const warning = problems[0] && (await untold(workspace, event, problems).catch(onFault));
  return joinReplies({ message: warning }, reply);
}

/** Returns what to print. If it throws after `onHold`, the call has to be refused. */
export async function runGuard(
  agent: string,
  payload: unknown,
  options: GuardOptions,
): Promise<string> {
  const installedFor = clientNamed(agent);
  const sign = options.isOfStage && process.env.WAYPOST_GUARD_SIGN;
  try {
    if (sign) addSign(sign, installedFor, readEvents(installedFor, payload)[0]?.conversation ?? '');
  } catch (error) {
    // The call is checked all the same.
    options.onFault(error);
  }
  const call = readCall(installedFor, payload);
  if (!call) return '';
  let reply: HookReply = {};
  for (const event of call.events) {
    reply = joinReplies(reply, await check(call, event, installedFor, options));
    if (reply.refusal) break;
  }
  return writeReply(call.events[0], reply);
}
