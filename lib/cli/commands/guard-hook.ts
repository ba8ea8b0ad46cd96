// `waypost hook guard`, apart from its command so that it can start without the argument parser.
import { writeSync } from 'node:fs';
import { runGuard } from '@/lib/local/agents/guard';
import { logFault } from '@/lib/local/agents/hooks/fault-log';
import { readPayloadAtOnce } from '../terminal/hook-input';

/** A line that names its workspace is a stage's own. */
export async function guardHook(agent: string, stageRoot?: string, dir = stageRoot): Promise<void> {
  let refusalFor: ((error: unknown) => string) | undefined;
  const onFault = (error: unknown, isLoss?: boolean): undefined =>
    void logFault(process.env, { folder: process.cwd(), source: `${agent} guard`, isLoss }, error);
  const leave = (reply = ''): never => {
    writeSync(1, reply);
    process.exit(0);
  };
  const giveUp = (error: unknown): never => {
    // A refusal tells the person itself.
    onFault(error, !refusalFor);
    return leave(refusalFor?.(error));
  };
  const onHold = (refusal: typeof refusalFor): void => {
    refusalFor = refusal;
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
      process.on(signal, () => leave(refusal?.(new Error('The hook was stopped.'))));
  };
  process.on('uncaughtException', giveUp);
  try {
    const options = { dir, isOfStage: !!stageRoot, onHold, onFault };
    const reply = await runGuard(agent, await readPayloadAtOnce(), options);
    if (reply) process.stdout.write(reply);
  } catch (error) {
    giveUp(error);
  }
}
