// Where a run's work went: its pull requests and its commits.
import { GitCommitHorizontal, GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import { gitLinks } from '@/lib/domain/git-host';
import { nameOf } from '@/lib/domain/identity';
import type { Run, RunCommit } from '@/lib/domain/model';
import { describePullRequest } from '@/lib/domain/pull-requests';
import { plural } from '@/lib/domain/text';
import { LinkPullRequest, UnlinkPullRequest } from './pull-request-actions';

const COMMITS_SHOWN = 3;

export function OnHost({
  href,
  title,
  children,
}: {
  href: string | undefined;
  title?: string;
  children: string;
}): ReactNode {
  if (!href) {
    return (
      <span title={title} className="font-mono text-xs">
        {children}
      </span>
    );
  }
  return (
    <a
      href={href}
      title={title}
      target="_blank"
      rel="noreferrer noopener"
      className="link relative font-mono text-xs"
    >
      {children}
    </a>
  );
}

function CommitId({ run, id }: { run: Run; id: string }): ReactNode {
  return (
    <OnHost href={gitLinks(run.remote)?.commit(id)} title={id}>
      {id.slice(0, 7)}
    </OnHost>
  );
}

function Commit({ run, commit }: { run: Run; commit: RunCommit }): ReactNode {
  return (
    <li className="flex min-w-0 items-center gap-1.5">
      <GitCommitHorizontal className="size-3.5 shrink-0" />
      <CommitId run={run} id={commit.id} />
      <span className="truncate text-ink sm:max-w-80" title={commit.subject}>
        {commit.subject}
      </span>
    </li>
  );
}

function OtherCommits({ run, earlier }: { run: Run; earlier: RunCommit[] }): ReactNode {
  const { replacedCommits: replaced = [] } = run;
  const counts = [
    earlier.length > 0 && plural(earlier.length, 'earlier commit'),
    replaced.length > 0 && plural(replaced.length, 'replaced commit'),
  ].filter(Boolean);
  if (counts.length === 0) return null;
  return (
    <details className="max-w-full min-w-0 open:basis-full">
      <summary>{counts.join(', ')}</summary>
      {earlier.length > 0 && (
        <ul aria-label="Earlier commits" className="mt-1.5 flex flex-col gap-1">
          {earlier.map((commit) => (
            <Commit key={commit.id} run={run} commit={commit} />
          ))}
        </ul>
      )}
      {replaced.length > 0 && (
        <p className="mt-1.5">
          Amended, rebased, squashed or dropped since:{' '}
          <span className="font-mono text-xs">
            {replaced.map((id) => id.slice(0, 7)).join(', ')}
          </span>
        </p>
      )}
    </details>
  );
}

export function Shipping({
  project,
  run,
  mayWrite,
}: {
  project: string;
  run: Run;
  mayWrite: boolean;
}): ReactNode {
  const { pullRequests = [], remote, id: runId } = run;
  const commits = run.commits?.toReversed() ?? [];
  const isInGit = !!(run.commit ?? run.branch ?? remote);
  const mayLink = mayWrite && (isInGit || commits.length + pullRequests.length > 0);
  if (!mayLink && !run.commits && !run.pullRequests && !run.replacedCommits) return null;
  return (
    <div className="mt-1.5 flex flex-wrap items-center gap-x-4 gap-y-1.5">
      {pullRequests.length > 0 && (
        <ul aria-label="Pull requests" className="flex flex-wrap items-center gap-x-3">
          {pullRequests.map(({ url, found, by }) => {
            const name = describePullRequest(url, remote);
            const source = found ? "Found in the run's output" : `Linked by ${nameOf(by)}`;
            return (
              <li key={url} className="flex min-w-0 items-center gap-1.5 wrap-anywhere">
                <GitPullRequest className="size-3.5 shrink-0" />
                <OnHost href={url} title={`${url}\n${source}`}>
                  {name}
                </OnHost>
                {mayWrite && <UnlinkPullRequest {...{ project, runId, url, name }} />}
              </li>
            );
          })}
        </ul>
      )}
      {commits.length > 0 && (
        <ul aria-label="Commits" className="flex max-w-full flex-wrap gap-x-4 gap-y-1.5">
          {commits.slice(0, COMMITS_SHOWN).map((commit) => (
            <Commit key={commit.id} run={run} commit={commit} />
          ))}
        </ul>
      )}
      <OtherCommits run={run} earlier={commits.slice(COMMITS_SHOWN)} />
      {mayLink && <LinkPullRequest {...{ project, runId }} takesNumber={!!gitLinks(remote)} />}
    </div>
  );
}

/** For a row of a list: the newest of each, and how many more there are. */
export function ShippingInBrief({ run }: { run: Run }): ReactNode {
  const { commits = [], pullRequests = [] } = run;
  const [commit, pullRequest] = [commits.at(-1), pullRequests.at(-1)];
  const more = ({ length }: unknown[]): ReactNode => length > 1 && `+${length - 1}`;
  return (
    <>
      {pullRequest && (
        <span className="flex shrink-0 items-center gap-1">
          <GitPullRequest role="img" aria-label="Pull request" className="size-3" />
          <OnHost href={pullRequest.url} title={pullRequest.url}>
            {describePullRequest(pullRequest.url)}
          </OnHost>
          {more(pullRequests)}
        </span>
      )}
      {commit && (
        <span className="flex shrink-0 items-center gap-1">
          <GitCommitHorizontal role="img" aria-label="Commit" className="size-3" />
          <CommitId run={run} id={commit.id} />
          {more(commits)}
        </span>
      )}
    </>
  );
}
