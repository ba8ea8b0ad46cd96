// A week of a small team's work, pushed through the API in a few seconds.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Draft, EventData } from '@/lib/domain/model/events';
import type { User } from '@/lib/server/features/accounts/users';
import { db } from '@/lib/server/store/db';
import { ConversationScript } from '../../test/support/conversation';
import { event } from '../../test/support/events';
import { newPerson, type Teammate, type TestProject } from '../../test/support/team';
import { RunScript } from '../support/runs';
import type { Files } from '../support/shared-files';

const HOUR = 60;
const SHOP: Files = {
  'src/checkout.js':
    "import { total } from './cart.js';\n\nexport const pay = (cart) => charge(total(cart));\n",
  'src/tax.js': readFileSync('examples/shop/src/tax.js', 'utf8'),
};

type Ending = 'completed' | 'reworked' | 'failed' | 'aborted' | 'waiting' | 'running';

/** Oldest first. */
const RUNS: [hoursAgo: number, title: string, topic: string, ending: Ending][] = [
  [166, 'Add a rate limit to the checkout API', 'rate-limit', 'completed'],
  [161, 'Cache the product list for a minute', 'product-cache', 'reworked'],
  [143, 'Send a receipt after each order', 'receipts', 'completed'],
  [139, 'Move sessions from cookies to Redis', 'sessions', 'aborted'],
  [120, 'Validate postcodes before quoting delivery', 'postcodes', 'completed'],
  [116, 'Retry webhooks from the payment provider', 'webhooks', 'reworked'],
  [96, 'Export orders as CSV for the accountants', 'order-export', 'completed'],
  [74, 'Show stock levels on the product page', 'stock', 'completed'],
  [70, 'Let a voucher expire at midnight in the shop’s own time zone', 'vouchers', 'reworked'],
  [49, 'Remove the old gift card endpoints', 'gift-cards', 'completed'],
  [27, 'Charge VAT by the buyer’s country', 'vat', 'failed'],
  [23, 'Refund part of an order', 'refunds', 'reworked'],
  [3, 'Hold stock while a customer pays', 'reservations', 'waiting'],
  [1, 'Merge a guest’s cart when they sign in', 'guest-cart', 'waiting'],
  [0.2, 'Search products by their barcode', 'barcodes', 'running'],
];

const FAILED_TESTS = `\x1b[32m✔\x1b[0m totals a cart (3 ms)
\x1b[31m✖ charges 19% to a buyer in Germany\x1b[0m (4 ms)
  AssertionError: expected 119 to equal 120
      at test/vat.test.js:14:10
\x1b[34mℹ\x1b[0m pass 41
\x1b[34mℹ\x1b[0m fail 1
`;

const ago = (hours: number) => new Date(Date.now() - hours * 3_600_000).toISOString();

function workOn(topic: string, isReworked = false): Files {
  const name = topic.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  const guard = isReworked ? '  if (order.lines.length === 0) return order;\n' : '';
  const source = `import { settings } from './settings.js';

export async function ${name}(order, { now = Date.now() } = {}) {
${guard}  const rules = await settings.get('${topic}');
  const lines = order.lines.filter((line) => rules.appliesTo(line, now));
  return { ...order, lines, checkedAt: new Date(now).toISOString() };
}
`;
  if (isReworked) return { [`src/${topic}.js`]: source };
  return {
    [`src/${topic}.js`]: source,
    'src/checkout.js': `import { ${name} } from './${topic}.js';\n${SHOP['src/checkout.js']}`,
    [`test/${topic}.test.js`]: `test('leaves other lines alone', async () => {
  assert.deepEqual((await ${name}(order)).lines, order.lines);
});
`,
  };
}

