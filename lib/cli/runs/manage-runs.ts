// What `runs show`, `delete`, `abort`, `finish`, `link`, `unlink` and `note` do.
import { messageOf, WaypostError } from '@/lib/domain/errors';
import type { Run } from '@/lib/domain/model';
import { costOf } from '@/lib/domain/prices';
import { changeLink } from '@/lib/domain/pull-requests';
import { redactDeep } from '@/lib/domain/redact';
import { shortId } from '@/lib/domain/references';
import { isOpen } from '@/lib/domain/run-state';
import { oneLine, plural } from '@/lib/domain/text';
import { isConversation } from '@/lib/domain/turns';
import { ownPaths } from '@/lib/local/snapshots/own/take-back';
import { pricesOf } from '@/lib/local/store/settings/prices';
import { pageUrl } from '@/lib/local/store/workspace/link';
import type { Workspace } from '@/lib/local/store/workspace/workspace';
import { submitDecision } from '@/lib/local/sync/decisions';
import { knownSecrets } from '@/lib/local/system/secrets';
import { deleteRun, endsWhenDeleted } from '@/lib/local/work/runs/delete-run';
import { describeConversation, type TurnDetail } from '@/lib/local/work/runs/describe-conversation';
import { describeRun, runPageUrl } from '@/lib/local/work/runs/describe-run';
import { findRun } from '@/lib/local/work/runs/find-run';
import { RunFolder } from '@/lib/local/work/runs/folder';
import { homeOf, openHome } from '@/lib/local/work/runs/home';
import { nextCommand } from '@/lib/local/work/runs/next-command';
import { addRunNote } from '@/lib/local/work/sessions/run-note';
import { wordChoice } from '@/lib/local/work/sessions/turn-words';
import { updateView } from '@/lib/local/work/sessions/view';
import { linkCommits, WHILE_WAITING_MS } from '@/lib/local/work/shipping/link-commits';
import { resolveOrPull } from '../sessions/latest';
import { textArgument } from '../sessions/text';
import { EXIT, refusalError, type Context } from '../terminal';
import { displayPath } from './run-display';
import { formatRun, type ShownRun } from './show-run';
import { formatWholeStage, formatWholeTurn } from './show-turns';

/** Rebuilds what is missing of a run's folder. Broken settings must not hide the run itself. */
async function refreshFolder(context: Context, run: Run): Promise<string | undefined> {
  const { workspace } = context;
  const isUnsaved = run.mode?.resumable === false && !run.source;
  if (run.owner !== workspace.id || isUnsaved) return undefined;
  try {
    if (run.kind === 'session') return await updateView(workspace, run, { verify: true });
    const home = homeOf(workspace, run.id);
    const folder = new RunFolder(
      (home && openHome(workspace, home)) ?? workspace,
      await context.settings(),
      run.id,
    );
    folder.rebuild();
    return folder.path;
  } catch (error) {
    context.warn(`The run's folder could not be rebuilt. ${messageOf(error)}`);
    return undefined;
  }
}

function showTurn(context: Context, { id, turns = [] }: ShownRun, number: number): void {
  const turn = turns.find((one) => one.number === number);
  if (turn) return context.result(turn, () => formatWholeTurn(turn));
  throw new WaypostError(
    'not_found',
    `Run ${shortId(id)} has no turn ${number}: it has ${plural(turns.length, 'turn')}.`,
    `See what it has: waypost runs show ${shortId(id)}`,
  );
}

function showStage(context: Context, { id, stages }: ShownRun, name: string): void {
  const stage = stages.find((one) => one.name === name);
  if (stage) return context.result(stage, () => formatWholeStage(stage));
  const names = stages.map((one) => one.name).join(', ');
  throw new WaypostError(
    'not_found',
    `Run ${shortId(id)} has no stage "${oneLine(name, 100)}".`,
    names
      ? `Its stages are: ${oneLine(names, 500)}.`
      : `See what it has: waypost runs show ${shortId(id)}`,
  );
}

async function wordsHint(
  workspace: Workspace,
  turns: TurnDetail[] = [],
): Promise<string | undefined> {
  if (turns.length === 0 || turns.some(({ prompt, answer }) => prompt ?? answer)) return undefined;
  if ((await wordChoice(workspace).catch(() => undefined))?.words) return undefined;
  const how = workspace.link
    ? `An admin can turn them on at ${pageUrl(workspace.link, 'settings')}`
    : 'To keep them on this machine, set "conversations": { "keepWords": true } in waypost.config.json';
  return `Prompts and answers are not kept. ${how}`;
}

