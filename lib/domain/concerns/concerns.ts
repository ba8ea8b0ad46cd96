// What a careful reviewer would want flagged, in the order and the words of the page and the terminal.
import { nameOf } from '../identity';
import type { Approval, ChangedPath, Checkpoint, HashedChange, Surroundings } from '../model';
import { shortId } from '../references';
import { lastApproved, scopesOf, type History } from '../review';
import { oneLine, plural } from '../text';
import { footingOf } from './footing';
import { whatItSteers } from '../steering-paths';
import { isIgnoreFile, removesTest } from './paths';
import type { RefusedWork } from './refused';

export interface Span {
  from?: Checkpoint;
  to: Checkpoint;
}

/** The files that an approval is about. */
export interface Subject {
  reviewed?: Checkpoint;
  footing?: ReturnType<typeof footingOf>;
  /** What the run changed that nobody has approved. */
  own?: Span;
  /** From the commit to the run's first files, until an approval has covered that. */
  inherited?: Span;
  /** The run's first files, until an approval has covered them. */
  begunOn?: Checkpoint;
  /** No earlier approval of this run counts. */
  isFirst: boolean;
}

export function subjectOf(history: History, approval: Approval): Subject {
  const { checkpoints } = history;
  const find = (id?: string): Checkpoint | undefined => checkpoints.find((each) => each.id === id);
  const [scope] = scopesOf(history, approval);
  const [from, reviewed] = [find(scope?.from), find(scope?.to)];
  const first = checkpoints.find(({ snapshot }) => snapshot);
  const footing = footingOf(checkpoints);
  const isFirst = !lastApproved(history, approval);
  // With no earlier snapshot every file counts as added, unless a commit says which are new.
  const own = reviewed && (from || footing?.git !== 'commit') ? { from, to: reviewed } : undefined;
  const inherited =
    isFirst && first && footing?.base ? { from: footing.base, to: first } : undefined;
  return { reviewed, footing, own, inherited, begunOn: isFirst ? first : undefined, isFirst };
}

export interface FlaggableChange extends ChangedPath {
  /** Why a reviewer cannot read what changed in it. */
  unseen?: string;
}

/** What comparing a span gave. */
export interface Compared {
  changes: FlaggableChange[];
  /** Why these are not all of them. */
  incomplete?: string;
}

export interface Findings {
  own?: Compared;
  inherited?: Compared;
  refused: RefusedWork[];
}

export interface Item {
  path: string;
  note?: string;
}

export interface Concern {
  kind: 'ignore' | 'hidden' | 'refused' | 'inherited' | 'steering' | 'tests' | 'unseen' | 'unknown';
  title: string;
  detail?: string;
  items: Item[];
  /** How many there are besides `items`. */
  more?: number;
  /** The other run that it is about. */
  runId?: string;
}

const MAX_ITEMS = 200;

function listed(items: Item[], total = items.length): Pick<Concern, 'items' | 'more'> {
  const shown = items.slice(0, MAX_ITEMS);
  return { items: shown, more: Math.max(0, total - shown.length) };
}

const pathsOf = ({ path, oldPath }: ChangedPath): string[] => [path, oldPath ?? []].flat();
const itemOf = ({ path, status }: ChangedPath): Item => ({ path, note: status });

function ignoreConcerns(changes: ChangedPath[], surroundings?: Surroundings): Concern[] {
  const { rules = [], rulesCount = 0 } = surroundings ?? {};
  const told = rules.map(({ path, patterns, gitOnly, hides, hidesCount }): Concern => {
    const effect = gitOnly
      ? 'It keeps these out of commits:'
      : 'It now hides these, so no diff shows what is in them:';
    const says =
      patterns && `No diff shows this file. It lists: ${patterns.join('  ') || 'nothing'}\n`;
    return {
      kind: 'ignore',
      title: `What is ignored has changed: ${path}`,
      detail: `${says ?? ''}${hidesCount > 0 ? effect : 'It hides no further files now.'}`,
      ...listed(
        hides.map((hidden) => ({ path: hidden })),
        hidesCount,
      ),
    };
  });
  const isUntold = (path: string): boolean =>
    isIgnoreFile(path) && !rules.some((each) => each.path === path);
  const others = changes.filter((change) => pathsOf(change).some(isUntold));
  const cut = rulesCount - rules.length;
  if (others.length === 0 && cut <= 0) return told;
  const detail =
    surroundings && !surroundings.problem && cut <= 0
      ? 'This hides no further files now.'
      : 'What this hides is unknown.';
  const items = listed(others.map(itemOf), Math.max(others.length, cut));
  return [...told, { kind: 'ignore', title: 'What is ignored has changed', detail, ...items }];
}

function hiddenConcern({ hidden, hiddenCount }: Surroundings): Concern | false {
  return (
    hiddenCount > 0 && {
      kind: 'hidden',
      title: `Ignore rules hide ${plural(hiddenCount, 'changed file')} from this review`,
      detail: 'Git sees these changes, so a commit would take them.',
      ...listed(hidden.map(itemOf), hiddenCount),
    }
  );
}

