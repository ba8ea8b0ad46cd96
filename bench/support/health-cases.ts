// Each case sets itself up at a fraction of its full size, and returns what is to be measured.
import { LIMITS } from '@/lib/domain/model/limits';
import { sha256 } from '@/lib/server/hash';
import { putBlob } from '@/lib/server/store/blobs';
import { changed, event, handoffWritten, runStarted, taskCreated } from '../../test/support/events';
import { jsonOf, type Installation } from '../../test/support/installation';
import { distinctWords, filled, KIB, lines, numbers, shuffled, table } from './hostile';

export type Server = Awaited<ReturnType<Installation['serve']>> & Pick<Installation, 'project'>;
type Act = () => Promise<unknown>;
type Case = (server: Server, scale: number) => Promise<Act>;

const BODY = LIMITS.bodyBytes - 64 * KIB;
const TEXT = LIMITS.textChars - 16;

const times = <T>(count: number, make: (n: number) => T): T[] =>
  Array.from({ length: Math.ceil(count) }, (_, n) => make(n));

function post({ agent }: Server, path: string, body: unknown, status = 200): Act {
  const json = typeof body === 'string' ? body : JSON.stringify(body);
  return async () => {
    const answer = await agent(path, json);
    const text = await answer.text();
    if (answer.status !== status || (status === 200 && text.includes('"status":"rejected"')))
      throw new Error(`${path} answered ${answer.status}: ${text.slice(0, 500)}`);
  };
}

const pushing = (server: Server, events: unknown[]): Act => post(server, '/events', { events });

function open({ page }: Server, path: string, expected: string): Act {
  return async () => {
    const answer = await page(path);
    const text = await answer.text();
    if (!answer.ok || !text.includes(expected))
      throw new Error(`${path} answered ${answer.status} without "${expected}".`);
  };
}

const together =
  (acts: Act[]): Act =>
  () =>
    Promise.all(acts.map((act) => act()));

const comment = (stream: string, subject: 'run' | 'task', body: string) =>
  event('comment.added', stream, { subject, body });

const put = async ({ project }: Server, text: string) =>
  (await putBlob(project.id, Buffer.from(text))).hash;

async function listing(server: Server, files: Record<string, string>): Promise<string> {
  const entries = [];
  for (const [name, text] of Object.entries(files)) {
    const blob = await put(server, text);
    entries.push({ name, type: 'file', mode: 0o644, bytes: text.length, version: blob, blob });
  }
  return put(server, JSON.stringify({ entries }));
}

/** A run that went from one listing to another. */
async function runBetween(server: Server, listings: string[], paths: string[] = []) {
  const started = runStarted({ kind: 'session' });
  const { stream } = started;
  const saves = listings.map(() => changed(stream, paths));
  const shared = saves.map(({ id }, n) =>
    event('checkpoint.shared', stream, { checkpointId: id, listing: listings[n] }),
  );
  await pushing(server, [started, ...saves, ...shared])();
  return { stream, saves, diff: `/api/ui/shop/diffs?to=${saves.at(-1)?.id}` };
}

const filesOf = (count: number, name: string, text: (n: number) => string) =>
  Object.fromEntries(times(count, (n) => [`${name}${n}.json`, text(n)]));

const reordered = (count: number, seed: number): string =>
  shuffled(
    times(count, (n) => `  "key${n}": "Text ${n}",\n`),
    seed,
  ).join('');

async function fileDiff(server: Server, path: string, before: string, after: string): Promise<Act> {
  const sides = `before=${await put(server, before)}&after=${await put(server, after)}`;
  return open(server, `/api/ui/shop/diffs/file?path=${path}&${sides}&whole=true`, '"kind":"text"');
}

async function taskPage(server: Server, body: string): Promise<Act> {
  const task = event('task.created', crypto.randomUUID(), { title: 'Heavy', body });
  await pushing(server, [task])();
  return open(server, `/shop/tasks/${task.stream}`, 'Description');
}

async function withComments(server: Server, subject: 'run' | 'task', scale: number) {
  const first = subject === 'run' ? runStarted() : taskCreated();
  await pushing(server, [first])();
  const body = (n: number) => `Remark ${n} ${filled('`<a>` http://b.c ', TEXT - 16)}`;
  for (let n = 0; n < 100 * scale; n++)
    await pushing(server, [comment(first.stream, subject, body(n))])();
  return first.stream;
}