export async function show(
  context: Context,
  reference: string,
  options: { stages: boolean; artifacts?: boolean; turn?: number; stage?: string },
): Promise<void> {
  const { workspace } = context;
  const found = await findRun(workspace, reference, 'read');
  await linkCommits(workspace, { only: found, withinMs: WHILE_WAITING_MS }).catch(
    (error: unknown) => context.warn(`Its commits could not be looked for. ${messageOf(error)}`),
  );
  const run = workspace.journal.get('run', found.id) ?? found;
  // Broken settings must not hide the run itself.
  const prices = await pricesOf(workspace).catch(() => []);
  const story = isConversation(run) && (await describeConversation(workspace, run, prices));
  const detail: ShownRun = {
    ...describeRun(workspace, run),
    ...(story && redactDeep(story, knownSecrets())),
    cost: costOf(run, prices),
  };
  if (options.turn !== undefined) return showTurn(context, detail, options.turn);
  if (options.stage !== undefined) return showStage(context, detail, options.stage);
  const hint = await wordsHint(workspace, detail.turns);
  const folder = await refreshFolder(context, run);
  const worktree = homeOf(workspace, run.id)?.worktree?.path;
  const ownChanges = context.json ? await ownPaths(workspace, run.id) : undefined;
  context.result({ ...detail, ownChanges, folder, worktree }, () =>
    formatRun(detail, {
      ...options,
      folder: folder && displayPath(folder),
      worktree,
      next: nextCommand(workspace, run),
      wordsHint: hint,
    }),
  );
}

export async function remove(
  context: Context,
  reference: string,
  { force }: { force?: boolean },
): Promise<number> {
  const { workspace } = context;
  const run = await findRun(workspace, reference, 'read');
  const id = shortId(run.id);
  const verb = endsWhenDeleted(workspace, run)
    ? `It is still ${run.status}. Abort and delete`
    : 'Delete';
  const question = `${verb} run ${id} (${oneLine(run.title, 60)}), with its logs and artifacts?`;
  if (!(await context.confirm(question, { yes: force, flag: '--force' }))) {
    context.result({ id: run.id, deleted: false }, 'Nothing was deleted.');
    return EXIT.failed;
  }
  const worktree = homeOf(workspace, run.id)?.worktree?.path;
  await deleteRun(workspace, await context.settings(), run);
  const lines = [
    `Deleted run ${id} from this machine.`,
    workspace.link && `The team's copy is deleted on the web: ${runPageUrl(workspace, run.id)}`,
    worktree && `Its work tree may hold work, so it stays: git worktree remove "${worktree}"`,
  ];
  context.result({ id: run.id, deleted: true }, lines.filter(Boolean).join('\n'));
  return EXIT.done;
}

export async function abort(
  context: Context,
  reference: string,
  { reason }: { reason?: string },
): Promise<void> {
  const { workspace } = context;
  const run = await findRun(workspace, reference, 'read');
  const { id, agent } = run;
  const outcome = await submitDecision(workspace, { type: 'run.abort', runId: id, reason });
  if (!outcome.ok) throw refusalError(outcome);
  if (run.kind === 'session') await refreshFolder(context, run);
  if (outcome.why) context.warn(`The server does not know yet, and will be told. ${outcome.why}`);
  context.result(
    { id, agent, status: 'aborted' },
    `Aborted run ${shortId(id)}. Its files are as it left them.`,
  );
}

export async function finish(
  context: Context,
  reference: string,
  { failed }: { failed?: boolean },
): Promise<void> {
  const { workspace } = context;
  const run = await findRun(workspace, reference, 'read');
  const id = shortId(run.id);
  if (run.kind === 'pipeline') {
    throw new WaypostError(
      'invalid',
      `Run ${id} is a pipeline, which finishes when its stages do.`,
      `Go on with \`waypost resume ${id}\`, or end it with \`waypost runs abort ${id}\`.`,
    );
  }
  const status = failed ? 'failed' : 'completed';
  if (!isOpen(run) && run.status !== status) {
    throw new WaypostError('conflict', `Session ${id} has already ended, as ${run.status}.`);
  }
  if (isOpen(run)) workspace.record([{ type: 'run.finished', stream: run.id, data: { status } }]);
  await refreshFolder(context, run);
  context.result({ id: run.id, agent: run.agent, status }, `Session ${id} is ${status}.`);
}

export async function link(
  context: Context,
  reference: string,
  address: string,
  { remove }: { remove: boolean },
): Promise<void> {
  const { workspace } = context;
  const run = await findRun(workspace, reference, 'read');
  const { url, drafts } = changeLink(run, address, { remove });
  const changed = drafts.length > 0;
  if (changed) workspace.record(drafts);
  const [done, already] = remove ? ['no longer', 'not'] : ['now', 'already'];
  context.result(
    { runId: run.id, url, linked: !remove, changed },
    `Run ${shortId(run.id)} is ${changed ? done : already} linked to ${url}`,
  );
}

export async function note(context: Context, reference: string, text: string): Promise<void> {
  const run = await resolveOrPull(context, 'run', reference);
  const { id, message } = await addRunNote(context.workspace, run, await textArgument(text));
  context.result({ id, runId: run.id, message }, `Noted on run ${shortId(run.id)}.`);
}