function refusedConcern({ run, how, by, paths }: RefusedWork): Concern {
  const title = oneLine(run.title, 80);
  const [what, fate] =
    how === 'unanswered'
      ? ['Another run’s unapproved work is', run.status === 'failed' ? 'failed' : 'is paused']
      : ['Refused work is still', `was ${how}${by ? ` by ${nameOf(by)}` : ''}`];
  return {
    kind: 'refused',
    title: `${what} in ${plural(paths.length, 'file')}`,
    detail: `Run ${shortId(run.id)} (“${title}”) ${fate}. These are as it left them, or were when this run began:`,
    runId: run.id,
    ...listed(paths.map((path) => ({ path }))),
  };
}

function inheritedConcern({ footing, inherited, own }: Subject, found?: Compared): Concern | false {
  const base = inherited?.from?.snapshot;
  if (!base) return false;
  // Until the file lists arrive, the machine's own list is better than none.
  const isWhole = found && !found.incomplete;
  const changes = isWhole ? found.changes : base.changes;
  const count = isWhole ? changes.length : base.filesChanged;
  const against = footing?.commit
    ? `It differs from commit ${shortId(footing.commit)}`
    : 'The repository had no commit';
  return {
    kind: 'inherited',
    title: `${own ? 'The run began on' : 'There is'} uncommitted work in ${plural(count, 'file')}`,
    detail: `${against}, and it goes ahead with this approval.`,
    ...listed(changes.map(itemOf), count),
  };
}

function ofItems(kind: Concern['kind'], title: string, all: Item[]): Concern | false {
  const items = [...new Map(all.map((item) => [item.path, item])).values()];
  const counted = title.replace('#', plural(items.length, 'file'));
  return items.length > 0 && { kind, title: counted, ...listed(items) };
}

function unknowns(subject: Subject, findings: Findings, approval: Approval): string[] {
  const { reviewed, footing, isFirst } = subject;
  if (!reviewed) return ['The run saved no snapshot, so none of its files can be shown.'];
  const { surroundings } = reviewed;
  const lines = [
    reviewed.id !== approval.checkpointId &&
      'This request has no snapshot of its own. The files shown are older, and may have changed.',
    findings.own?.incomplete,
    findings.inherited?.incomplete,
    // A commit has no ignored or uncommitted files.
    !surroundings &&
      approval.kind !== 'merge' &&
      'Uncommitted work that the run began on, and changes that ignore rules hide, are unknown: the program that asked does not report them. Upgrade Waypost on its machine.',
    surroundings?.problem &&
      `Uncommitted work and hidden changes may be missing here: ${oneLine(surroundings.problem, 300)}`,
    isFirst &&
      footing?.git === 'none' &&
      'The workspace is not under git, so there is no commit to compare the run’s first files with.',
  ];
  return [...new Set(lines.flatMap((line) => line || []))];
}

/** Never cut short, since a yes lets every one of them be merged. */
function hashedConcern(hashed: HashedChange[]): Concern {
  return {
    kind: 'unseen',
    title: `You approve ${plural(hashed.length, 'file')} by hash, without reading all of it`,
    detail: 'Only the SHA-256 is sure. To check one: git show <commit>:<path> | shasum -a 256',
    items: hashed.map(({ path, after, reason }) => ({
      path,
      note: `${oneLine(reason)}; ${after ? `${after.kind}, ${after.hash}` : 'deleted'}`,
    })),
  };
}

export function concernsOf(subject: Subject, findings: Findings, approval: Approval): Concern[] {
  const { surroundings, snapshot } = subject.reviewed ?? {};
  const changes = [findings.inherited, findings.own].flatMap((found) => found?.changes ?? []);
  const withHidden = [...changes, ...(surroundings?.hidden ?? [])];
  const steering = withHidden.flatMap((change) => {
    const what = pathsOf(change).map(whatItSteers).find(Boolean);
    return what ? [{ path: change.path, note: `${what}, ${change.status}` }] : [];
  });
  const tests = withHidden.filter(removesTest).map(({ path, oldPath }) => ({
    path: oldPath ?? path,
    note: oldPath && `renamed to ${path}`,
  }));
  const { hashed = [] } = approval;
  const unseen = [
    ...changes.flatMap(({ path, unseen: note }) => (note ? [{ path, note }] : [])),
    ...(snapshot?.skipped ?? []).map(({ path, reason }) => ({
      path,
      note: `not saved: ${reason}`,
    })),
  ].filter(({ path }) => !hashed.some((each) => each.path === path));
  return [
    hashed.length > 0 && hashedConcern(hashed),
    ...ignoreConcerns(changes, surroundings),
    surroundings && hiddenConcern(surroundings),
    ...findings.refused.map(refusedConcern),
    inheritedConcern(subject, findings.inherited),
    ofItems('steering', 'CI, pipelines or agents are affected by changes to #', steering),
    ofItems('tests', 'Tests were deleted in #', tests),
    ofItems('unseen', '# cannot be shown in full', unseen),
    ...unknowns(subject, findings, approval).map((title): Concern => ({
      kind: 'unknown',
      title,
      items: [],
    })),
  ].flatMap((concern) => concern || []);
}
