// Where `join` goes, and the person's yes to it. Nothing here touches the network.
import { WaypostError } from '@/lib/domain/errors';
import { oneLine } from '@/lib/domain/text';
import { SETTINGS_FILE } from '@/lib/local/store/settings';
import { addressOf, type Destination } from '@/lib/local/store/settings/server';
import { isLoopback } from '@/lib/local/store/workspace/link';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import { parseDestination, withProject } from '@/lib/local/sync/join';
import { colours, type Context } from '../terminal';

export const cancelled = (): WaypostError =>
  new WaypostError('failed', 'Cancelled. Nothing was linked, and no work was sent.');

export const isSame = (a: Destination | undefined, b: Destination): boolean =>
  a?.url === b.url && a.project === b.project;

function demandJoinable({ env, home, isSpooling }: Workspace, to: Destination): void {
  if (isSpooling) {
    const hint = 'Run this outside a sandbox, or set WAYPOST_HOME to a folder that you can write.';
    throw new WaypostError('failed', `A token cannot be kept: ${home} cannot be written.`, hint);
  }
  const overruling = [
    env.WAYPOST_URL && parseDestination(env.WAYPOST_URL).url !== to.url && 'WAYPOST_URL',
    env.WAYPOST_PROJECT && env.WAYPOST_PROJECT !== to.project && 'WAYPOST_PROJECT',
  ].find(Boolean);
  if (!overruling) return;
  const message = `${overruling} is set, and would send this workspace's work elsewhere.`;
  throw new WaypostError('conflict', message, 'Unset it, then run waypost join again.');
}

interface Wish {
  typed?: string;
  project?: string;
  offered?: Destination;
  yes?: boolean;
}

function destinationOf({ link }: Workspace, { typed, project, offered }: Wish): Destination {
  const to = typed ? parseDestination(typed) : (offered ?? link);
  if (!to) {
    throw new WaypostError(
      'usage',
      `${SETTINGS_FILE} names no server here.`,
      "Give the project's address, as its dashboard shows it: waypost join https://waypost.example.com/shop",
    );
  }
  const known = [link, offered].find((each) => each?.url === to.url);
  return withProject(to, project ?? to.project ?? known?.project);
}

/** A typed address is the person's own word. One from the settings is only someone's offer. */
export async function agreeOnDestination(context: Context, wish: Wish): Promise<Destination> {
  const { workspace } = context;
  const { link, root } = workspace;
  const { typed, yes } = wish;
  const to = destinationOf(workspace, wish);
  demandJoinable(workspace, to);
  if (isSame(link, to)) return to;

  const address = addressOf(to);
  const shown = colours(process.stderr).bold(address);
  context.info(
    typed ? `Joining ${shown} from ${oneLine(root)}` : `${SETTINGS_FILE} offers ${shown}`,
  );
  if (to.url.startsWith('http:') && !isLoopback(new URL(to.url).host))
    context.warn('This address is not HTTPS, so others on the network can read what is sent.');
  if (link) {
    context.warn(`This workspace is linked to ${addressOf(link)}. Its history would go along.`);
    // A set-up script's `join -y` must not follow a commit that changed the address.
    if (!typed && (yes || !context.canPrompt)) {
      const message = 'The settings name another project than the one that was joined.';
      throw new WaypostError(
        'conflict',
        message,
        `To move there, name it: waypost join ${address}`,
      );
    }
  } else if (typed) {
    return to;
  }
  const question = link ? `Move to ${address}?` : `Join it, and send this workspace's work there?`;
  if (await context.confirm(question, { yes, flag: '--yes' })) return to;
  throw cancelled();
}
