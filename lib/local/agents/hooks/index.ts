// The way in. An agent waits for a hook around every tool call, so this file loads next to nothing.
import { clientNamed } from '@/lib/domain/clients';
import { isDiskFull, messageWithHint } from '@/lib/domain/errors';
import { isRinging } from '../../store/workspace/bell';
import { waypostHome } from '../../store/workspace/home';
import type { WorkspaceOptions } from '../../store/workspace/workspace';
import { logFault, type Fault } from './fault-log';
import { joinReplies, readEvents, writeReply, type HookEvent, type HookReply } from './payload';
import { Tray } from './tray';

export type HookOptions = Pick<WorkspaceOptions, 'dir' | 'by'>;

/** A note that no later hook takes stays on the disk for weeks. */
async function redacted(...texts: (string | undefined)[]): Promise<(string | undefined)[]> {
  if (!texts.some(Boolean)) return texts;
  const { redact, secretValuesIn } = await import('@/lib/domain/redact');
  return texts.map((text) => text && redact(text, secretValuesIn(process.env)));
}

const hasNews = (runId?: string): boolean => !!runId && isRinging(waypostHome(process.env), runId);

const personIsThere = ({ moment, subagent }: HookEvent): boolean =>
  !subagent && (moment === 'start' || moment === 'prompt');

/** The runner records a stage's work. */
function mattersInStage({ moment }: HookEvent, runId: string): boolean {
  if (moment === 'tool_start' || moment === 'tool_end') return hasNews(runId);
  return moment === 'start' || moment === 'compact';
}

/** Leaves a note of a call that needs no save. False if the event needs more than that. */
async function leftAsNote(event: HookEvent): Promise<boolean> {
  const { client, conversation, moment, at, cwd, subagent, use } = event;
  if (!use || use.ask || use.kind === 'shell' || use.kind === 'agent') return false;
  if (moment !== 'tool_start' && (moment !== 'tool_end' || use.kind === 'edit')) return false;
  const tray = new Tray(client, conversation);
  const { notesFrom, commands, runId } = tray.label ?? {};
  if (!notesFrom || (notesFrom !== cwd && !subagent) || hasNews(runId)) return false;
  const [detail, output] = commands ? await redacted(use.detail, use.result?.output) : [];
  const result = use.result && { ...use.result, output };
  tray.leave({ at, subagent, use: { ...use, detail, result } });
  return true;
}

/** Handles one event and returns what to print. It never throws: a fault goes to the log. */
export async function runHook(
  agent: string,
  readInput: () => Promise<unknown>,
  options: HookOptions = {},
): Promise<string> {
  const { env } = process;
  const where = { folder: '', source: agent };
  let noRoom: HookReply | undefined;
  const faults: Fault[] = [];
  const onFault = (error: unknown, isLoss?: boolean): undefined => {
    faults.push(logFault(env, { ...where, isLoss: isLoss && !isDiskFull(error) }, error));
    // The log is on that disk too, so the person is told each time.
    if (isDiskFull(error))
      noRoom = { message: `Waypost could not save this work. ${messageWithHint(error)}` };
  };
  const onStop = (error: unknown): undefined => onFault(error, true);
  try {
    where.folder = process.cwd();
    const installedFor = clientNamed(agent);
    const events = readEvents(installedFor, await readInput());
    const roots = new Set<string>();
    let reply: HookReply | undefined;
    for (const event of events) {
      Object.assign(where, { folder: event.cwd, source: `${agent} ${event.name}` });
      if (env.WAYPOST_RUN_ID && !mattersInStage(event, env.WAYPOST_RUN_ID)) continue;
      if (event.client === installedFor && (await leftAsNote(event).catch(onFault))) continue;
      const { handle } = await import('./handle');
      const own = await handle(event, { ...options, installedFor, roots, onFault }).catch(onStop);
      // One brief is enough, but each of Cursor's folders has a run that may be told or stopped.
      const isForOne = event.moment === 'start' || event.moment === 'compact';
      reply = reply && own && !isForOne ? joinReplies(reply, own) : (reply ?? own);
    }
    if (noRoom) reply = joinReplies(reply ?? {}, noRoom);
    const heard = env.WAYPOST_RUN_ID ? undefined : events.find(personIsThere);
    const message = heard && (await import('./fault-notice')).untoldFault(env, heard.cwd, faults);
    if (message) reply = joinReplies(reply ?? {}, { message });
    return events[0] && reply ? writeReply(events[0], reply) : '';
  } catch (error) {
    onStop(error);
    return '';
  }
}
