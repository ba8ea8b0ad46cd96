import { appendFileSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { shortId } from '@/lib/domain/references';
import { plainText, plural } from '@/lib/domain/text';
import { passes } from '@/lib/domain/verify/states';
import { pageUrl } from '@/lib/local/store/workspace/link';
import { clientOf } from '@/lib/local/sync/refresh';
import { linkCommits, WHILE_WAITING_MS } from '@/lib/local/work/shipping/link-commits';
import {
  caveatsOf,
  detailOf,
  reportOf,
  summaryOf,
  verdictOf,
} from '@/lib/local/work/verify/report';
import type { Report } from '@/lib/local/work/verify/report';
import { verifyBranch } from '@/lib/local/work/verify/verify';
import { action, colours, EXIT, reportError, table, type Context } from '../terminal';

interface VerifyOptions {
  base?: string;
  strict?: boolean;
  summary?: string;
}

/** A script must never take a check that could not be made for one that failed, or passed. */
const CANNOT_TELL = 2;
const BASE = "the branch that this one goes into (default: the pull request's, or the main one)";

const runUrl = ({ workspace }: Context, runId: string): string =>
  pageUrl(clientOf(workspace).link, `runs/${runId}`);

function describe(report: Report): string {
  const { green, yellow, red, dim } = colours();
  const { ok, strict, base, head, files, review } = report;
  const rows = files.map((file) => {
    const [mark, colour] =
      file.state === 'approved'
        ? ['✔', green]
        : passes(file.state, { strict })
          ? ['?', yellow]
          : ['✘', red];
    const run = file.runId ? shortId(file.runId) : '';
    return [
      { text: `${mark} ${file.state}`, colour },
      file.path,
      run,
      { text: detailOf(file), colour: dim },
    ];
  });
  return [
    rows.length > 0 && `${table(rows)}\n`,
    `${ok ? green('✔') : red('✘')} ${verdictOf(report)} (${shortId(head)} against ${shortId(base)})`,
    ...caveatsOf(report),
    review && `To ask for an approval of the rest, run this on the branch:\n  ${plainText(review)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

async function verify(context: Context, { base, strict, summary }: VerifyOptions): Promise<number> {
  try {
    const verification = await verifyBranch(context.workspace, base);
    const report = reportOf(verification, { strict, urlOf: (id) => runUrl(context, id) });
    const { GITHUB_STEP_SUMMARY: jobSummary } = process.env;
    // Other steps of a job write to that file too.
    if (summary && summary !== jobSummary) writeFileSync(summary, summaryOf(report));
    else if (jobSummary) appendFileSync(jobSummary, summaryOf(report));
    context.result(report, () => describe(report));
    // The verdict stands, whatever becomes of this.
    await linkCommits(context.workspace, { withinMs: WHILE_WAITING_MS }).catch(() => undefined);
    return report.ok ? EXIT.done : EXIT.failed;
  } catch (error) {
    reportError(error, context.json);
    return CANNOT_TELL;
  }
}

async function review(
  context: Context,
  options: { base?: string; message?: string },
): Promise<void> {
  const { workspace } = context;
  const [{ requestBranchReview, withdrawEarlierReviews }, { syncNow }] = await Promise.all([
    import('@/lib/local/work/verify/review'),
    import('@/lib/local/sync/sync'),
  ]);
  // What is approved already, or waits to be, may not have left this machine or reached it.
  await syncNow(workspace);
  const verification = await verifyBranch(workspace, options.base);
  const approval = await requestBranchReview(workspace, verification, options.message);
  const paths = verification.files.flatMap(({ state, change }) =>
    state === 'approved' ? [] : change.path,
  );
  if (!approval) {
    const none = { runId: null, approvalId: null, url: null, paths };
    return context.result(
      none,
      verification.files.length > 0
        ? 'Every change of this branch is approved, so there is nothing to ask.'
        : `No commit here changes a file against ${plainText(verification.baseRef)}, so there is nothing to ask. Commit the work first.`,
    );
  }
  await syncNow(workspace);
  const replaced = await withdrawEarlierReviews(workspace, approval);
  const { id: approvalId, stream: runId, hashed = [] } = approval;
  const url = runUrl(context, runId);
  const unread = hashed.map(({ path, reason }) =>
    plainText(`  ${path} is shown only by its hash: ${reason}.`),
  );
  context.result(
    { runId, approvalId, url, paths, replaced },
    [
      `${colours().yellow('⏸')} Asked for an approval of ${plural(paths.length, 'file')}: ${url}`,
      ...unread,
      ...replaced.map((id) => `  It replaces review ${shortId(id)}, which was still open.`),
      `It needs ${plainText(verification.rule)}. Then run the check again.`,
    ].join('\n'),
  );
}

export function register(program: Command): void {
  program
    .command('verify')
    .description('check that what this branch changes is what people approved')
    .option('--base <ref>', BASE)
    .option('--strict', 'also fail on changes that came from no run')
    .option('--summary <file>', "write a Markdown summary (default: GitHub Actions' job summary)")
    .addHelpText(
      'after',
      '\nIt exits with 0 if the branch passes, 1 if not, and 2 if it cannot tell.',
    )
    .examples('waypost verify --strict', 'waypost verify --base origin/release --summary verify.md')
    .action(action(verify));
  program
    .command('review')
    .description('ask for an approval of what this branch changes and nobody has approved')
    .option('--base <ref>', BASE)
    .option('-m, --message <text>', 'what to tell the reviewers')
    .examples('waypost review', 'waypost review -m "Mends what the rebase broke"')
    .action(action(review));
}
