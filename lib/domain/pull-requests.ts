// Pull requests' addresses, and which of those in an output are a run's own.
import { WaypostError } from './errors';
import { gitLinks, remoteKey } from './git-host';
import type { Draft, Run } from './model';
import { LIMITS } from './model/limits';
import { oneLine, plainText } from './text';

export interface PullRequest {
  /** Without credentials, a tab or a query. */
  url: string;
  number: number;
  host: string;
  /** Such as `acme/shop`. */
  repository: string;
}

/** What an output said, before it is known whose run it is. */
export interface Sighting {
  urls: string[];
  /** The command or tool is one that opens pull requests. */
  opens: boolean;
}

/** GitHub, Gitea, GitLab, Bitbucket and Azure DevOps, in that order. */
const ADDRESS =
  /(https?):\/\/(?:[^\s/@]{1,200}@)?([a-z\d][a-z\d.-]{0,200}(?::\d{1,5})?)\/((?:[\w.~%-]{1,100}\/){2,8}?)(pull|pulls|(?:-\/)?merge_requests|pull-requests|pullrequest)\/([1-9]\d{0,8})(?![\w-])/gi;
const OPENS =
  /\b(?:(?:pr|mr|pulls?)\s+(?:create|new)|hub\s+pull-request|gt\s+submit|merge_request\.create)\b/;
const LISTS = /\b(?:(?:pr|mr|pulls?)\s+(?:list|ls|status|diff)|search\s+prs)\b/;
const ONLY_READS =
  /^(?:cd|cat|bat|head|tail|less|sed|awk|[ef]?grep|rg|sort|uniq|wc|Get-Content|git\s+(?:--no-pager\s+)?(?:log|show|diff|blame|grep|status|commit|add))(?:\s|$)/;
const OPENING_TOOL = /(?:create|open)[_-]?(?:(?:pull|merge)[_-]?request|pr)$/i;

function pullRequestsIn(text: string): PullRequest[] {
  return [...text.matchAll(ADDRESS)].flatMap(([, scheme, name = '', path = '', kind, number]) => {
    const host = name.toLowerCase();
    const url = `${scheme?.toLowerCase()}://${host}/${path}${kind}/${number}`;
    const isApi = /^api\./.test(host) || /^api\/v\d\//.test(path);
    if (isApi || url.length > LIMITS.nameChars) return [];
    return { url, host, repository: path.slice(0, -1), number: Number(number) };
  });
}

/** Nothing unless the text is one address. */
export function parsePullRequest(text: string): PullRequest | undefined {
  const address = text.trim();
  const found = address.search(ADDRESS) === 0 && !/\s/.test(address);
  return found ? pullRequestsIn(address)[0] : undefined;
}

/** Hosts take no notice of case. */
export const isSameAddress = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** `#12`, or on GitLab `!12`. */
export function pullRequestName(url: string): string {
  return `${url.includes('/merge_requests/') ? '!' : '#'}${url.slice(url.lastIndexOf('/') + 1)}`;
}

