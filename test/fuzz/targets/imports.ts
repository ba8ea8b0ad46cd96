// Other tools' files, and archives. Whatever is imported must be events that a server takes.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { parseEvent } from '@/lib/domain/model/events';
import { importPath } from '@/lib/importers';
import * as sources from '../../import/support/sources';
import { seeded, type Random } from '../../support/random';
import { Sandbox } from '../../support/sandbox';
import { mutateBytes, mutateJson, mutateLines, mutateText } from '../mutate';
import { target, unlessRefused } from '../target';
import { MARKDOWN } from './texts';

type Files = Record<string, string>;

const PROJECTS: Files[] = [
  {
    [`.automatosx/checkpoints/${sources.RUN_ID}/checkpoint.json`]: sources.checkpointJson([
      'completed',
      'error',
      'queued',
    ]),
    '.automatosx/agents/api.yaml': sources.PROFILE,
    '.automatosx/teams/platform.yaml': sources.TEAM,
    'automatosx.config.json': sources.SETTINGS,
  },
  sources.SESSION_FILES,
  { 'quality_reports/checkpoints/limit.md': sources.HANDOFF, 'MEMORY.md': sources.MEMORY },
];

function mutateOne(random: Random, files: Files): Files {
  // Larger files have more that can go wrong.
  const [name] = [random.pick(Object.keys(files)), random.pick(Object.keys(files))].sort(
    (a, b) => files[b].length - files[a].length,
  );
  const text = files[name];
  const values = () => text.trim().split('\n');
  const mutated = name.endsWith('.jsonl')
    ? mutateLines(
        random,
        values().map((line) => JSON.parse(line)),
      )
    : name.endsWith('.json')
      ? mutateJson(random, JSON.parse(text))
      : mutateText(random, text, MARKDOWN);
  return { ...files, [name]: mutated };
}

async function expectImport(sandbox: Sandbox, path: string) {
  const workspace = sources.workspaceOf(sandbox);
  try {
    await unlessRefused(() => importPath(workspace, sandbox.path(path)));
    const events = workspace.journal.events();
    for (const event of events) {
      const parsed = parseEvent(event);
      assert(parsed.ok || parsed.status !== 'rejected', `A server would refuse ${event.type}.`);
    }
    await unlessRefused(() => importPath(workspace, sandbox.path(path)));
    assert.equal(workspace.journal.events().length, events.length, 'A second import added more.');
  } finally {
    workspace.close();
    await sandbox.remove();
  }
}

const projects = target<Files>({
  perSecond: 15,
  generate: (random) => mutateOne(random, random.pick(PROJECTS)),
  check: (files) => expectImport(new Sandbox(files), '.'),
});

const COLUMNS = {
  tasks: ['status', 'id', 'title', 'body', 'created_by', 'created_on', 'claimed_by', 'claimed_at'],
  comments: ['subject_type', 'subject_id', 'author', 'at', 'body', 'reply_to'],
  runs: ['id', 'subject_id', '"by"', 'model', 'started_at', 'ended_at', 'result'],
  task_links: ['task', 'relation', 'external_id'],
};

const trackers = target({
  perSecond: 15,
  generate(random) {
    const [table, columns] = random.pick(Object.entries(COLUMNS));
    const column = random.pick(columns);
    const text = mutateText(random, random.pick(['T12', '2026-10-01T10:00:00-04:00']));
    const quoted = `'${text.replace(/['\0]/g, '')}'`;
    const value = random.pick(['NULL', "''", '9e999', '-1', "x'ff00'", "'T12'", quoted, quoted]);
    const change = `UPDATE ${table} SET ${column} = ${value} WHERE rowid <= ${1 + random.below(3)}`;
    return random.oneIn(8) ? `ALTER TABLE ${table} DROP COLUMN ${column}` : change;
  },
  check(statement) {
    const sandbox = new Sandbox();
    sources.tracker(sandbox.path('work.db')).exec(statement).close();
    return expectImport(sandbox, 'work.db');
  },
});

function entriesOf(file: string): Files {
  const tar = (...args: string[]) => execFileSync('tar', args, { encoding: 'utf8' });
  const names = tar('-tzf', file).trim().split('\n');
  return Object.fromEntries(names.map((name) => [name, tar('-xzOf', file, name)]));
}

let archived: Files | undefined;

const archives = target<{ entries: Files; damage?: number }>({
  perSecond: 8,
  generate(random) {
    archived ??= entriesOf('test/formats/fixtures/archive-1.waypost.tgz');
    if (random.oneIn(5)) return { entries: archived, damage: random.below(2 ** 30) };
    return { entries: mutateOne(random, archived) };
  },
  async check({ entries, damage }) {
    const tar = pack();
    for (const [name, text] of Object.entries(entries))
      tar.entry({ name, mtime: new Date(0) }, text);
    tar.finalize();
    const whole = await buffer(tar);
    const bytes = damage === undefined ? whole : mutateBytes(seeded(damage), whole);
    await expectImport(new Sandbox({ 'shop.tgz': gzipSync(bytes) }), 'shop.tgz');
  },
});

export const importTargets = { 'imported projects': projects, trackers, archives };
