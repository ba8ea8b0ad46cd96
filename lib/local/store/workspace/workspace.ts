import { randomUUID } from 'node:crypto';
import { closeSync, openSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { basename, join, resolve } from 'node:path';
import type { Door } from '@/lib/domain/admit';
import { WaypostError } from '@/lib/domain/errors';
import type {
  Actor,
  Authority,
  Draft,
  EventData,
  SnapshotRef,
  WaypostEvent,
} from '@/lib/domain/model';
import { owesAgent } from '@/lib/domain/telling';
import type { Lock } from '../../system/lock';
import { NotedSecrets } from '../../system/noted-secrets';
import { LocalBlobs } from '../journal/blobs';
import { Journal } from '../journal/journal';
import { setBell } from './bell';
import { gitInfo, gitUserName } from './git';
import { readLogins, readStoredLink, resolveLink, type Link } from './link';
import { dataFolderOf, knownRepositories, locate, registerRepository, waypostHome } from './locate';
import type { Env, Location } from './locate';
import { Repository } from './repository';
import { isUnwritable, openSpool, takeInSpool } from './spool';

export interface WorkspaceOptions {
  /** Take exactly this folder, as `--workspace` does. */
  dir?: string;
  /** Otherwise look from here upwards. The current folder by default. */
  cwd?: string;
  /** Open this project's workspace instead, wherever it is on this machine. */
  project?: string;
  /** The acting agent; `WAYPOST_AGENT` by default. */
  by?: string;
  env?: Env;
  /** Takes the place of `checkpoints.storageDir`. */
  storageDir?: string;
  /** For hooks, which nobody watches: a fault in the settings file must not stop the saves. */
  despiteBadSettings?: boolean;
  /** Has new events sent. Without it, they wait for the next `sync`. */
  startSender?(workspace: Workspace): void;
}

type RunContext = Pick<
  EventData<'run.started'>,
  'authority' | 'owner' | 'person' | 'machine' | 'branch' | 'commit' | 'remote'
>;

function accountName(env: Env): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no entry in /etc/passwd.
    return env.USER || 'someone';
  }
}

/** A folder of work and everything that Waypost keeps about it. */
export class Workspace {
  readonly root: string;
  /** Tells apart the workspaces that share a `dataDir`: work trees, and folders of one repository. */
  readonly treeId: string;
  readonly home: string;
  /** This repository's folder under WAYPOST_HOME, or the spool when that cannot be written. */
  readonly dataDir: string;
  /** The folder under WAYPOST_HOME, also when it can only be read. */
  readonly homeDataDir: string;
  readonly blobs: LocalBlobs;
  readonly secrets: NotedSecrets;
  readonly machine: string = hostname() || 'unknown';
  readonly env: Env;
  /** The name from `--by` or `WAYPOST_AGENT`. */
  readonly agent: string | undefined;
  /** What this process has recorded that bears on disk space, until `afterSaves` takes it. */
  news?: { saves: SnapshotRef[]; hasEndedRun: boolean };
  private readonly spoolUse?: Lock;
  private opened?: Journal;
  private knownPerson?: string;
  private knownLink?: { value: Link | undefined };

  constructor(
    { root, anchor, treeId }: Location,
    readonly options: WorkspaceOptions,
  ) {
    this.root = root;
    this.treeId = treeId;
    this.env = options.env ?? process.env;
    this.agent = options.by?.trim() || this.env.WAYPOST_AGENT?.trim() || undefined;
    this.home = waypostHome(this.env);
    this.homeDataDir = join(this.home, 'repositories', 'unreadable');
    try {
      const repository = new Repository(root, this.env);
      this.dataDir = this.homeDataDir = dataFolderOf(this.home, anchor, repository);
      registerRepository(this.home, { anchor, dataDir: this.dataDir }, repository);
      // Sandboxes refuse the write itself, whatever the permission bits say.
      closeSync(openSync(join(this.dataDir, 'path'), 'a'));
    } catch (error) {
      if (!isUnwritable(error)) throw error;
      ({ folder: this.dataDir, use: this.spoolUse } = openSpool(root, this.homeDataDir));
    }
    this.blobs = new LocalBlobs(join(this.dataDir, 'blobs'));
    this.secrets = new NotedSecrets(this.dataDir, this.env);
  }

  get isSpooling(): boolean {
    return this.spoolUse !== undefined;
  }

  /** Opened at first use, so that snapshots work without it. */
  get journal(): Journal {
    if (!this.opened) {
      this.opened = new Journal(join(this.dataDir, 'journal.db'), (run) => {
        // Whichever process brings a message or an abort, the hooks of the run's agent must notice.
        if (owesAgent(run) && run.owner === this.id && !this.isSpooling)
          setBell(this.home, run.id, true);
      });
      this.takeInSpool();
    }
    return this.opened;
  }

