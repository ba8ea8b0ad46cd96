// From each line of a file to the run that wrote it, and the people who approved it.
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { approveLines, creditLines } from '@/lib/domain/blame/credit';
import { bareLines, PresentFile } from '@/lib/domain/blame/passages';
import { isBinary } from '@/lib/domain/diff/lines';
import { codeOf, WaypostError } from '@/lib/domain/errors';
import type { RunStory } from '@/lib/domain/model/blame';
import { plural } from '@/lib/domain/text';
import { asCommitted } from '@/lib/domain/verify/versions';
import { sha256 } from '../../store/journal/blobs';
import { pageUrl } from '../../store/workspace/link';
import type { Workspace } from '../../store/workspace/workspace';
import { FilePast } from './past';
import { fromJournal, fromServer, joined, type Told } from './stories';

const MAX_BYTES = 32 * 1024 * 1024;
const MAX_RENAMES = 10;

export interface BlamedLine {
  line: number;
  text: string;
  /** The commit that git names. Null for a line that is not committed. */
  commit: string | null;
  runId: string | null;
  checkpointId: string | null;
  /** Under the merge rule. */
  approvedBy: string[];
  /** The run or branch review in which they did. */
  approvedIn?: string;
  byHash?: true;
}

export interface BlamedCheckpoint {
  id: string;
  runId: string;
  title: string;
  stage?: string;
  turn?: number;
  agent: string;
  model?: string;
  person: string;
  prompt?: string;
  at: string;
  /** Why its run's latest approval does not meet the merge rule. */
  shortfall?: string;
  url?: string;
}

export interface Blame {
  path: string;
  lines: BlamedLine[];
  /** Those that `lines` name. */
  checkpoints: BlamedCheckpoint[];
  /** Why a line may lack a run or an approval that it has. */
  warnings: string[];
}

function readFile(root: string, path: string): Buffer {
  const refusal = (why: string): WaypostError =>
    new WaypostError('invalid', `"${path || '.'}" ${why}.`, 'Name a text file.');
  try {
    const seen = lstatSync(join(root, path));
    if (!seen.isFile()) throw refusal(seen.isDirectory() ? 'is a folder' : 'is no plain file');
    if (seen.size > MAX_BYTES) throw refusal('is too large to follow line by line');
    const content = readFileSync(join(root, path));
    if (isBinary(content)) throw refusal('is binary, so it has no lines');
    return content;
  } catch (cause) {
    if (codeOf(cause) !== 'ENOENT' && codeOf(cause) !== 'ENOTDIR') throw cause;
    const hint = 'Name it as it is on disk, from the current folder.';
    throw new WaypostError('not_found', `There is no file "${path}" in ${root}.`, hint, { cause });
  }
}

/** Asks again for as long as git or a run tells of an earlier name. */
async function gather(workspace: Workspace, past: FilePast): Promise<Told> {
  const loading = past.load();
  for (let round = 0; ; round++) {
    const names = new Set(past.names);
    const [told, here] = await Promise.all([
      fromServer(workspace, names),
      fromJournal(workspace, names),
      loading,
    ]);
    const runs = joined(here, told.runs);
    for (const { oldPath } of runs.flatMap(({ writings }) => writings))
      if (oldPath) past.names.add(oldPath);
    if (past.names.size === names.size || round === MAX_RENAMES) return { ...told, runs };
  }
}

function warningsOf({ runs, more, problem }: Told): string[] {
  const isUnread = ({ writings }: RunStory): boolean =>
    writings.some(({ isOwn, passages }) => isOwn && !passages);
  const unread = runs.filter(isUnread).length;
  return [
    problem && `${problem} So this shows only this machine's runs, and no approvals.`,
    unread > 0 &&
      `${plural(unread, 'run')} changed this file, but its content from then is not shared or no longer kept. Those lines show no run.`,
    more && 'So many runs changed this file that the oldest were left out.',
  ].flatMap((warning) => warning || []);
}

/** `path` is from the top of the workspace, and `only` is a range of lines, counted from 1. */
export async function blameFile(
  workspace: Workspace,
  path: string,
  only?: [first: number, last: number],
): Promise<Blame> {
  const content = readFile(workspace.root, path);
  const file = new PresentFile(bareLines(content.toString()));
  const { length } = file.lines;
  const absent = only?.find((line) => line < 1 || line > length);
  if (absent !== undefined) {
    const message = `"${path}" has ${plural(length, 'line')}, so there is no line ${absent}.`;
    throw new WaypostError('usage', message, 'Leave the number out to see them all.');
  }
  const past = new FilePast(workspace, path);
  const told = await gather(workspace, past);
  const credits = await creditLines(file, told.runs, past);
  const isContent = (hash: string): boolean =>
    hash === sha256(content) || hash === sha256(asCommitted(content.toString()));
  const approvals = approveLines(file, told.runs, credits, isContent);

  const all = [...file.lines.keys()];
  const asked = only ? all.slice(Math.min(...only) - 1, Math.max(...only)) : all;
  const checkpoints = new Map<string, BlamedCheckpoint>();
  const lines = asked.map((at): BlamedLine => {
    const { run, writing } = credits[at] ?? {};
    const approval = approvals[at];
    if (run && writing && !checkpoints.has(writing.checkpointId)) {
      const { id: runId, title, person, shortfall } = run;
      const attempt = run.attempts.find(({ id }) => id === writing.attemptId);
      const { stage, turn, agent = run.agent, model, prompt } = attempt ?? {};
      const page = `runs/${runId}${turn ? `?turn=${turn}#turn-${turn}` : ''}`;
      const url = workspace.link && pageUrl(workspace.link, page);
      const { checkpointId: id, to } = writing;
      const about = { title, stage, turn, agent, model, person, prompt };
      checkpoints.set(id, { id, runId, ...about, at: to, shortfall, url });
    }
    return {
      line: at + 1,
      text: file.lines[at] ?? '',
      commit: past.commitOf(at)?.id ?? null,
      runId: run?.id ?? null,
      checkpointId: writing?.checkpointId ?? null,
      approvedBy: approval?.approvedBy ?? [],
      approvedIn: approval?.run.id,
      byHash: approval?.hash ? true : undefined,
    };
  });
  return { path, lines, checkpoints: [...checkpoints.values()], warnings: warningsOf(told) };
}
