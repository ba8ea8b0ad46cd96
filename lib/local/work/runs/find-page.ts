// The page of the dashboard that a reference names.
import { WaypostError } from '@/lib/domain/errors';
import { lessonPage } from '@/lib/domain/inbox';
import type { Checkpoint, Run } from '@/lib/domain/model';
import { meansLatest, onlyMatch } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { pageUrl } from '../../store/workspace/link';
import { matchReference } from '../../store/workspace/references';
import type { Workspace } from '../../store/workspace/workspace';
import { clientOf } from '../../sync/refresh';
import { requireOlder } from '../older';
import { catchUp, findRun, NEEDED_MS } from './find-run';

export const NAMED_PAGES = ['inbox', 'runs', 'tasks', 'handoffs', 'insights', 'settings'];

interface Match {
  id: string;
  about: string;
  page: string;
}

const ofRun = ({ id, title }: Run): Match => ({ id, about: `run ${title}`, page: `runs/${id}` });

function ofCheckpoint(
  { id, stream, message, snapshot, previousId }: Checkpoint,
  named = id,
): Match {
  const page = snapshot && previousId ? `/changes?to=${id}` : `?show=${id}#${id}`;
  return { id: named, about: `checkpoint ${message}`, page: `runs/${stream}${page}` };
}

/** `checkpoint list` prints snapshots' ids. Of the checkpoints that share one, the first made it. */
function bySnapshot({ journal }: Workspace, prefix: string): Match[] {
  const found = new Map<string, Match>();
  for (const checkpoint of journal.list('checkpoint')) {
    const id = checkpoint.snapshot?.id;
    if (id?.startsWith(prefix) && !found.has(id)) found.set(id, ofCheckpoint(checkpoint, id));
  }
  return [...found.values()];
}

function matches(workspace: Workspace, reference: string): Match[] {
  const idPrefix = reference.toLowerCase();
  const found = [
    ...matchReference(workspace, 'run', reference).map(ofRun),
    ...matchReference(workspace, 'task', reference).map(({ id, title }) => {
      return { id, about: `task ${title}`, page: `tasks/${id}` };
    }),
    ...matchReference(workspace, 'handoff', reference).map(({ id, title }) => {
      return { id, about: `handoff ${title}`, page: `handoffs/${id}` };
    }),
    ...matchReference(workspace, 'lesson', reference).map(({ id, headline }) => {
      return { id, about: `lesson ${headline}`, page: lessonPage(id) };
    }),
  ];
  // A name, such as the task `12`, wins over the ids that happen to start with it.
  const named = found.filter(({ id }) => !id.startsWith(idPrefix));
  if (named.length > 0) return named;
  const saved = workspace.journal.list('checkpoint', { idPrefix, limit: 10 });
  found.push(...saved.map((one) => ofCheckpoint(one)));
  const isSettled = found.length > 0 && idPrefix.length >= 8;
  return isSettled ? found : [...found, ...bySnapshot(workspace, idPrefix)];
}

async function pageOf(workspace: Workspace, reference: string): Promise<string> {
  if (meansLatest(reference)) return ofRun(await findRun(workspace, reference, 'read')).page;
  if (NAMED_PAGES.includes(reference)) return reference;
  let found = matches(workspace, reference);
  // The page is there only once the server has heard of what it shows.
  if (found.length > 0) await catchUp(workspace);
  else {
    const away = await catchUp(workspace, NEEDED_MS);
    const kinds = ['run', 'task', 'handoff', 'checkpoint'] as const;
    await requireOlder(workspace, reference, kinds, () => matches(workspace, reference), away);
    found = matches(workspace, reference);
  }
  if (found.length === 0) {
    throw new WaypostError(
      'not_found',
      `No run, checkpoint, task or handoff matches "${oneLine(reference, 100)}".`,
      `Give an id from \`waypost runs list\` or another list, or one of: last, ${NAMED_PAGES.join(', ')}.`,
    );
  }
  const describe = ({ about }: Match): string => oneLine(about, 70);
  return onlyMatch(found, { reference, noun: 'id', listCommand: 'waypost runs list', describe })
    .page;
}

/** With no reference, the project's own. */
export async function findPage(workspace: Workspace, reference?: string): Promise<string> {
  const { link } = clientOf(workspace);
  return pageUrl(link, reference ? await pageOf(workspace, reference) : '');
}
