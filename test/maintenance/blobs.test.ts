import { randomBytes } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { collectBlobs, collectStrays } from '@/lib/server/features/maintenance/collect';
import { readUsage, savePolicy } from '@/lib/server/features/maintenance/policy';
import * as reachable from '@/lib/server/features/maintenance/reachable';
import { holdingCollection } from '@/lib/server/features/maintenance/turns';
import { blobResponse, missingBlobs, putBlob, putBlobs, readBlob } from '@/lib/server/store/blobs';
import { newKey, objectStore } from '@/lib/server/store/blobs/objects';
import { newProject } from '../support/project';
import {
  age,
  chunks,
  damage,
  finishedRun,
  hashOf,
  objectsOf,
  onEachSetUp,
  put,
  putTree,
} from './support';

const read = async (projectId: string, hash: string) =>
  (await readBlob(projectId, hash, 1e9))?.toString();

onEachSetUp(() => {
  test('a blob comes back whole or in part, and only in its own project', async () => {
    const [{ id }, other] = [await newProject(), await newProject()];
    const content = randomBytes(300_000);
    const hash = hashOf(content);
    await putBlob(id, chunks(content.subarray(0, 1000), content.subarray(1000)), { hash });

    expect((await readBlob(id, hash, 1e9))?.equals(content)).toBe(true);
    expect(await readBlob(id, hash, 10)).toEqual(content.subarray(0, 10));
    const tail = await blobResponse(
      new Request('http://localhost', { headers: { range: 'bytes=-5' } }),
      id,
      hash,
    );
    expect([tail.status, tail.headers.get('content-range')]).toEqual([
      206,
      'bytes 299995-299999/300000',
    ]);
    expect(Buffer.from(await tail.arrayBuffer())).toEqual(content.subarray(-5));
    expect(await read(id, await put(id, ''))).toBe('');
    expect(await missingBlobs(other.id, [hash])).toEqual([hash]);
    expect(await read(other.id, hash)).toBeUndefined();
  });

  test('a masked copy is kept for as long as a listing names it', async () => {
    const project = await newProject();
    const [blob, unused] = [await put(project.id, 'key = [masked]'), await put(project.id, 'old')];
    const file = {
      name: 'a',
      type: 'file',
      mode: 0o644,
      bytes: 9,
      version: 'v',
      withheld: 'secret',
    };
    const entries = [{ ...file, masked: { blob, bytes: 14 } }];
    await finishedRun(project, { listing: await put(project.id, JSON.stringify({ entries })) });
    await age(project.id, 30);
    await collectBlobs(project.id);
    expect(await missingBlobs(project.id, [blob, unused])).toEqual([unused]);
  });

  test('bytes that do not match their hash, or that break off, leave nothing behind', async () => {
    const { id } = await newProject();
    const hash = hashOf('the right bytes');
    async function* brokenOff() {
      yield* chunks('the ', 'right');
      throw new Error('connection lost');
    }
    const invalid = { code: 'invalid' };
    await expect(
      putBlob(id, chunks('the wrong', ' bytes'), { hash, bytes: 15 }),
    ).rejects.toMatchObject(invalid);
    await expect(putBlob(id, chunks(), { hash, bytes: 0 })).rejects.toMatchObject(invalid);
    await expect(putBlob(id, brokenOff(), { hash, bytes: 15 })).rejects.toThrow('connection lost');
    const batch = [
      { hash: hashOf('good'), content: Buffer.from('good') },
      { hash, content: Buffer.from('bad') },
    ];
    await expect(putBlobs(id, batch)).rejects.toMatchObject(invalid);

    expect(await missingBlobs(id, [hash, hashOf('good')])).toHaveLength(2);
    expect(await objectsOf(id)).toEqual([]);
  });

  test('ten uploads of one blob at once store and count it once', async () => {
    const { id } = await newProject();
    await Promise.all(Array.from({ length: 10 }, () => put(id, 'the same')));
    expect(await objectsOf(id)).toHaveLength(1);
    expect(await readUsage(id)).toMatchObject({ blobs: 1, bytes: 8 });
  });

  test('uploads at once fill a quota exactly, and never pass it', async () => {
    const { id } = await newProject();
    await savePolicy(id, { retentionDays: null, quotaBytes: 30 });
    const results = await Promise.allSettled([1, 2, 3, 4, 5].map((n) => put(id, `ten bytes${n}`)));
    const refused = results.filter((result) => result.status === 'rejected');
    expect(refused.map(({ reason }) => reason.code)).toEqual(['rate_limited', 'rate_limited']);
    expect(await readUsage(id)).toMatchObject({ blobs: 3, bytes: 30 });
    expect(await objectsOf(id)).toHaveLength(3);
  });

  test('a damaged blob is never served as if it were whole', async () => {
    const { id } = await newProject();
    const hash = await put(id, 'some content');
    await damage(id, hash);
    await expect(read(id, hash)).rejects.toMatchObject({ code: 'damaged' });
  });

  test("collection takes a deleted run's blobs, and spares those that another run's listings lead to", async () => {
    const project = await newProject();
    const shared = { deep: { 'kept.ts': 'in both' } };
    const doomed = await finishedRun(project, {
      artifacts: ['old plan'],
      listing: await putTree(project.id, { shared, own: { 'gone.ts': 'only in the first' } }),
    });
    await finishedRun(project, {
      artifacts: ['new plan'],
      listing: await putTree(project.id, { shared }),
    });
    await runDecision(project.person(), {
      type: 'subject.delete',
      subject: 'run',
      id: doomed.runId,
    });

    expect(await collectBlobs(project.id)).toMatchObject({ blobs: 0 });
    await age(project.id, 2);
    expect(await collectBlobs(project.id, { dryRun: true })).toMatchObject({ blobs: 4 });
    expect(await collectBlobs(project.id)).toMatchObject({ blobs: 4 });

    const contents = ['old plan', 'only in the first', 'in both', 'new plan'];
    const found = await Promise.all(contents.map((content) => read(project.id, hashOf(content))));
    expect(found).toEqual([undefined, undefined, 'in both', 'new plan']);
    expect(await objectsOf(project.id)).toHaveLength(5);
  });

  test('a client that is told a listing is there finds all below it, whenever collection runs', async () => {
    const outcomes = new Set<string>();
    for (let round = 0; round < 10; round += 1) {
      const { id } = await newProject();
      const listing = await putTree(id, { src: { 'a.ts': 'the file' } });
      await age(id, 2);
      const collecting = round === 0 ? undefined : collectBlobs(id);
      // Each round lets collection get a few queries further.
      for (let step = 1; step < round; step += 1) await readUsage(id);
      if (round === 9) await collecting;
      const isThere = (await missingBlobs(id, [listing])).length === 0;
      if (!isThere) await putTree(id, { src: { 'a.ts': 'the file' } });
      await collecting;
      await collectBlobs(id);
      expect(await read(id, hashOf('the file'))).toBe('the file');
      expect(await readUsage(id)).toMatchObject({ blobs: 3 });
      outcomes.add(isThere ? 'kept' : 'sent again');
    }
    expect(outcomes.size).toBe(2);
  });

  test('a listing that is asked about while collection looks keeps all below it', async () => {
    const { id } = await newProject();
    const listing = await putTree(id, { src: { 'a.ts': 'the file' } });
    await age(id, 2);
    const { reachableBlobs } = reachable;
    vi.spyOn(reachable, 'reachableBlobs').mockImplementationOnce(async (...args) => {
      const found = await reachableBlobs(...args);
      expect(await missingBlobs(id, [listing])).toEqual([]);
      return found;
    });
    expect(await collectBlobs(id)).toMatchObject({ blobs: 0 });
    expect(await read(id, hashOf('the file'))).toBe('the file');
    vi.restoreAllMocks();
  });

  test('collection removes nothing during a backup, or when a needed listing cannot be read', async () => {
    const project = await newProject();
    const listing = await putTree(project.id, { 'a.ts': 'needed' });
    await finishedRun(project, { listing });
    await put(project.id, 'unused');
    await age(project.id, 2);

    expect(await holdingCollection(() => collectBlobs(project.id))).toMatchObject({
      blobs: 0,
      postponed: true,
    });
    await damage(project.id, listing);
    await expect(collectBlobs(project.id)).rejects.toMatchObject({ code: 'damaged' });
    expect(await objectsOf(project.id)).toHaveLength(3);
  });

  test("what a crashed upload left is swept once it is old, but never another installation's object", async () => {
    const { id } = await newProject();
    const kept = await put(id, 'recorded');
    for (const owner of [id, 'unknown-project'])
      await objectStore().write(newKey(owner, kept), chunks('half'), 4);

    expect(await collectStrays()).toBe(0);
    expect(await collectStrays({ graceMs: -60_000 })).toBe(1);
    expect(await read(id, kept)).toBe('recorded');
    expect(await objectsOf('unknown-project')).toHaveLength(1);
  });
});