/** An alias in `~/.ssh/config` hides the host, and Bitbucket's own server has two paths for one repository. */
function isOf({ host, repository }: PullRequest, remote: string): boolean {
  const plain = (path: string): string =>
    path.toLowerCase().replace(/^(?:projects\/(.+)\/repos|scm\/(.+))\//, '$1$2/');
  const [, remoteHost = '', path = ''] =
    /^(?:[^@/]+@)?([^/:]+)[/:](.+?)(?:\.git)?$/.exec(remoteKey(remote)) ?? [];
  const isAlias = !/\.[a-z\d]+$/.test(remoteHost);
  return plain(path) === plain(repository) && (isAlias || remoteHost === host.split(':')[0]);
}

/** With its repository, if that is not the run's. */
export function describePullRequest(url: string, remote?: string): string {
  const found = parsePullRequest(url);
  const isElsewhere = found && remote && gitLinks(remote) && !isOf(found, remote);
  return `${isElsewhere ? found.repository : ''}${pullRequestName(url)}`;
}

/** What a person typed: an address, or a number in the run's repository. */
export function namedPullRequest(
  text: string,
  { remote, pullRequests = [] }: Pick<Run, 'remote' | 'pullRequests'>,
): string {
  const number = /^[#!]?([1-9]\d{0,8})$/.exec(text.trim())?.[1];
  const [linked, another] = pullRequests.filter(({ url }) => url.endsWith(`/${number}`));
  const address = number
    ? ((another ? undefined : linked?.url) ?? gitLinks(remote)?.pullRequest(number))
    : text;
  const found = address && parsePullRequest(address);
  if (found) return found.url;
  throw new WaypostError(
    'invalid',
    number
      ? "This run's repository has no address on a git host, so a number names no pull request."
      : `"${oneLine(text, 80)}" is not a pull request's address.`,
    'Give the whole address, such as https://github.com/acme/shop/pull/12.',
  );
}

/** A list, or a file that is only being read, names others' pull requests. */
export function sightingIn(output: string | undefined, command = ''): Sighting | undefined {
  if (!output?.includes('://')) return undefined;
  const opens = OPENS.test(command);
  const parts = command.split(/[|;&\n]+/).flatMap((part) => part.trim() || []);
  const onlyReads = parts.length > 0 && parts.every((part) => ONLY_READS.test(part));
  if (onlyReads || (!opens && LISTS.test(command))) return undefined;
  const text = plainText(output);
  // A host's tools print the new address on a line of its own, and may echo a body that has others.
  const alone = opens ? text.split('\n').flatMap((line) => parsePullRequest(line) ?? []) : [];
  const urls = [
    ...new Set((alone.length > 0 ? alone : pullRequestsIn(text)).map(({ url }) => url)),
  ];
  if (urls.length === 0 || urls.length > LIMITS.pullRequests) return undefined;
  return { urls, opens: opens && (alone.length > 0 || urls.length === 1) };
}

/** The answer of a tool such as an MCP server's `create_pull_request`. */
export function sightingOfTool(tool: string, json = ''): Sighting | undefined {
  if (!OPENING_TOOL.test(tool)) return undefined;
  const text = json.replace(/(?<!\\)\\+[nrt]/g, ' ');
  const own = text.search(/(?:html|web)_url/);
  const [first] = [...pullRequestsIn(text.slice(Math.max(0, own))), ...pullRequestsIn(text)];
  return first && { urls: [first.url], opens: true };
}

/**
 * The events that link a run to what was sighted. Where output is not kept, an address may add only
 * a number to what the run says already, which is its repository, or the one that this is a fork of.
 */
export function linksFrom(
  run: Run,
  sighting: Sighting | undefined,
  { isOutputKept }: { isOutputKept: boolean },
): Extract<Draft, { type: 'run.linked' }>[] {
  if (!sighting) return [];
  const { remote = '', pullRequests = [], removedPullRequests = [] } = run;
  const isLocal = !gitLinks(remote) && !/^[^/]{2,}:(?!\/\/)/.test(remote);
  const isUpstream = ({ host, repository }: PullRequest): boolean =>
    remoteKey(remote).startsWith(`${host}/`) &&
    remoteKey(remote).endsWith(`/${repository.split('/').at(-1)?.toLowerCase()}`);
  const own = sighting.urls
    .flatMap((url) => parsePullRequest(url) ?? [])
    .filter(
      (found) =>
        isOf(found, remote) ||
        (sighting.opens && isUpstream(found)) ||
        (isOutputKept && (sighting.opens || isLocal)),
    );
  if (own.length > 1 && !sighting.opens) return [];
  const known = [...pullRequests.map(({ url }) => url), ...removedPullRequests];
  return own
    .filter(({ url }) => !known.some((other) => isSameAddress(url, other)))
    .map(({ url }) => ({ type: 'run.linked', stream: run.id, data: { url, found: true } }));
}

/** A person's adding or removing of one. No event if the run is that way already. */
export function changeLink(
  run: Run,
  text: string,
  { remove }: { remove?: boolean },
): { url: string; drafts: Draft[] } {
  const url = namedPullRequest(text, run);
  const { id: stream, pullRequests = [] } = run;
  const isLinked = pullRequests.some((linked) => isSameAddress(linked.url, url));
  if (isLinked === !remove) return { url, drafts: [] };
  if (remove) return { url, drafts: [{ type: 'run.unlinked', stream, data: { url } }] };
  if (pullRequests.length < LIMITS.pullRequests)
    return { url, drafts: [{ type: 'run.linked', stream, data: { url } }] };
  const message = `A run has at most ${LIMITS.pullRequests} pull requests.`;
  throw new WaypostError('invalid', message, 'Remove one first.');
}
