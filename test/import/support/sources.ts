// Other tools' files, written from what is known of their formats.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Sqlite } from '@/lib/sqlite';
import { importPath } from '@/lib/importers';
import { openWorkspace } from '@/lib/local/store/workspace/workspace';
import type { Sandbox } from '../../support/sandbox';

export { checkpointJson, RUN_ID } from './automatosx-run';

export function workspaceOf(sandbox: Sandbox) {
  return openWorkspace({ dir: sandbox.root, env: sandbox.env });
}

export async function importInto(sandbox: Sandbox, path = '.', options = {}) {
  const workspace = workspaceOf(sandbox);
  const report = await importPath(
    workspace,
    path.startsWith('/') ? path : sandbox.path(path),
    options,
  );
  const { imported, unchanged, skipped } = report;
  return {
    report,
    counts: { imported, unchanged, skipped },
    journal: workspace.journal,
    workspace,
  };
}

/** Changes when any file below the folder is added, removed or altered. */
export function fingerprint(folder: string) {
  const hash = createHash('sha256');
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  for (const file of files.map((entry) => join(entry.parentPath, entry.name)).sort())
    hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

/** The ways in which editors and shells save the same text. */
export const SAVED_AS: Record<string, (text: string) => string | Buffer> = {
  'a byte-order mark': (text) => `\ufeff${text}`,
  'UTF-16 and CRLF, from PowerShell': (text) =>
    Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16 big-endian': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'no last line break': (text) => text.trimEnd(),
};

export const PROFILE = `name: api
role: Service engineer
description: Builds the service
team: platform
systemPrompt: |
  You build small services. Café rules apply.
abilities: [http]
stages:
  - name: design
    description: Design the endpoint
    key_questions: [Who calls it?]
    outputs: [A short design]
    temperature: 0.2
  - name: build
    description: Build it
    checkpoint: true
    maxRetries: 3
  - name: document
    description: Describe it
`;

export const TEAM =
  'name: platform\nprovider:\n  primary: gemini-cli\n  fallbackChain: [gemini, openai]\n';

export const SETTINGS = JSON.stringify(
  {
    memory: { maxEntries: 10 },
    execution: {
      stages: {
        enabled: false,
        checkpointPath: '.automatosx\\saved',
        cleanupAfterDays: 30,
        prompts: { locale: 'en' },
      },
    },
  },
  null,
  2,
);

const lines = (...rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export const SESSION = '_code_agent/20260610-rate-limit';
export const SESSION_LOG = lines(
  {
    ts: '2026-06-10T09:00:00Z',
    phase: '7',
    step: '7.10',
    agent: 'developer',
    event: 'start',
    summary: 'Plan the limit',
  },
  {
    at: '2026-06-10T09:01:00Z',
    type: 'lane',
    agent: 'coordinator',
    payload: { flow: 'short', lane_decision_source: 'human' },
  },
  {
    ts: '2026-06-10T09:05:00Z',
    phase: '7',
    step: '7.10',
    agent: 'developer',
    event: 'gate_fail',
    summary: 'test-gate',
  },
  {
    at: '2026-06-10T09:05:00Z',
    type: 'gate',
    agent: 'developer',
    payload: { gate: 'test-gate', result: 'fail', task: 'task-142' },
  },
  {
    ts: '2026-06-10T09:06:00Z',
    phase: '7',
    step: '7.10',
    agent: 'developer',
    event: 'paused_for_tea',
    summary: 'back soon',
  },
  {
    ts: '2026-06-10T09:10:00Z',
    phase: '7',
    step: '7.10',
    agent: 'developer',
    event: 'done',
    summary: 'Planned',
  },
);

export const SESSION_FILES = {
  [`${SESSION}/state.json`]:
    '{\n  "session": "20260610-rate-limit",\n  "branch": "feature/limit",\n  "owner_agent": "coordinator",\n  "spec_kit": { "v": 2 }\n}\n',
  [`${SESSION}/events.jsonl`]: SESSION_LOG,
  [`${SESSION}/steps/7/7.10/input.md`]: 'See the requirement.\n',
  [`${SESSION}/steps/7/7.10/logs.md`]: 'read the code\nwrote the plan\n',
};

export const HANDOFF = `---
date: 2026-05-04
branch: feature/limit
status: in_progress
author: Demo Developer
session-end: late
---
# Checkpoint — Rate limit
## Goal (one sentence)
Limit requests for each client.
## File pointers
- \`src/limit.ts:12\` — the bucket
## Open questions
- Q1: Per token or per address?
## Budget
Two days, café included.
## Next 1–3 actions
1. Add the header

[LEARN:testing] proposed: Fake the clock in limiter tests
`;

export const MEMORY = `# Memory

Add a \`[LEARN:category]\` entry when corrected.

## Limits (2026-05-01)

[LEARN:rate-limits] Count by token. **Why:** Addresses are shared.
`;

export function tracker(file: string) {
  mkdirSync(dirname(file), { recursive: true });
  const db = new Sqlite(file);
  db.pragma('journal_mode = WAL');
  db.exec(`
    CREATE TABLE tasks (status TEXT, id TEXT, title TEXT, body TEXT, created_by TEXT, created_on TEXT, claimed_by TEXT, claimed_at TEXT, mood TEXT);
    CREATE TABLE comments (id INTEGER PRIMARY KEY, subject_type TEXT, subject_id TEXT, author TEXT, at TEXT, body TEXT, reply_to INTEGER);
    CREATE TABLE runs (id TEXT, subject_type TEXT, subject_id TEXT, "by" TEXT, model TEXT, started_at TEXT, ended_at TEXT, result TEXT);
    CREATE TABLE task_links (task TEXT, relation TEXT, external_id TEXT);
    CREATE TABLE goals (id TEXT);
    INSERT INTO goals VALUES ('G1');
    INSERT INTO tasks VALUES
      ('in-progress', 'T12', 'Add a limit', 'For checkout', 'lead', '2026-10-01T09:00:00-04:00', 'builder', '2026-10-01T10:00:00-04:00', 'calm'),
      ('accepted', 'T13', 'Pick a store', NULL, 'lead', '2026-10-01', 'scout', '2026-10-02T10:00:00-04:00', NULL),
      ('todo', 'T14', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    INSERT INTO task_links VALUES ('T13', 'blocks', 'T12');
    INSERT INTO comments VALUES
      (1, 'task', 'T12', 'builder', '2026-10-01T11:00:00-04:00', 'Checkpoint: done bucket; tests; open header; next docs', NULL),
      (2, 'task', 'T12', 'lead', '2026-10-01T16:30:00+02:00', 'Earlier, though it sorts later', NULL),
      (3, 'run', 'R1', 'builder', '2026-10-01T11:00:01-04:00', 'wrote the bucket', NULL),
      (4, 'bug', 'B1', 'lead', '2026-10-01T12:00:00-04:00', 'On a bug', NULL);
    INSERT INTO runs VALUES ('R1', 'task', 'T12', 'builder', 'small', '2026-10-01T10:00:00-04:00', NULL, NULL);
  `);
  return db;
}

/** A shadow store as PraisonAI makes it: not bare, with the project as its work tree. */
export function shadowStore(sandbox: Sandbox, folder: string) {
  const gitdir = join(folder, '0123456789ab/.git');
  const who = {
    GIT_AUTHOR_NAME: 'PraisonAI Checkpoints',
    GIT_AUTHOR_DATE: '2026-03-01T10:00:00Z',
    GIT_DIR: gitdir,
  };
  const git = (...args: string[]) =>
    execFileSync('git', args, {
      cwd: sandbox.root,
      env: { ...sandbox.env, ...who } as any,
      encoding: 'utf8',
    }).trim();
  mkdirSync(gitdir, { recursive: true });
  git('init', '-q');
  git('config', 'core.bare', 'false');
  git('config', 'core.worktree', sandbox.root);
  execFileSync('sh', ['-c', `printf '.git\\n.env\\n*.log\\n' > "$0/info/exclude"`, gitdir]);
  git('commit', '-q', '--allow-empty', '-m', 'Initial checkpoint');
  const save = (message: string, files: Record<string, string>) => {
    sandbox.write(files);
    git('add', '-A');
    git('commit', '-q', '-m', message);
    return git('rev-parse', 'HEAD');
  };
  return { gitdir, git, save };
}
