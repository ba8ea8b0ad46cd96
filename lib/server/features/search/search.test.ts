import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ConversationScript } from '@/test/support/conversation';
import { onEachDatabase } from '@/test/support/database';
import {
  changed,
  event,
  handoffWritten,
  pausedRun,
  runStarted,
  taskCreated,
} from '@/test/support/events';
import { newProject } from '@/test/support/project';
import { db } from '../../store/db';
import { runDecision } from '../intake/decisions';
import { listRuns, type RunFilter } from '../queries/history';
import { search, type SearchOptions } from '.';
import { find } from './find';

async function searchable(...events: unknown[]) {
  const project = await newProject();
  await project.push(...events);
  const hits = async (text: string, options?: SearchOptions) =>
    (await search(project.id, text, options)).hits;
  const kinds = async (text: string) => (await hits(text)).map(({ kind }) => kind);
  return { ...project, hits, kinds };
}

onEachDatabase(() => {
  test("a turn's words and command lines lead to the turn, each once", async () => {
    const project = await searchable();
    const sharing = { sharePrompts: true, shareCommands: true };
    await db().project.update({ where: { id: project.id }, data: sharing });
    Object.assign(project.agent.project, sharing);
    const script = new ConversationScript(project.id);
    const calls = [{ detail: 'make otter' }, { detail: 'make otter', output: 'badger' }];
    const id = await script.turn({ prompt: 'Feed the walrus', answer: 'It had herring', calls });
    await project.push(...script.take());
    expect(await project.hits('walrus herring')).toMatchObject([{ kind: 'turn', id }]);
    expect(await project.hits('otter')).toMatchObject([{ kind: 'command', id }]);
    expect(await project.hits('badger')).toEqual([]);
  });

  test('the very path comes before later ones that end in it, and a folder lists its runs', async () => {
    const [exact, nested] = [runStarted(), runStarted()];
    const project = await searchable(
      exact,
      changed(exact.stream, ['src/cart.js']),
      nested,
      changed(nested.stream, ['admin/src/cart.js', 'srcs/a.js']),
    );
    for (const text of ['src/cart.js', './src/cart.js']) {
      const hits = await project.hits(text);
      expect(hits.map(({ snippet }) => snippet)).toEqual(['src/cart.js', 'admin/src/cart.js']);
    }
    for (const path of ['src', './src/'])
      expect((await listRuns(project.id, { path })).runs).toMatchObject([{ id: exact.stream }]);
  });

  test('an id, a person and an agent find what they stand for', async () => {
    const run = runStarted({ title: 'Round', person: 'Grace Hopper', agent: 'codex' });
    const [saved, task, handoff] = [changed(run.stream, []), taskCreated(), handoffWritten()];
    const mention = runStarted({ title: 'Ask Grace' });
    const project = await searchable(run, saved, task, handoff, mention);
    const found = async (text: string, options: SearchOptions = {}) =>
      (await find(project.id, text, options)).hits.map(({ id }) => id);
    for (const id of [run.stream, saved.id, task.stream, handoff.stream])
      expect(await found(id.slice(0, 8))).toEqual([id]);
    expect(await found(run.stream, { kinds: ['run'] })).toEqual([run.stream]);
    expect(await found(run.stream, { kinds: ['task'] })).toEqual([]);
    expect(await found('grace')).toEqual([run.stream, mention.stream]);
    expect(await find(project.id, 'Codex', {})).toMatchObject({
      hits: [{ id: run.stream, snippet: 'Grace Hopper (via a token) with codex' }],
      names: [{ key: 'agent', name: 'codex' }],
    });
  });

  test('the run behind a commit or a pull request comes before those that mention it', async () => {
    const [id, url] = ['ab'.repeat(20), 'https://github.com/acme/shop/pull/12'];
    const started = runStarted();
    const { stream, at } = started;
    const project = await searchable(
      started,
      event('run.finished', stream, { status: 'completed' }),
      event('run.committed', stream, { commits: [{ id, subject: 'Face it', at }] }),
      event('run.linked', stream, { url }),
      event('run.linked', stream, { url: `${url}3` }),
      ...[1, 2].map(() => runStarted({ commit: id, title: 'After #12' })),
    );
    for (const text of ['ABABABA', id, '#12']) {
      const { hits, next } = await search(project.id, text, { limit: 2 });
      const all = [...hits, ...(await project.hits(text, { cursor: next }))];
      expect(all.map((hit) => hit.stream === stream)).toEqual([true, false, false]);
    }
    const listed = async (filter: RunFilter) => (await listRuns(project.id, filter)).runs.length;
    expect(await listed({ commit: 'abababa' })).toBe(3);
    expect(await listed({ commit: 'face' })).toBe(0);
    expect(await listed({ pullRequest: `${url}/files` })).toBe(1);
    await project.push(event('run.unlinked', stream, { url }));
    expect(await listed({ pullRequest: '12' })).toBe(0);
    expect(await project.hits(url)).toEqual([]);

    // One write changes an entry and adds another, and both have some of the same terms.
    const commits = [{ id: 'cd'.repeat(20), subject: 'Face it', at }];
    await project.push(event('run.committed', stream, { commits, replaced: [id] }));
    expect(await project.hits('face')).toMatchObject([{ snippet: expect.stringMatching(/^cdcd/) }]);
    expect(await listed({ commit: 'cdcdcdc' })).toBe(1);
  });

  test('titles, notes, handoffs, comments, artifacts, paths and commits are found', async () => {
    const { events, runId, approvalId } = pausedRun({
      title: 'Throttle logins',
      commit: '9fceb02d0a',
    });
    const task = taskCreated('Upgrade the mailer');
    const note = { done: 'Wrote the walrus parser', open: '', next: '' };
    const project = await searchable(
      ...events,
      task,
      event('checkpoint.saved', runId, { kind: 'note', message: 'Note', note }),
      event('comment.added', task.stream, { subject: 'task', body: 'Ask about quotas' }),
      handoffWritten({
        markdown: `${'Filler words. '.repeat(500)}The **migration** is half done.`,
      }),
    );
    const answer = { choice: 'request_changes', comment: 'Needs a bucket' } as const;
    await runDecision(project.person(), { type: 'approval.decide', approvalId, ...answer });

    for (const [text, kind, title, snippet] of [
      ['throttle', 'run', 'Throttle logins', 'Throttle logins'],
      ['mailer', 'task', 'Upgrade the mailer', 'mailer'],
      ['walrus', 'note', 'Throttle logins', 'walrus parser'],
      ['quotas', 'comment', 'Upgrade the mailer', 'Ask about quotas'],
      ['bucket', 'comment', 'Throttle logins', 'Needs a bucket'],
      ['migration half', 'handoff', 'Where the work stands', 'is half done'],
      ['plan.md', 'artifact', 'Throttle logins', 'plan.md'],
      ['src/limit.ts', 'path', 'Throttle logins', 'src/limit.ts'],
      ['9fceb02', 'commit', 'Throttle logins', '9fceb02d0a'],
    ] as const) {
      const hit = { kind, title, snippet: expect.stringContaining(snippet) };
      expect(await project.hits(text), text).toMatchObject([hit]);
    }
    expect(await (await searchable()).hits('throttle')).toEqual([]);
  });

  test('case, accents, word humps and scripts without spaces do not hide a match', async () => {
    const project = await searchable(
      runStarted({ title: 'Café parseHTTPHeader ΟΔΟΣ 修复登录页面 snake_case' }),
    );
    for (const text of [
      'CAFE',
      'café pars',
      'http header',
      'parsehttpheader',
      'οδος',
      '登录',
      'case',
    ]) {
      expect(await project.kinds(text), text).toEqual(['run']);
    }
    for (const text of ['caf header', 'cafe missing', '_run', '注册']) {
      expect(await project.kinds(text), text).toEqual([]);
    }
  });

  test('a new title replaces the old one, and a file changed twice is one hit', async () => {
    const started = runStarted({ title: 'Draft' });
    const project = await searchable(started, changed(started.stream, ['lib/cart.ts']));
    const again = changed(started.stream, ['lib/cart.ts']);
    await project.push(event('run.updated', started.stream, { title: 'Final' }), again);

    expect(await project.hits('draft')).toEqual([]);
    expect(await project.kinds('final')).toEqual(['run']);
    expect(await project.hits('cart.ts')).toMatchObject([{ id: again.id, title: 'Final' }]);
  });

  test('old matches are found behind thousands of newer entries, newest first', async () => {
    const runs = ['Heron one', 'Heron two', 'Heron three'].map((title) => runStarted({ title }));
    const paths = (folder: string) => Array.from({ length: 1500 }, (_, i) => `${folder}/${i}.ts`);
    const busy = runs[2]!.stream;
    const project = await searchable(
      ...runs,
      changed(busy, paths('a')),
      changed(busy, paths('heron')),
    );

    const options = { kinds: ['run', 'task'], limit: 2 } as const;
    const first = await search(project.id, 'heron', options);
    const second = await search(project.id, 'heron', { ...options, cursor: first.next });
    expect([...first.hits, ...second.hits].map(({ title }) => title)).toEqual([
      'Heron three',
      'Heron two',
      'Heron one',
    ]);
    expect(second.next).toBeUndefined();
  });

  test('any text can be indexed and searched for, and finds itself', async () => {
    const syntax = [
      '"',
      "'",
      '*',
      ':*',
      '\\',
      '&',
      '|',
      '!',
      '(',
      '^',
      '?',
      '\0',
      '\ud800',
      ' ',
      ' OR ',
      ' NEAR(',
      '$1',
    ];
    const piece = fc.oneof(
      fc.constantFrom(...syntax),
      fc.string({ unit: 'binary', maxLength: 3 }),
      fc.string(),
    );
    const texts = fc.sample(fc.array(piece, { maxLength: 6 }), { seed: 7, numRuns: 120 });
    const titles = [...texts.map((pieces) => pieces.join('')), 'x'.repeat(5000), '𠀀é'.repeat(900)];
    const runs = titles.map((title) => runStarted({ title: `${title} needle` }));
    const project = await searchable(...runs);

    for (const { stream, data } of runs) {
      const hits = await project.hits(data.title, { limit: 200 });
      expect(
        hits.map((hit) => hit.stream),
        JSON.stringify(data.title),
      ).toContain(stream);
    }
    expect(await project.hits(syntax.join(''))).toEqual([]);
  });
});