async function playRun(project: Teammate, reviewer: User, index: number, taskId?: string) {
  const [hours, title, topic, ending] = RUNS[index]!;
  const provider = index % 3 === 1 ? 'codex' : 'claude';
  const person = project.developer.name;
  const run = new RunScript(project, {
    ...{ title, taskId, person, minutesAgo: hours * HOUR, files: SHOP },
    agent: index % 4 === 3 ? 'fix' : 'ship',
    machine: `${person.split(' ')[1]!.toLowerCase()}-laptop`,
    owner: project.developer.id,
    branch: `feature/${topic}`,
    remote: 'git@git.example.com:team/shop.git',
  });
  const byAgent = (seconds: number) => ({
    provider,
    seconds,
    usage: { inputTokens: seconds * 410, outputTokens: seconds * 23, costUsd: seconds / 310 },
  });
  const { attemptId } = run.stage('plan', byAgent(70 + index * 6));
  const plan = `# ${title}\n\n1. Add \`src/${topic}.js\`\n2. Call it from the checkout\n3. Test an order with mixed lines\n`;
  await run.artifact('plan.md', plan, attemptId);
  if (ending === 'running') {
    run.log(run.add('attempt.started', { stage: 'implement' }), 'Reading src/checkout.js\n');
    return run.push();
  }

  const output = `I added \`src/${topic}.js\` and call it from the checkout. Its rules come from the settings, so nothing changes until they are set.`;
  run.review({ ...byAgent(200 + ((index * 97) % 300)), files: workOn(topic), output });
  if (ending === 'waiting') return run.push();
  run.wait((6 + ((index * 53) % 140)) * 60);
  if (ending === 'aborted') return run.decide(reviewer, 'abort', 'We stay on cookies this year.');
  if (ending === 'reworked') {
    await run.decide(reviewer, 'request_changes', 'An empty order should skip all of this.');
    run.add('run.resumed', {});
    run.review({ ...byAgent(90), files: workOn(topic, true), output }).wait(8 * 60);
  }
  await run.decide(reviewer, 'approve');
  run.add('run.resumed', {});
  if (ending === 'failed') {
    const error = 'npm test exited with code 1.';
    run.stage('test', { status: 'failed', exitCode: 1, log: FAILED_TESTS, error });
    run.add('run.finished', { status: 'failed', error });
  } else {
    run.stage('test', { log: '\x1b[32m✔\x1b[0m 42 tests passed\n' });
    run.add('run.linked', { url: `https://git.example.com/team/shop/pull/${210 + index}` });
    run.add('run.finished', { status: 'completed' });
  }
  return run.push();
}

async function addTask(project: Teammate, hours: number, data: EventData<'task.created'>) {
  const stream = randomUUID();
  await project.push({ type: 'task.created', stream, data, at: ago(hours) });
  return stream;
}

async function converse(project: Teammate) {
  const title = 'Why is free delivery offered below the minimum?';
  const start = { title, branch: 'fix/free-delivery', person: project.developer.name };
  const script = new ConversationScript(project.id, start);
  await script.turn({
    prompt: title,
    answer: 'The minimum is compared with the total **before** the voucher is taken off.',
    calls: [{ detail: 'grep -rn FREE_FROM src' }],
  });
  await script.turn({
    prompt: 'Fix it, and run the tests.',
    answer: 'It now compares the total after vouchers. All 42 tests pass.',
    calls: [{ detail: 'npm test' }],
    files: {
      'delivery.js': 'export const isFree = ({ total, voucher }) => total - voucher >= 50;\n',
    },
  });
  await script.turn({ prompt: 'Tidy the branch and push it.', status: 'running' });
  const checkpointId = await script.save({ kind: 'manual', message: 'The work so far' });
  const ask = event('approval.requested', script.id, {
    kind: 'question',
    checkpointId,
    question: 'Should orders that are already open keep their free delivery?',
    choices: ['Keep it', 'Charge them'],
  });
  const events = [...script.take(), ask];
  await project.push(
    ...events.map((one, index) => ({ ...one, at: ago((events.length - index) / 150) })),
  );
  return { runId: script.id, askId: ask.id };
}

