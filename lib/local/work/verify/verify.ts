// The check at the merge. It believes the commits and the server, and nothing on this machine.
import { groupBy, lastOfEach } from '@/lib/domain/collections';
import { codeOf, WaypostError } from '@/lib/domain/errors';
import type { Step } from '@/lib/domain/model';
import { approvedSoFar, type Reached } from '@/lib/domain/verify/search';
import { findingFor, type Finding } from '@/lib/domain/verify/states';
import type { Evidence, EvidenceRequest, EvidenceRun } from '@/lib/protocol/evidence';
import type { ProjectInfo } from '@/lib/protocol/sync';
import type { Workspace } from '../../store/workspace/workspace';
import { ServerClient } from '../../sync/client';
import { readBranch, type Branch, type CommittedChange } from './branch';
import { KnownTexts } from './texts';

const PATHS_AT_ONCE = 1000;
/** How many of a path's newest approved runs are tried, for as long as it stays unexplained. */
const DEPTHS = [2, 10, 50];
/** How many of its newest runs an unapproved change is looked for in. */
const TRACED_RUNS = 20;

export interface CheckedFile extends Finding {
  change: CommittedChange;
  /** How far approvals lead. */
  reached?: Reached;
}

export interface Verification extends Branch {
  rule: string;
  files: CheckedFile[];
  /** Those that `files` name. */
  runs: EvidenceRun[];
  texts: KnownTexts;
}

/** What the server has said so far. */
class Dossier {
  rule = '';
  steps: Step[] = [];
  readonly runs = new Map<string, EvidenceRun>();

  constructor(private readonly client: ServerClient) {}

  /** Returns the paths that older runs have changed too. */
  async ask({ paths, ...rest }: EvidenceRequest): Promise<Set<string>> {
    const more = new Set<string>();
    for (let at = 0; at === 0 || at < paths.length; at += PATHS_AT_ONCE) {
      const json = { ...rest, paths: paths.slice(at, at + PATHS_AT_ONCE) };
      const evidence = await this.client.json<Evidence>('/evidence', { json }).catch(olderServer);
      this.rule = evidence.rule;
      this.steps = lastOfEach([...this.steps, ...evidence.steps], (step) => JSON.stringify(step));
      for (const run of evidence.runs) this.runs.set(run.id, run);
      for (const path of evidence.more) more.add(path);
    }
    return more;
  }
}

function olderServer(cause: unknown): never {
  if (codeOf(cause) !== 'not_found') throw cause;
  const message = 'The server is too old to say what was approved.';
  throw new WaypostError('not_found', message, 'Ask its operator to upgrade it.', { cause });
}

async function serverOf({ link }: Workspace): Promise<ServerClient> {
  if (!link) {
    throw new WaypostError(
      'not_found',
      'Approvals are checked with a server, and this workspace has none.',
      'In CI, set WAYPOST_URL, WAYPOST_PROJECT and WAYPOST_TOKEN. Elsewhere, run: waypost link <project>',
    );
  }
  const client = new ServerClient(link);
  if ((await client.json<Partial<ProjectInfo>>('')).sharing?.files) return client;
  throw new WaypostError(
    'forbidden',
    `The project ${link.project} shares no file contents, so there is nothing to compare a commit with.`,
    'An admin can turn on "Share file contents" under Settings, General.',
  );
}

export async function verifyBranch(workspace: Workspace, ref?: string): Promise<Verification> {
  const client = await serverOf(workspace);
  const texts = new KnownTexts(client);
  const branch = await readBranch(workspace, ref, texts);
  const dossier = new Dossier(client);

  const reached = new Map<string, Reached>();
  const isOpen = (path: string): boolean => reached.get(path)?.distance !== 0;
  let paths = branch.changes.map(({ path }) => path);
  for (const runs of DEPTHS) {
    const more = await dossier.ask({ paths, of: 'approved', runs });
    for (const [path, found] of await approvedSoFar(branch.changes, dossier.steps, texts)) {
      if (isOpen(path)) reached.set(path, found);
    }
    // A renamed file's earlier edits are under its old name, which is itself explained.
    const sources = dossier.steps.flatMap(({ path, oldPath }) =>
      oldPath && isOpen(path) ? oldPath : [],
    );
    paths = paths.filter((path) => isOpen(path) || sources.includes(path));
    if (!paths.some((path) => more.has(path))) break;
  }
  paths = paths.filter(isOpen);
  if (paths.length > 0) await dossier.ask({ paths, of: 'all', runs: TRACED_RUNS });

  const [to, from] = (['path', 'oldPath'] as const).map((end) =>
    groupBy(dossier.steps, (step) => step[end] ?? ''),
  );
  const files: CheckedFile[] = [];
  for (const change of branch.changes) {
    const { path, head } = change;
    const steps = [...(to?.get(path) ?? []), ...(from?.get(path) ?? [])];
    const found = reached.get(path);
    const finding = await findingFor(change, found, steps, { texts, headBytes: head?.bytes });
    files.push({ ...finding, change, reached: found });
  }
  const named = new Set(files.flatMap(({ steps }) => steps.map(({ runId }) => runId)));
  const runs = [...dossier.runs.values()].filter(({ id }) => named.has(id));
  return { ...branch, rule: dossier.rule, files, runs, texts };
}
