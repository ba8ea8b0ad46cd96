// What happens to a laptop while the CLI works on it.
import assert from 'node:assert';
import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { startProxy } from '../../support/proxy';
import { releasedCli } from '../../support/released-cli';
import { CLI } from '../../support/sandbox';
import { mountSmallDisk } from '../../support/small-disk';
import { CANNOT_MOUNT } from '../tally';
import { Laptop, profileOf, type Story } from './laptop';

export const fullDisk: Story = async (scene, size) => {
  const { random, tally } = scene;
  const names = Array.from({ length: size }, (_, n) => `s${n}`);
  const laptop = new Laptop(scene, profileOf(names));
  const disk = mountSmallDisk(laptop.home, 16);
  if (!disk) return void (tally.skipped['laptop disk full'] = CANNOT_MOUNT);
  /** The command's value, unless it had no room. */
  async function withLittleRoom(args: string[], kilobytes: number) {
    disk!.fill(random.below(kilobytes) * 1024);
    const { code, stdout, output } = await laptop.run(['--json', ...args]);
    disk!.makeRoom();
    if (/disk is full/.test(output)) tally.count('laptop disk full');
    else assert.equal(code, 0, output);
    return code === 0 ? JSON.parse(stdout) : undefined;
  }
  try {
    const saves: { id: string; text: string }[] = [];
    const latestRun = () =>
      laptop.inspect((journal) => journal.latest('run', { where: { kind: 'pipeline' } }));
    const goOn = async () => {
      const run = await latestRun();
      return run ? ['resume', run.id] : ['run', 'p', 'a'];
    };
    for (let n = 0; n < size / 2; n += 1) {
      const text = randomBytes(60_000).toString('hex');
      laptop.write({ 'data.txt': text });
      const save = ['checkpoint', 'save', `Data ${n}`];
      const { id } = (await withLittleRoom(save, n === 0 ? 50 : 300)) ?? (await laptop.json(save));
      saves.push({ id, text });
      await withLittleRoom(await goOn(), 600);
      await withLittleRoom(['sync'], 200);
    }
    await laptop.ok(await goOn());
    await laptop.expectEachStageOnce((await latestRun())!.id, names);
    for (const { id, text } of saves) assert((await laptop.savedText(id, 'data.txt')) === text);
    await laptop.expectAllSent();
  } finally {
    disk.unmount();
  }
};

/** Ann works on with no network, while Bob takes her run over and finishes it. */
export const takeOverOffline: Story = async (scene, size) => {
  const proxy = await startProxy(scene.server.port);
  const names = ['plan', 'build', 'ship'];
  const files = profileOf(names, (name) => name !== 'ship');
  const asked = (laptop: Laptop, id: string) =>
    laptop.inspect((journal) => journal.get('run', id)!.openApprovalIds[0]);
  const goOn = (laptop: Laptop, ...args: string[]) => laptop.run([...args, '--no-wait']);
  try {
    for (let n = 0; n < size / 10; n += 1) {
      const [ann, bob] = [new Laptop(scene, files), new Laptop(scene, files)];
      ann.env.WAYPOST_URL = proxy.url;
      const { id } = JSON.parse((await goOn(ann, '--json', 'run', 'p', 'a')).stdout);
      await ann.ok(['sync']);
      await scene.approve(await asked(ann, id));
      await ann.ok(['sync']);

      proxy.decide = () => 'refuse';
      assert.equal((await goOn(ann, 'resume', id)).code, 3);
      const hers = await ann.inspect((journal) => journal.get('run', id)!.lastSnapshot!.id);
      const taken = await goOn(bob, 'resume', id, '--take-over', '-y');
      assert.equal(taken.code, 3, taken.output);
      scene.tally.count('take-over while the owner is offline');
      await bob.ok(['sync']);

      const annReturns = async () => {
        proxy.decide = () => 'pass';
        await goOn(ann, 'resume', id);
      };
      const isEarly = scene.random.oneIn(2);
      await scene.approve(await asked(bob, id));
      if (isEarly) await annReturns();
      await bob.ok(['resume', id]);
      await bob.expectAllSent();
      if (!isEarly) await annReturns();
      await ann.expectAllSent();

      assert.deepEqual(ann.marks(), ['plan 1', 'build 1'], "Bob's approval let Ann go on.");
      assert.deepEqual(bob.marks(), ['build 1', 'ship 1']);
      assert.equal(await ann.savedText(hers, 'build.txt'), 'build\n');
      for (const laptop of [ann, bob]) {
        const ended = await laptop.inspect((journal) => [
          journal.get('run', id)!.status,
          ...journal.list('attempt', { stream: id }).map(({ stage }) => stage),
        ]);
        assert.deepEqual(ended, ['completed', ...names]);
      }
    }
  } finally {
    proxy.stop();
  }
};

/** The two take turns at one WAYPOST_HOME, and a teammate who has not upgraded shares the server. */
export const releasedBeside: Story = async (scene, size) => {
  const { random, tally } = scene;
  const kind = 'released CLI beside the new one';
  const released = releasedCli();
  if (!released) return void (tally.skipped[kind] = "this checkout lacks the release's commit");
  const names = Array.from({ length: 2 + Math.floor(size / 4) }, (_, n) => `s${n}`);
  const files = profileOf(names, (name) => name !== names.at(-1));
  const [laptop, teammate] = [new Laptop(scene, files), new Laptop(scene)];
  laptop.cli = teammate.cli = released;
  /** The laptop, with the version that did not run its last command. */
  const other = () => {
    laptop.cli = laptop.cli === CLI ? released : CLI;
    tally.count(kind);
    return laptop;
  };
  const either = () => (random.oneIn(2) ? other() : laptop);

  const { id } = JSON.parse((await laptop.run(['--json', 'run', 'p', 'a', '--no-wait'])).stdout);
  const saves: { id: string; text: string }[] = [];
  for (const name of names.slice(1)) {
    const text = `${name} ${random.below(2 ** 30)}\n`;
    laptop.write({ 'price.txt': text });
    const [saved] = await Promise.all([
      either().json(['checkpoint', 'save', name]),
      other().ok(['task', 'add', `Ours before ${name}`]),
      teammate.ok(['task', 'add', `Theirs before ${name}`]).then(() => teammate.ok(['sync'])),
    ]);
    saves.push({ id: saved.id, text });
    rmSync(laptop.path('price.txt'));
    await Promise.all([laptop.ok(['sync']), other().ok(['sync'])]);
    assert(!laptop.marks().some((mark) => mark.startsWith(`${name} `)), 'A pause was passed.');
    await scene.approve(
      await laptop.inspect((journal) => journal.get('run', id)!.openApprovalIds[0]),
    );
    const { code, output } = await either().run(['resume', id, '--no-wait']);
    assert.equal(code, name === names.at(-1) ? 0 : 3, output);
  }
  await laptop.expectEachStageOnce(id, names);
  for (const each of [other(), teammate]) {
    await each.expectAllSent();
    assert.equal((await each.json(['runs', 'show', id])).status, 'completed');
    const tasks = await each.inspect((journal) => journal.list('task'));
    assert.equal(tasks.length, 2 * saves.length);
  }
  for (const save of saves) {
    laptop.write({ 'price.txt': '' });
    await other().ok(['checkpoint', 'restore', save.id, '-y']);
    assert.equal(laptop.read('price.txt'), save.text);
  }
};