export const CASES: Record<string, Case> = {
  'An artifact of one 118 KB line of `id=1`, `next_token=none`': async (server, scale) => {
    const artifacts = [{ path: 'a.log', text: filled('id=1|next_token=none|', 118 * KIB * scale) }];
    return post(server, '/checkpoints', { message: 'Done', artifacts }, 201);
  },
  'An artifact of 8 MB of `token=`': async (server, scale) => {
    const artifacts = [{ path: 'a.log', text: filled('token="a" ', BODY * 0.8 * scale) }];
    return post(server, '/checkpoints', { message: 'Done', artifacts }, 201);
  },
  'A checkpoint whose five texts are 256 KB of `token=`': async (server, scale) => {
    const [message, title, done, next, still] = times(
      5,
      (n) => n + filled('token=a ', TEXT * scale),
    );
    return post(server, '/checkpoints', { message, title, note: { done, next, open: still } }, 201);
  },
  '8 MB of nested brackets, to two routes': async (server, scale) => {
    const deep = filled('[', (BODY / 2) * scale) + filled(']', (BODY / 2) * scale);
    return together([
      post(server, '/events', `{"events":[${deep}]}`, 422),
      post(server, '/checkpoints', deep, 413),
    ]);
  },
  '8 MB of empty objects, to two routes': async (server, scale) => {
    const wide = `[${filled('{},', BODY * scale)}{}]`;
    return together([
      post(server, '/events', `{"events":[${wide}]}`, 422),
      post(server, '/blobs/missing', `{"hashes":${wide}}`, 413),
    ]);
  },
  'A batch of 8 MB of log, all `token=`': async (server, scale) => {
    const run = runStarted();
    const attempt = event('attempt.started', run.stream, { stage: 'build' });
    const text = filled('token=a ', LIMITS.logChunkChars);
    const chunk = () => event('log.appended', run.stream, { attemptId: attempt.id, text });
    return pushing(server, [run, attempt, ...times(120 * scale, chunk)]);
  },
  'A batch of 8 MB of distinct words to index': async (server, scale) => {
    const task = taskCreated();
    const words = (n: number) => comment(task.stream, 'task', distinctWords(TEXT, n));
    return pushing(server, [task, ...times(28 * scale, words)]);
  },
  'A batch of 30 checkpoints of 2,000 paths': async (server, scale) => {
    const run = runStarted();
    const save = (n: number) =>
      changed(
        run.stream,
        times(2000, (at) => `src/part${n}/file${at}.ts`),
      );
    return pushing(server, [run, ...times(30 * scale, save)]);
  },
  'One event of 4 MB': async (server, scale) => {
    const questions = times(1000 * scale, (n) => distinctWords(3600, n));
    return pushing(server, [handoffWritten({ questions })]);
  },
  '16 batches of 500 events at once': async (server, scale) =>
    together(
      times(16 * scale, () =>
        pushing(
          server,
          times(500, () => runStarted()),
        ),
      ),
    ),
  'An upload of 8 MB in 1,000 blobs': async (server, scale) => {
    const blobs = times(1000 * scale, (n) => {
      const content = Buffer.from(distinctWords(5000, n));
      return { hash: sha256(content), base64: content.toString('base64') };
    });
    return post(server, '/blobs', { blobs }, 204);
  },
  'A Markdown table of 3,000 rows': (server, scale) => taskPage(server, table(3000 * scale)),
  'The most Markdown that a page draws': (server, scale) =>
    taskPage(
      server,
      lines(1300 * scale, (n) => `Paragraph ${n} is **bold** and has \`code\`.\n`),
    ),
  'Markdown of marks that never close, 20 pages at once': async (server, scale) =>
    together(
      await Promise.all(times(20 * scale, (n) => taskPage(server, n + filled('*a [b ', 4000)))),
    ),
  "A task's page with 100 comments of 256 KB": async (server, scale) =>
    open(server, `/shop/tasks/${await withComments(server, 'task', scale)}?all=1`, 'Remark 1 '),
  "A run's page with 100 comments of 256 KB": async (server, scale) =>
    open(server, `/shop/runs/${await withComments(server, 'run', scale)}`, 'Remark '),
  'A search that finds those comments': async (server) =>
    open(server, '/shop/search?q=remark', 'Remark'),
  'The changes feed, 8 MB at a time': async (server, scale) => {
    const { cursor } = await jsonOf(server.agent('/changes/summary?after=0'));
    await withComments(server, 'task', scale / 3);
    return () => jsonOf(server.agent(`/changes?after=${cursor}`));
  },
  'A handoff of 256 KB, with 40 pointers into a reordered file': async (server, scale) => {
    const sides = [1, 2].map((seed) =>
      listing(server, { 'a.json': reordered(40_000 * scale, seed) }),
    );
    const { saves, stream: runId } = await runBetween(server, await Promise.all(sides));
    const handoff = handoffWritten({
      markdown: filled('## Notes\n- one `a.json:1`\n\n', TEXT * scale),
      pointers: times(40 * scale, (n) => ({ path: 'a.json', line: n + 1, endLine: n + 9 })),
      checkpointId: saves[0].id,
      runId,
    });
    await pushing(server, [handoff])();
    return open(server, `/shop/handoffs/${handoff.stream}`, 'a.json');
  },
  "A failed run's page, with a log of colour codes": async (server, scale) => {
    const run = runStarted({ plan: { hash: 'plan', stages: [{ name: 'build' }] } });
    const { id: attemptId, ...attempt } = event('attempt.started', run.stream, { stage: 'build' });
    const chunk = (from: number) => {
      const text = times(3000 * scale, (n) => `\x1b[38;2;${from};${n >> 8};${n & 255}m`).join('');
      return event('log.appended', run.stream, { attemptId, text: `${text}error` });
    };
    await pushing(server, [
      run,
      { ...attempt, id: attemptId },
      ...times(4, chunk),
      event('attempt.finished', run.stream, { attemptId, status: 'failed' }),
      event('run.finished', run.stream, { status: 'failed' }),
    ])();
    return open(server, `/shop/runs/${run.stream}`, 'Lines of the error');
  },
  'The diff of 16 reordered files of 2,000 lines, and each file': async (server, scale) => {
    const [before, after] = [0, 100].map((seed) =>
      filesOf(16 * scale, 'f', (n) => reordered(2000, seed + n + scale)),
    );
    const { diff } = await runBetween(server, [
      await listing(server, before),
      await listing(server, after),
    ]);
    const each = Object.keys(before).map((name) =>
      fileDiff(server, name, before[name], after[name]),
    );
    return together([open(server, diff, 'linesAdded'), ...(await Promise.all(each))]);
  },
  'A review of 300 reordered files, with its flags, evidence and blame': async (server, scale) => {
    const sides = [0, 1000].map((seed) =>
      filesOf(300 * scale, 'f', (n) => reordered(1500, seed + n)),
    );
    const paths = Object.keys(sides[0]);
    const listings = [await listing(server, sides[0]), await listing(server, sides[1])];
    const { stream, saves, diff } = await runBetween(server, listings, paths);
    const request = { kind: 'request', checkpointId: saves[1].id, question: 'Sorted?' } as const;
    await pushing(server, [event('approval.requested', stream, request)])();
    return together([
      open(server, `/shop/runs/${stream}`, 'Sorted?'),
      open(server, diff, 'linesAdded'),
      post(server, '/evidence', { paths, of: 'all', runs: 10 }),
      post(server, '/blame', { paths: paths.slice(0, 50) }),
    ]);
  },
  '100 files removed and 100 added, any of them a rename': async (server, scale) => {
    const side = (name: string, seed: number) =>
      listing(
        server,
        filesOf(100 * scale, name, (n) => reordered(4000, seed + n)),
      );
    const { diff } = await runBetween(server, [await side('old', 0), await side('new', 500)]);
    return open(server, diff, 'renamed');
  },
  'A file of 50,000 lines of few kinds': (server, scale) => {
    const [before, after] = [1, 2]
      .map(numbers)
      .map((next) => lines(50_000 * scale, () => `${next() % 100}`));
    return fileDiff(server, 'a.txt', before, after);
  },
  'Code that is slow to colour': (server, scale) =>
    fileDiff(
      server,
      'a.tsx',
      '',
      lines(60 * scale, () => filled('(<a<b>(/', 990)),
    ),
  'A folder of 100,000 files': async (server, scale) => {
    const side = (version: string) => {
      const entry = { type: 'file', mode: 0o644, bytes: 1 };
      const entries = times(100_000 * scale, (n) => ({
        ...entry,
        name: `f${n}`,
        version: n % 50 ? 'v' : version,
      }));
      return put(server, JSON.stringify({ entries }));
    };
    return open(
      server,
      (await runBetween(server, [await side('a'), await side('b')])).diff,
      'modified',
    );
  },
};
