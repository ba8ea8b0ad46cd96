import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { escapePath, globSync } from 'tinyglobby';
import { messageOf } from '@/lib/domain/errors';
import type { EventData, PlannedStage } from '@/lib/domain/model';
import { resolveInside } from '../system/paths';
import { fillWithArtifacts, scratchFolder } from '../work/runs/folder';
import { recordFacts, type DrivenRun, type HeldRun } from './driven-run';

export type Collected = Omit<EventData<'artifact.saved'>, 'attemptId'>;

/** A file written this recently could be written again without its time changing. */
const CLOCK_TICK_MS = 20;

/** Every plain file below a folder, with a mark that changes when the file does. */
function scan(folder: string, prefix = ''): [path: string, mark: string, changedAt: number][] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder).flatMap((name) => {
    const stat = lstatSync(join(folder, name), { throwIfNoEntry: false });
    if (stat?.isDirectory()) return scan(join(folder, name), `${prefix}${name}/`);
    if (!stat?.isFile()) return [];
    return [[prefix + name, `${stat.ino} ${stat.size} ${stat.ctimeMs}`, stat.ctimeMs] as const];
  });
}

/** Keeps what a stage had written to `WAYPOST_ARTIFACTS` when its runner was killed. */
export async function salvageArtifacts(run: HeldRun): Promise<void> {
  const { workspace, id: stream } = run;
  const { journal, blobs } = workspace;
  const attempt = journal.latest('attempt', { stream });
  if (attempt?.status !== 'interrupted') return;
  const folder = scratchFolder(workspace, stream);
  for (const [path] of scan(folder)) {
    // An unreadable file must not stand in the way of the resume.
    const stored = await blobs.putFile(join(folder, path)).catch(() => undefined);
    if (!stored || journal.count('artifact', { stream, where: { path, blob: stored.blob } }))
      continue;
    recordFacts(run, { type: 'artifact.saved', data: { path, ...stored, attemptId: attempt.id } });
  }
}

/** Gathers what one attempt leaves: files in `WAYPOST_ARTIFACTS`, and those that its globs name. */
export class ArtifactCollector {
  /** It holds the run's earlier artifacts too, for the stage to read. */
  readonly folder: string;
  private readonly before: Map<string, { mark: string; isCertain: boolean }>;

  constructor(
    private readonly run: DrivenRun,
    private readonly planned: PlannedStage,
  ) {
    const { workspace, id } = run;
    this.folder = scratchFolder(workspace, id);
    if (!existsSync(this.folder)) fillWithArtifacts(workspace, id, this.folder);
    const recent = Date.now() - CLOCK_TICK_MS;
    this.before = new Map(
      scan(this.folder).map(([path, mark, at]) => [path, { mark, isCertain: at < recent }]),
    );
  }

  get earlier(): string[] {
    return [...this.before.keys()];
  }

  /** Stores the files' content. A file that cannot be kept is named to `warn`, and fails nothing. */
  async collect(warn: (message: string) => void): Promise<Collected[]> {
    const { workspace, id: stream } = this.run;
    const collected = new Map<string, Collected>();
    const store = async (path: string, from: string): Promise<void> => {
      try {
        const stored = await workspace.blobs.putFile(join(from, path));
        collected.set(path, {
          path,
          ...stored,
          ...(from !== this.folder && { inWorkspace: true }),
        });
      } catch (error) {
        warn(`The artifact ${path} could not be kept: ${messageOf(error)}`);
      }
    };

    for (const [path, mark] of scan(this.folder)) {
      const before = this.before.get(path);
      if (before?.mark === mark && before.isCertain) continue;
      await store(path, this.folder);
      const known = workspace.journal.latest('artifact', { stream, where: { path } });
      if (before?.mark === mark && known?.blob === collected.get(path)?.blob)
        collected.delete(path);
    }
    const written = [...collected.keys()];
    for (const path of await this.match(written, warn)) await store(path, workspace.root);
    return [...collected.values()];
  }

  private async match(written: string[], warn: (message: string) => void): Promise<Set<string>> {
    const { root } = this.run.workspace;
    const globs = this.planned.artifacts ?? [];
    const matches = new Set<string>();
    if (globs.length === 0) return matches;
    const ownFolder = this.run.settings.execution.stages.checkpointPath.replaceAll('\\', '/');
    const ignore = [
      '**/.git',
      `${escapePath(ownFolder)}/*-*-*-*-*/**`,
      '.waypost/spool/**',
      ...globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)),
    ];
    for (const glob of globs.filter((each) => !each.startsWith('!'))) {
      // A name such as app/[id]/page.tsx means itself, if there is such a file.
      const isFile = existsSync(join(root, glob)) && statSync(join(root, glob)).isFile();
      const skipped = glob.includes('node_modules') ? ignore : [...ignore, '**/node_modules'];
      const options = { cwd: root, ignore: skipped, followSymbolicLinks: false };
      const paths = isFile ? [posix.normalize(glob)] : globSync(glob, options).sort();
      if (paths.length === 0 && !written.includes(glob))
        warn(`No file matches the artifact "${glob}".`);
      for (const path of paths) {
        if (resolveInside(root, path)) matches.add(path);
        else warn(`The artifact ${path} leads out of the workspace, so it was not kept.`);
      }
    }
    return matches;
  }
}
