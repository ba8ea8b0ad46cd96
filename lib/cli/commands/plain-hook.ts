// `waypost hook`, apart from its command so that it can start without the argument parser.
import { runHook, type HookOptions } from '@/lib/local/agents/hooks';
import { logFault } from '@/lib/local/agents/hooks/fault-log';
import { fieldsOf } from '@/lib/local/agents/hooks/fields';
import { waypostHome } from '@/lib/local/store/workspace/home';
import type { GlobalOptions } from '../terminal/context';
import { readPayload } from '../terminal/hook-input';

/** Less than the time that `connect` gives a hook, so that the client never has to end it. */
const DEADLINE_MS = 50_000;

async function answerFromWeb(agent: string, payload: unknown, where: HookOptions): Promise<string> {
  const { sendsPrompts } = await import('@/lib/local/store/workspace/web-prompts');
  if (!sendsPrompts(waypostHome(process.env))) return '';
  return (await import('@/lib/local/agents/hooks/prompts')).offerPrompt(agent, payload, where);
}

export async function hook(agent: string, options: GlobalOptions = {}): Promise<void> {
  const giveUp = (error: unknown): never => {
    logFault(process.env, { folder: process.cwd(), source: agent, isLoss: true }, error);
    process.exit(0);
  };
  process.on('uncaughtException', giveUp);
  const late = new Error(`The hook did not finish in ${DEADLINE_MS / 1000} seconds.`);
  const deadline = setTimeout(giveUp, DEADLINE_MS, late).unref();

  let payload: unknown;
  const where = { dir: options.workspace, by: options.by };
  let reply = await runHook(agent, async () => (payload = await readPayload()), where);
  if (!reply && fieldsOf(payload).hook_event_name === 'PermissionRequest') {
    clearTimeout(deadline);
    reply = await answerFromWeb(agent, payload, where).catch(giveUp);
  }
  if (reply) process.stdout.write(reply);
}
