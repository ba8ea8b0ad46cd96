// Where a run's work went. It is learnt long after, so none of it counts as the run's activity.
import { creditOf } from '../identity';
import { LIMITS } from '../model/limits';
import { isSameAddress, parsePullRequest } from '../pull-requests';
import { pick, type Reducers } from './reducer';

const last = <T>(items: T[], limit: number): T[] | undefined =>
  items.length > 0 ? items.slice(-limit) : undefined;

export type Shipping = 'run.committed' | 'run.linked' | 'run.unlinked';

export const shippingReducers: Reducers<Shipping> = {
  'run.committed'(ledger, { stream, data: { commits, replaced = [] } }) {
    const run = ledger.get('run', stream);
    if (!run) return;
    const current = new Map(run.commits?.map((commit) => [commit.id, commit]));
    for (const commit of commits) current.set(commit.id, pick(commit, 'id', 'subject', 'at'));
    for (const id of replaced) current.delete(id);
    const sorted = [...current.values()].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    const gone = [...new Set([...(run.replacedCommits ?? []), ...replaced])];
    ledger.put('run', {
      ...run,
      commits: last(sorted, LIMITS.runCommits),
      replacedCommits: last(
        gone.filter((id) => !current.has(id)),
        LIMITS.runCommits,
      ),
    });
  },

  'run.linked'(ledger, event) {
    const run = ledger.get('run', event.stream);
    // It becomes a link on a page, whatever its sender made of it.
    const address = parsePullRequest(event.data.url);
    if (!run || !address) return;
    const { url, number } = address;
    const { pullRequests = [], removedPullRequests = [] } = run;
    const stillRemoved = removedPullRequests.filter((other) => !isSameAddress(other, url));
    if (event.data.found && stillRemoved.length < removedPullRequests.length) return;
    if (pullRequests.length >= LIMITS.pullRequests) return;
    if (pullRequests.some((other) => isSameAddress(other.url, url))) return;
    const linked = { url, number, ...pick(event.data, 'found'), by: creditOf(event), at: event.at };
    ledger.put('run', {
      ...run,
      pullRequests: [...pullRequests, linked],
      removedPullRequests: last(stillRemoved, LIMITS.pullRequests),
    });
  },

  'run.unlinked'(ledger, { stream, data }) {
    const run = ledger.get('run', stream);
    const { pullRequests = [], removedPullRequests = [] } = run ?? {};
    const linked = pullRequests.find(({ url }) => isSameAddress(url, data.url));
    if (!run || !linked) return;
    ledger.put('run', {
      ...run,
      pullRequests: last(
        pullRequests.filter((other) => other !== linked),
        LIMITS.pullRequests,
      ),
      removedPullRequests: last([...removedPullRequests, linked.url], LIMITS.pullRequests),
    });
  },
};
