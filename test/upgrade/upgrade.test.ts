// What a release left behind, with a run paused in it, as scripts/make-upgrade-sample.mjs stored it.
// If one of these fails, fix the code: the samples never change.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { Sqlite } from '@/lib/sqlite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '../support/sandbox';
import { startServer, type ServerOptions } from '../support/server';
import { createPostgresDatabase, hasPostgres, runSql } from '../support/services';
import { addProject, signIn } from '../support/team-server';

const SAMPLES = join(import.meta.dirname, 'fixtures');

class Sample extends Sandbox {
  readonly dataDir: string;

  /** Only the folder's path is changed, to this one's. */
  constructor(release: string, name: string) {
    super();
    const file = join(SAMPLES, release, `${name}.tar.gz`);
    execFileSync('tar', ['--no-same-owner', '-xzf', file, '-C', this.base]);
    this.env.WAYPOST_BACKGROUND_SYNC = '0';
    const repositories = join(this.home, 'repositories');
    this.dataDir = join(repositories, fs.readdirSync(repositories)[0]);
    const key = createHash('sha256').update(`path ${this.root}`).digest('hex').slice(0, 32);
    fs.writeFileSync(join(this.home, 'index', key), basename(this.dataDir));
    const path = join(this.dataDir, 'path');
    this.replace(fs.readFileSync(path, 'utf8'), this.root, [path]);
  }

  /** As if the server had always had this address. To a new one, everything would be sent again. */
  moveServer(url: string) {
    const files = [join(this.dataDir, 'link.json'), join(this.home, 'tokens.json')];
    this.replace(JSON.parse(fs.readFileSync(files[0], 'utf8')).url, url, files);
    return JSON.parse(fs.readFileSync(files[1], 'utf8')).logins[0].token as string;
  }

  private replace(before: string, after: string, files: string[]) {
    for (const file of files)
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll(before, after));
    const journal = new Sqlite(join(this.dataDir, 'journal.db'));
    journal.prepare('UPDATE meta SET value = replace(value, ?, ?)').run(before, after);
    journal.close();
  }
}

async function expectFinished(laptop: Sandbox, id: string) {
  expect(await laptop.json(['runs', 'show', id])).toMatchObject({ status: 'completed' });
  expect(laptop.read('stages.txt')).toBe('plan\nship\n');
  expect(laptop.read('shipped.md')).toBe('# Ten percent off\n');
  expect(laptop.read('src/prices.txt')).toBe('tea 3\r\ncafé 4\r\n');
  expect([...fs.readFileSync(laptop.path('logo.bin'))]).toEqual([0, 255, 1, 254]);
}

/** A reviewer approves on the upgraded server, and the upgraded laptop goes on. */
async function finishOnServer(sample: Sample, options: ServerOptions) {
  const server = await startServer(options);
  onTestFinished(() => server.stop());
  const headers = { authorization: `Bearer ${sample.moveServer(server.url)}` };
  const events = async (): Promise<any[]> => {
    const response = await fetch(`${server.url}/api/v1/projects/shop/changes`, { headers });
    return ((await response.json()) as any).events;
  };
  const before = await events();
  const { id: approvalId, stream } = before.find(({ type }) => type === 'approval.requested');
  const reviewer = await signIn(server, 'shop');
  const verdict = await reviewer.decide({ type: 'approval.decide', approvalId, choice: 'approve' });
  expect(verdict).toMatchObject({ ok: true });

  await sample.ok(['resume', stream]);
  await sample.ok(['sync']);
  await expectFinished(sample, stream);
  const after = await events();
  expect(after.slice(0, before.length)).toEqual(before);
  const once = /^(run\.(started|finished)|approval\.|task\.created)/;
  expect(after.flatMap(({ type }) => (once.test(type) ? type : [])).sort()).toEqual([
    'approval.decided',
    'approval.requested',
    'run.finished',
    'run.started',
    'run.started',
    'task.created',
  ]);
  expect(await server.admin('check')).toMatchObject({ problems: [], awaitedBlobs: 0 });
}

describe.each(fs.readdirSync(SAMPLES))('a run that %s paused is finished', (release) => {
  test('from its journal, and the files from before it come back from its store', async () => {
    const sample = new Sample(release, 'alone');
    const { id } = await sample.json(['runs', 'show', 'last']);
    expect((await sample.run(['resume', id, '--no-wait'])).code).toBe(3);
    await sample.ok(['approve', id]);
    await sample.ok(['resume', id]);
    await expectFinished(sample, id);

    fs.rmSync(sample.path('src'), { recursive: true });
    await sample.ok(['run', '--restore', id, '-y']);
    expect(sample.git('status', '--porcelain')).toBe('');
  });

  test('from its archive, in an empty repository, and a server takes it afterwards', async () => {
    const archive = join(new Sample(release, 'alone').base, 'shop.waypost.tgz');
    const laptop = new Sandbox().commitAll();
    await laptop.ok(['import', archive, '--strict']);
    const { id } = await laptop.json(['runs', 'show', 'last']);
    expect((await laptop.run(['resume', id, '--take-over', '-y', '--no-wait'])).code).toBe(3);
    await laptop.ok(['approve', id]);
    await laptop.ok(['resume', id]);
    await expectFinished(laptop, id);

    const server = await startServer();
    onTestFinished(() => server.stop());
    const remote = await addProject(server);
    await (await laptop.link(remote)).ok(['sync']);
    const shown = await (await remote.get(`/runs/${id}`)).json();
    expect(shown).toMatchObject({ run: { status: 'completed', epoch: 2 } });
  });

  test('with its SQLite database', async () => {
    const sample = new Sample(release, 'sqlite');
    await finishOnServer(sample, { dataDir: join(sample.base, 'server') });
  });

  test.skipIf(!hasPostgres)('with its PostgreSQL database', async () => {
    const sample = new Sample(release, 'postgres');
    const { url, drop } = await createPostgresDatabase();
    onTestFinished(drop);
    await runSql(url, fs.readFileSync(join(sample.base, 'dump.sql'), 'utf8'));
    const dataDir = join(sample.base, 'server');
    await finishOnServer(sample, { dataDir, env: { DATABASE_URL: url } });
  });

  test('with its backup', async () => {
    const sample = new Sample(release, 'sqlite');
    const dataDir = join(sample.base, 'restored');
    await sample.ok(['admin', 'restore', join(sample.base, 'backup'), '--data', dataDir]);
    await finishOnServer(sample, { dataDir });
  });
});
