import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ensureUser } from '@/lib/server/features/accounts/operator';
import { listProjects } from '@/lib/server/features/accounts/projects';
import { hashSecret } from '@/lib/server/features/accounts/secrets';
import { createSession } from '@/lib/server/features/accounts/sessions';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { checkIntegrity } from '@/lib/server/features/maintenance/check';
import { openInstallation } from '@/lib/server/features/maintenance/installation';
import { backUp } from '@/lib/server/features/maintenance/transfer/backup';
import { moveToPostgres } from '@/lib/server/features/maintenance/transfer/move';
import { restore, verifyBackup } from '@/lib/server/features/maintenance/transfer/restore';
import { addDevice, listDevices } from '@/lib/server/features/notifications/devices';
import { vapidKeys } from '@/lib/server/features/notifications/vapid';
import { search } from '@/lib/server/features/search';
import { readBlob } from '@/lib/server/store/blobs';
import { connect, db } from '@/lib/server/store/db';
import { pausedRun } from '../support/events';
import { newProject } from '../support/project';
import {
  damage,
  enter,
  finishedRun,
  hashOf,
  hasServices,
  newInstallation,
  temporaryFolder,
} from './support';

/** Returns a check that a phone would still get its messages. None is sent: its person is in no project. */
async function subscribePhone() {
  const { id: userId } = await ensureUser('phone@example.com', {});
  const holder = { userId, sessionHash: hashSecret(await createSession(userId)) };
  const keys = await vapidKeys();
  const subscription = { endpoint: 'https://push.example/1', keys: { p256dh: 'p', auth: 'a' } };
  const id = await addDevice(holder, { name: 'Phone', subscription });
  return async () => {
    expect(await vapidKeys()).toEqual(keys);
    expect(await listDevices(holder)).toMatchObject([{ id, needsSignIn: false }]);
  };
}

async function installationWithWork(kind: 'sqlite' | 'postgres') {
  const installation = await newInstallation(kind);
  await enter(installation);
  const project = await newProject();
  const paused = pausedRun({ title: 'Überweisung \0 prüfen \ud800' });
  await project.push(...paused.events);
  await finishedRun(project, { artifacts: ['a plan', 'a report'] });
  return { installation, project, paused, expectPhone: await subscribePhone() };
}

async function backupOfWork() {
  const work = await installationWithWork('sqlite');
  return { ...work, folder: (await backUp(temporaryFolder())).path };
}

test('a backup with a changed or missing byte is refused, and nothing is restored', async () => {
  const { folder, project, expectPhone } = await backupOfWork();
  const blobs = join(folder, 'blobs', project.id, hashOf('a plan').slice(0, 2));
  const [blob, database] = [join(blobs, readdirSync(blobs)[0]!), join(folder, 'waypost.db')];
  await enter(await newInstallation('sqlite'));

  for (const file of [blob, database]) {
    const original = readFileSync(file);
    writeFileSync(file, Buffer.concat([original.subarray(0, -1), Buffer.from('!')]));
    await expect(restore(folder)).rejects.toThrow('This backup is damaged');
    rmSync(file);
    await expect(restore(folder)).rejects.toThrow('missing');
    writeFileSync(file, original);
  }
  expect(await db().project.count()).toBe(0);
  expect(await restore(folder)).toMatchObject({ projects: 1, blobs: 2 });
  await expectPhone();
});

test("a restore refuses a database in use, another server's store, a newer backup and an unfinished one", async () => {
  const { folder, installation } = await backupOfWork();
  await expect(restore(folder)).rejects.toThrow('already holds projects');
  await expect(backUp(folder)).rejects.toThrow('is not empty');

  await enter({ ...installation, DATABASE_URL: `file:${temporaryFolder()}/new.db` });
  await expect(restore(folder)).rejects.toThrow('already holds blobs');
  await restore(folder, { reuseStorage: true });

  const manifest = join(folder, 'manifest.json');
  writeFileSync(manifest, readFileSync(manifest, 'utf8').replace('"version": 1', '"version": 2'));
  await expect(verifyBackup(folder)).rejects.toThrow('newer version');
  rmSync(manifest);
  await expect(verifyBackup(folder)).rejects.toThrow('not a finished backup');
});

test('a damaged blob is named, and does not stop the backup of everything else', async () => {
  const { project } = await installationWithWork('sqlite');
  await damage(project.id, hashOf('a plan'));
  const backup = await backUp(temporaryFolder());
  expect(backup).toMatchObject({ blobs: 1, damagedBlobs: [hashOf('a plan')] });

  await enter(await newInstallation('sqlite'));
  await restore(backup.path);
  expect(await checkIntegrity(await listProjects())).toMatchObject({ ok: true, blobs: 1 });
});

test.skipIf(!hasServices)(
  'an installation moves to PostgreSQL and S3, and work goes on there',
  async () => {
    const { installation, project, paused, expectPhone } = await installationWithWork('sqlite');
    const before = await db().event.findMany({ orderBy: { seq: 'asc' } });
    const target = await newInstallation('postgres');
    const options = { databaseUrl: target.DATABASE_URL!, storageUrl: target.WAYPOST_STORAGE_URL };

    const server = connect(`file:${installation.WAYPOST_DATA}/waypost.db`);
    await server.client.project.count();
    await expect(moveToPostgres(options)).rejects.toThrow('A server is using this database');
    await server.close();
    expect(await moveToPostgres(options)).toMatchObject({
      projects: 1,
      blobs: 2,
      damagedBlobs: [],
    });
    await expect(openInstallation()).rejects.toThrow('has moved to PostgreSQL');

    await enter(target);
    await expectPhone();
    expect(await db().event.findMany({ orderBy: { seq: 'asc' } })).toEqual(before);
    expect(String(await readBlob(project.id, hashOf('a plan'), 100))).toBe('a plan');
    expect((await search(project.id, 'Überweisung')).hits).toMatchObject([{ id: paused.runId }]);
    const approve = {
      type: 'approval.decide',
      approvalId: paused.approvalId,
      choice: 'approve',
    } as const;
    expect(await runDecision(project.person(), approve)).toMatchObject({ ok: true });
    await finishedRun(project, { artifacts: ['after the move'] });
    expect(await checkIntegrity(await listProjects())).toMatchObject({ ok: true, blobs: 3 });
  },
);
