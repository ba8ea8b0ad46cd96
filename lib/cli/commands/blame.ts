import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { shortId } from '@/lib/domain/references';
import { oneLine, plainText } from '@/lib/domain/text';
import { pageUrl, type Link } from '@/lib/local/store/workspace/link';
import { blameFile } from '@/lib/local/work/blame/blame';
import type { Blame, BlamedCheckpoint, BlamedLine } from '@/lib/local/work/blame/blame';
import { workspacePaths } from '../snapshots/paths';
import { action, colours, type Context } from '../terminal';

const NO_RUN = 'no run';
const STAGE_CHARS = 16;

const approversOf = ({ approvedBy, byHash }: BlamedLine): string =>
  oneLine(approvedBy.join(', ')) + (byHash ? ' (by its hash)' : '');

/** "Approved by", for each review that some of these lines were in. */
function approvalLines(lines: BlamedLine[], link: Link | undefined, runId?: string): string[] {
  const said = lines.flatMap((line) => {
    if (!line.approvedIn) return [];
    const isElsewhere = link && line.approvedIn !== runId;
    const where = isElsewhere ? ` in ${pageUrl(link, `runs/${line.approvedIn}`)}` : '';
    return `Approved by ${approversOf(line)}${where}`;
  });
  return [...new Set(said)];
}

function describeCheckpoint(saved: BlamedCheckpoint, { lines }: Blame, link?: Link): string {
  const { id, runId, title, stage, agent, model, person, prompt, at, shortfall, url } = saved;
  const own = lines.filter(({ checkpointId }) => checkpointId === id);
  const approvals = approvalLines(own, link, runId);
  const details = [
    `${agent}${model ? ` (${model})` : ''} for ${person}, ${at.slice(0, 10)}`,
    prompt && `Prompt: ${prompt}`,
    ...approvals,
    approvals.length === 0 && shortfall && `Not approved: ${shortfall}`,
    url,
  ].flatMap((detail) => (detail ? `  ${oneLine(detail)}` : []));
  const heading = [colours().yellow(shortId(runId)), stage && oneLine(stage), oneLine(title, 100)];
  return [heading.filter(Boolean).join('  '), ...details].join('\n');
}

function describe(blame: Blame, link?: Link): string {
  const { yellow, green, dim } = colours();
  const { lines, checkpoints } = blame;
  const stages = new Map(
    checkpoints.map(({ id, stage = '' }) => [id, oneLine(stage, STAGE_CHARS)]),
  );
  const stageWidth = Math.max(0, ...[...stages.values()].map(({ length }) => length));
  const numberWidth = String(lines.at(-1)?.line).length;
  const rows = lines.map(({ line, text, runId, checkpointId, approvedIn }) =>
    [
      runId ? yellow(shortId(runId)) : dim(NO_RUN.padEnd(8)),
      ...(stageWidth > 0 ? [(stages.get(checkpointId ?? '') ?? '').padEnd(stageWidth)] : []),
      approvedIn ? green('✔') : ' ',
      dim(String(line).padStart(numberWidth)),
      plainText(text),
    ].join(' '),
  );
  const others = approvalLines(
    lines.filter(({ runId }) => !runId),
    link,
  );
  return [
    rows.join('\n'),
    ...checkpoints.map((saved) => describeCheckpoint(saved, blame, link)),
    ...(others.length > 0 ? [[NO_RUN, ...others].join('\n  ')] : []),
  ].join('\n\n');
}

async function blame(context: Context, typed: string): Promise<void> {
  const { workspace } = context;
  const pathOf = (name: string): string => workspacePaths(workspace.root, [name])[0] ?? '';
  const [, name, line] = /^(.+):(\d+)$/s.exec(typed) ?? [];
  // A file's own name may end like a line's number.
  const result =
    name && !existsSync(join(workspace.root, pathOf(typed)))
      ? await blameFile(workspace, pathOf(name), Number(line))
      : await blameFile(workspace, pathOf(typed));
  context.result(result, () => describe(result, workspace.link));
  for (const warning of result.warnings) context.warn(warning);
}

export function register(program: Command): void {
  program
    .command('blame')
    .description('Show which run wrote each line of a file, and who approved it')
    .argument('<path>', 'a file, or <path>:<line> for one line of it')
    .examples('waypost blame src/cart.js', 'waypost blame src/cart.js:42')
    .action(action(blame));
}