async function handOff(project: Teammate, taskId: string, runId: string, checkpointId: string) {
  const [handoffId, at] = [randomUUID(), ago(22)];
  const title = 'VAT by country is done, but for Germany’s rate';
  const goal = 'Every buyer in the EU pays their own country’s VAT';
  const question = 'Do business buyers with a VAT number pay none?';
  const next = 'Read the rate from the table, and run the tests again';
  const note = { done: 'Rates for 27 countries', open: 'Germany still gets 20%', next };
  const drafts: Draft[] = [
    { type: 'comment.added', stream: taskId, data: { subject: 'task', body: note.done, note } },
    {
      type: 'handoff.written',
      stream: handoffId,
      data: {
        ...{ title, goal, taskId, runId, checkpointId, status: 'paused', branch: 'feature/vat' },
        markdown: `# ${title}\n\n## Goal\n\n${goal}\n\n## Decisions\n\n- Rates live in the settings, since they change each year\n`,
        pointers: [{ path: 'src/tax.js', line: 3, remark: 'still has the fixed rate' }],
        questions: [question],
        nextActions: [next],
      },
    },
    {
      type: 'lesson.proposed',
      stream: randomUUID(),
      data: {
        ...{ handoffId, category: 'code', authority: 'server', owner: project.developer.id },
        headline: 'Never round money with toFixed',
        why: 'It turns 1.005 into 1.00',
      },
    },
  ];
  await project.push(...drafts.map((draft) => ({ ...draft, at })));
  return handoffId;
}

/** Returns the address of each page that has something to show, by a name for its picture. */
export async function playWeek(project: TestProject): Promise<Record<string, string>> {
  const data = { sharePrompts: true, shareCommands: true };
  await db().project.update({ where: { id: project.id }, data });
  const team: Teammate[] = [];
  for (const name of ['Ada Okafor', 'Tomás Lindqvist', 'Mei Tanaka'])
    team.push(await project.as(await newPerson(project.slug, 'member', name)));
  const member = (index: number) => team[index % team.length]!;

  await addTask(member(0), 170, { title: 'Protect checkout from bursts', status: 'done' });
  await addTask(member(2), 90, { title: 'Translate the receipts', status: 'backlog' });
  await addTask(member(0), 52, { title: 'Move to the new payment API', status: 'blocked' });
  const vat = RUNS.findIndex(([, , , ending]) => ending === 'failed');
  const taskId = await addTask(member(vat), 30, {
    title: 'Sell to buyers across the EU',
    body: 'From July we must charge VAT at the rate of the buyer’s country.',
  });
  await member(vat).api('/decisions', {
    command: { type: 'task.claim', key: randomUUID(), taskId, holder: 'claude' },
    actor: { kind: 'agent', name: 'claude' },
  });

  const runs: RunScript[] = [];
  for (const index of RUNS.keys()) {
    const reviewer = member(index + 1).developer;
    runs.push(await playRun(member(index), reviewer, index, index === vat ? taskId : undefined));
  }
  const last = (wanted: Ending) => runs[RUNS.findLastIndex(([, , , ending]) => ending === wanted)]!;
  const [failed, done] = [last('failed'), last('reworked')];
  const conversation = await converse(member(0));
  const handoffId = await handOff(member(vat), taskId, failed.id, failed.checkpointId);
  const { id: artifactId } = await db().artifact.findFirstOrThrow({
    where: { projectId: project.id, stream: done.id },
  });

  const within = (path: string) => `${project.url}/${path}`;
  return {
    'run-waiting': last('waiting').url,
    'run-running': last('running').url,
    'run-failed': failed.url,
    'run-completed': done.url,
    'run-aborted': last('aborted').url,
    'run-conversation': within(`runs/${conversation.runId}`),
    changes: `${done.url}/changes`,
    artifact: `${done.url}/artifacts/${artifactId}`,
    compare: within(`runs/compare?a=${done.id}&b=${failed.id}`),
    ask: within(`approvals/${conversation.askId}`),
    task: within(`tasks/${taskId}`),
    handoff: within(`handoffs/${handoffId}`),
    pointer: within(`handoffs/${handoffId}/pointers/1`),
    search: within('search?q=cart'),
  };
}
