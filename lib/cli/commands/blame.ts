import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { groupBy } from '@/lib/domain/collections';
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
  const each = new Map<string, BlamedLine>();
  for (const line of lines)
    if (line.approvedIn) each.set(line.approvedIn + line.approvedBy.join(), line);
  return [...each.values()].map((line) => {
    const isElsewhere = link && line.approvedIn !== runId;
    const where = isElsewhere ? ` in ${pageUrl(link, `runs/${line.approvedIn}`)}` : '';
    return `Approved by ${approversOf(line)}${where}`;
  });
}

function describeCheckpoint(saved: BlamedCheckpoint, lines: BlamedLine[], link?: Link): string {
  const { runId, title, stage, agent, model, person, prompt, at, shortfall, url } = saved;
  const approvals = approvalLines(lines, link, runId);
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

function describe({ lines, checkpoints }: Blame, link?: Link): string {
  const { yellow, green, dim } = colours();
  const stages = checkpoints.map(({ stage = '' }) => oneLine(stage, STAGE_CHARS));
  const stageWidth = Math.max(0, ...stages.map(({ length }) => length + 1));
  const label = (run: string, stage = ''): string => `${run} ${stage.padEnd(stageWidth)}`;
  const labels = new Map<string | null, string>(
    checkpoints.map(({ id, runId }, at) => [id, label(yellow(shortId(runId)), stages[at])]),
  );
  labels.set(null, label(dim(NO_RUN.padEnd(8))));
  const numberWidth = String(lines.at(-1)?.line).length;
  const tick = green('✔');
  const rows = lines.map(({ line, text, checkpointId, approvedIn }) => {
    const number = dim(String(line).padStart(numberWidth));
    return `${labels.get(checkpointId)}${approvedIn ? tick : ' '} ${number} ${plainText(text)}`;
  });
  const linesOf = groupBy(lines, ({ checkpointId }) => checkpointId ?? '');
  const others = approvalLines(linesOf.get('') ?? [], link);
  return [
    rows.join('\n'),
    // The rounds of one stage mostly read the same.
    ...new Set(
      checkpoints.map((saved) => describeCheckpoint(saved, linesOf.get(saved.id) ?? [], link)),
    ),
    ...(others.length > 0 ? [[NO_RUN, ...others].join('\n  ')] : []),
  ].join('\n\n');
}

async function blame(context: Context, typed: string): Promise<void> {
  const { workspace } = context;
  const pathOf = (name: string): string => workspacePaths(workspace.root, [name])[0] ?? '';
  const [, name, first, last = first] = /^(.+):(\d+)(?:-(\d+))?$/s.exec(typed) ?? [];
  // A file's own name may end like a line's number.
  const result =
    name && !existsSync(join(workspace.root, pathOf(typed)))
      ? await blameFile(workspace, pathOf(name), [Number(first), Number(last)])
      : await blameFile(workspace, pathOf(typed));
  context.result(result, () => describe(result, workspace.link));
  for (const warning of result.warnings) context.warn(warning);
}

export function register(program: Command): void {
  program
    .command('blame')
    .description('show which run wrote each line of a file, and who approved it')
    .argument('<path>', 'a file, or <path>:<line> or <path>:<first>-<last> for a part of it')
    .examples('waypost blame src/cart.js', 'waypost blame src/cart.js:42')
    .action(action(blame));
}
