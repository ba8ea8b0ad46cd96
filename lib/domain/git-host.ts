// Links from a run to its repository's web pages.

export interface GitLinks {
  branch: (name: string) => string;
  commit: (id: string) => string;
  pullRequest: (number: string) => string;
}

/** `git@host:owner/repo.git`, as opposed to a URL or a path. */
const SCP_LIKE = /^(?:[^@/\s]+@)?([\w-]+(?:\.[\w-]+)+):(?!\/\/)\/?(.+)$/;

function webAddress(remote: string): URL | undefined {
  const address = remote.replace(SCP_LIKE, 'ssh://$1/$2');
  if (!URL.canParse(address)) return undefined;
  const { protocol, host, hostname, pathname } = new URL(address);
  const path = pathname.replace(/(\.git)?\/*$/, '');
  if (!hostname || !path) return undefined;
  if (protocol === 'https:' || protocol === 'http:') return new URL(`${protocol}//${host}${path}`);
  if (!['ssh:', 'git:', 'git+ssh:'].includes(protocol)) return undefined;

  const azure = hostname === 'ssh.dev.azure.com' && /^\/v3(\/.+)(\/[^/]+)$/.exec(path);
  // The port of an SSH address is not that of the web pages.
  const web = azure
    ? `https://dev.azure.com${azure[1]}/_git${azure[2]}`
    : `https://${hostname.replace(/^(alt)?ssh\./, '')}${path}`;
  return URL.canParse(web) ? new URL(web) : undefined;
}

/** The same for the SSH and HTTPS addresses of one repository. */
export function remoteKey(remote: string): string {
  const url = webAddress(remote);
  return url ? `${url.hostname}${url.pathname}`.toLowerCase() : remote;
}

/** Nothing for a remote that has no web pages. An unknown host is taken to be like GitHub. */
export function gitLinks(remote: string | undefined): GitLinks | undefined {
  const url = remote ? webAddress(remote.trim()) : undefined;
  if (!url) return undefined;
  const under = (branchPath: string, commitPath: string, pullPath: string): GitLinks => ({
    branch: (name) =>
      `${url.href}${branchPath}${name.split('/').map(encodeURIComponent).join('/')}`,
    commit: (id) => `${url.href}${commitPath}${encodeURIComponent(id)}`,
    pullRequest: (number) => `${url.href}${pullPath}${number}`,
  });
  const { hostname } = url;
  if (hostname.includes('gitlab')) return under('/-/tree/', '/-/commit/', '/-/merge_requests/');
  if (hostname === 'bitbucket.org') return under('/branch/', '/commits/', '/pull-requests/');
  if (hostname === 'dev.azure.com') return under('?version=GB', '/commit/', '/pullrequest/');
  if (/codeberg|gitea|forgejo/.test(hostname)) return under('/src/branch/', '/commit/', '/pulls/');
  return under('/tree/', '/commit/', '/pull/');
}