  /** What was found damaged in the journal, if it was opened. */
  get damage(): string[] {
    return this.opened?.damage ?? [];
  }

  /** This repository on this machine: the `owner` of its runs, claims and lessons. */
  get id(): string {
    return this.journal.getMeta<string>('id') ?? basename(this.homeDataDir);
  }

  get link(): Link | undefined {
    try {
      this.knownLink ??= { value: resolveLink(this.home, this.homeDataDir, this.env) };
    } catch (error) {
      // A sandbox may hide WAYPOST_HOME altogether.
      if (!this.isSpooling || !isUnwritable(error)) throw error;
    }
    return this.knownLink?.value;
  }

  get authority(): Authority {
    return this.link ? 'server' : 'local';
  }

  get person(): string {
    const signedIn = (): string | undefined =>
      this.link && readLogins(this.home).find((login) => login.token === this.link?.token)?.person;
    return (this.knownPerson ??= signedIn() || gitUserName(this.root) || accountName(this.env));
  }

  get actor(): Actor {
    return this.agent ? { kind: 'agent', name: this.agent } : { kind: 'person', name: this.person };
  }

  /** The fields of `run.started` that say who runs it, where, and on which commit. */
  runContext(): RunContext {
    const { authority, id: owner, person, machine } = this;
    return { authority, owner, person, machine, ...gitInfo(this.root) };
  }

  /**
   * Saves facts in one transaction, and has them sent in the background. It may be called inside
   * `journal.transaction`. A draft whose id the journal already has is passed over.
   */
  record(drafts: Draft[], by: Door['by'] = 'command'): WaypostEvent[] {
    this.secrets.note();
    const now = new Date().toISOString();
    const events = drafts.map(
      ({ id = randomUUID(), at = now, actor = this.actor, ...rest }) =>
        ({ id, at, actor, ...rest }) as WaypostEvent,
    );
    this.journal.append(events, { by, workspace: this.id });
    events.forEach((event) => this.noteNews(event));
    this.send();
    return events;
  }

  /** Takes in what a sandboxed agent left. Opening the journal does so; long commands repeat it. */
  takeInSpool(): void {
    if (!this.isSpooling && takeInSpool(this) > 0) this.send();
  }

  /** The workspace in another folder, for the same caller. */
  openAt(dir: string): Workspace {
    return openWorkspace({ ...this.options, dir, project: undefined });
  }

  lockPath(name: string): string {
    return join(this.dataDir, 'locks', `${name}.lock`);
  }

  /** Reads the link again, after `login`, `link` or news from the server. */
  reloadLink(): void {
    this.knownLink = this.knownPerson = undefined;
  }

  close(): void {
    this.opened?.close();
    this.opened = undefined;
    this.spoolUse?.release();
  }

  private noteNews({ type, data }: WaypostEvent): void {
    const snapshot = type === 'checkpoint.saved' && data.snapshot;
    if (!snapshot && type !== 'run.finished') return;
    this.news ??= { saves: [], hasEndedRun: false };
    if (snapshot) this.news.saves.push(snapshot);
    else this.news.hasEndedRun = true;
  }

  private send(): void {
    if (!this.isSpooling && this.link?.token) this.options.startSender?.(this);
  }
}

/** A project's name is the one that it is linked to, or else the name of its folder. */
function locateProject(name: string, here: Location, env: Env): Location {
  const home = waypostHome(env);
  const known = knownRepositories(home, env).map(({ anchor, dataDir }) => ({
    anchor,
    name: readStoredLink(dataDir)?.project ?? basename(anchor),
  }));
  const matches = known.filter((each) => each.name.toLowerCase() === name.toLowerCase());
  const namedHere =
    [env.WAYPOST_PROJECT, basename(here.anchor)].includes(name) && matches.length === 0;
  if (namedHere || matches.some(({ anchor }) => anchor === here.anchor)) return here;
  const [match, other] = matches;
  if (match && !other) return locate(match.anchor, true);
  if (other) {
    const folders = matches.map(({ anchor }) => `  ${anchor}`).join('\n');
    const message = `Several folders belong to the project "${name}":\n${folders}`;
    throw new WaypostError('ambiguous', message, 'Name one with --workspace.');
  }
  const names = [...new Set(known.map((each) => each.name))].sort().join(', ') || 'none';
  throw new WaypostError(
    'not_found',
    `No folder on this machine belongs to the project "${name}". Known projects: ${names}.`,
    `Run \`waypost link ${name}\` in its folder.`,
  );
}

export function openWorkspace(options: WorkspaceOptions = {}): Workspace {
  const cwd = options.cwd ?? process.cwd();
  const here = locate(resolve(cwd, options.dir ?? '.'), options.dir !== undefined);
  const location = options.project
    ? locateProject(options.project, here, options.env ?? process.env)
    : here;
  return new Workspace(location, options);
}
