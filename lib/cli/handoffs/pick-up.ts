import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shortId } from '@/lib/domain/references';
import { checkpointOfHandoff, type Saved } from '@/lib/local/work/carry/find';
import { pickUpHandoff } from '@/lib/local/work/handoffs/pick-up';
import { findWithRelated } from '@/lib/local/work/older';
import { pullLatest } from '../sessions/latest';
import { offerFiles } from '../snapshots/carry-flow';
import { refusalError, type Context } from '../terminal';
import { describePickedUp } from './print';

export async function pickUp(
  context: Context,
  reference: string,
  { yes, files }: { yes?: boolean; files: boolean },
): Promise<number> {
  const { workspace } = context;
  await context.settings();
  // Always, since `last` may be newer by now, and files arrive after their handoff.
  const away = await pullLatest(context);
  const handoff = await findWithRelated(workspace, 'handoff', reference, away);
  const { id } = handoff;
  const outcome = await pickUpHandoff(workspace, handoff);
  if (!outcome.ok) throw refusalError(outcome);
  const { confirmed } = outcome;
  if (!confirmed) context.warn('This is not confirmed: the server could not be reached.');
  const describe = (): string => {
    // Its own prompt sends the agent to its file.
    const lacksFile = handoff.path && !existsSync(join(workspace.root, handoff.path));
    return describePickedUp(lacksFile ? { ...handoff, resumePrompt: undefined } : handoff);
  };
  if (!files) {
    context.result({ id, confirmed, files: null }, describe());
    return 0;
  }
  const later = `waypost handoff pick-up ${shortId(id)} -y`;
  const find = (): Saved => checkpointOfHandoff(workspace, handoff);
  const { state, text, brought, exitCode } = await offerFiles(context, find, { yes, later });
  if (context.json) context.info(text);
  context.result({ id, confirmed, files: { state, ...brought } }, `${text}\n${describe()}`);
  return exitCode;
}
