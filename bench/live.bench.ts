// A busy team on one server. Conversations, pages and runners make the requests that the CLI and the
// browser do, from this one process. Meanwhile a reviewer answers runners and held guards in turn.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { turnStage } from '@/lib/domain/turns';
import { asked, changed, conversationStarted, event, pausedRun } from '../test/support/events';
import { createInstallation, jsonOf, type Installation } from '../test/support/installation';
import { onEachEngine, type Engine } from './support/history';
import { median, ms, p95Row, percentile, QUICK, type Row } from './support/measure';

const [CONVERSATIONS, PAGES, RUNNERS] = [200, 50, 50];
const DECISIONS = QUICK ? 20 : 60;
const LAPTOPS = 50;
const CALL_EVERY_MS = 5000;
/** As in lib/local/sync/sync.ts. */
const REFRESH_MS = 3000;
/** As in components/live. */
const PAGE_MS = { betweenPolls: 150, concerned: 500, elsewhere: 3000 };

type Served = Awaited<ReturnType<Installation['serve']>>;

class Team {
  isOver = false;
  readonly failures: unknown[] = [];
  /** From the news that a page heard before to the news that it hears now. */
  readonly pageGaps: number[] = [];
  private readonly laptops: { cursor: number; refreshedAt: number }[] = [];
  private readonly awaited = new Map<string, (at: number) => void>();

  constructor(private readonly served: Served) {}

  private repeat(work: () => Promise<unknown>): void {
    const loop = async () => {
      while (!this.isOver && (await work()) !== false);
    };
    loop().catch((error) => this.isOver || this.failures.push(error));
  }

  async push(events: unknown[]): Promise<number> {
    const { results } = await jsonOf(this.served.agent('/events', { events }));
    const refused = results.find(({ status }: any) => status !== 'accepted');
    if (refused) throw new Error(`An event was refused: ${JSON.stringify(refused)}`);
    return results.at(-1).seq;
  }

  /** The long poll of a runner, or of a conversation's watcher. */
  private follow(stream: string, after: number, { once = false } = {}): void {
    this.repeat(async () => {
      const page = await jsonOf(
        this.served.agent(`/changes?stream=${stream}&wait=20&reports=false&after=${after}`),
      );
      after = page.cursor;
      const decided = page.events.find(({ type }: any) => type === 'approval.decided');
      this.awaited.get(decided?.data.approvalId)?.(performance.now());
      return !(decided && once);
    });
  }

  async runner(): Promise<string> {
    const { events, runId, approvalId } = pausedRun();
    this.follow(runId, await this.push(events), { once: true });
    return approvalId;
  }

  async conversation(index: number): Promise<string> {
    const run = conversationStarted({ agent: 'claude' });
    const { stream } = run;
    const turn = event('attempt.started', stream, { stage: turnStage(1), turn: 1 });
    const working = event('run.signalled', stream, { activity: 'working' });
    const cursor = await this.push([run, turn, working]);
    const laptop = (this.laptops[index % LAPTOPS] ??= { cursor, refreshedAt: 0 });
    this.follow(stream, cursor);
    let [calls, dueAt] = [index, performance.now() + (CALL_EVERY_MS * index) / CONVERSATIONS];
    this.repeat(async () => {
      await sleep(Math.max(0, dueAt - performance.now()));
      dueAt += CALL_EVERY_MS;
      const at = new Date().toISOString();
      const call = { id: randomUUID(), tool: 'Edit', kind: 'edit', status: 'ok', at } as const;
      const save = changed(stream, [`src/part${index}.ts`]);
      Object.assign(save.data, { kind: 'turn', fine: true, attemptId: turn.id });
      const told = event('attempt.told', stream, { attemptId: turn.id, calls: [call] });
      await this.push(calls++ % 3 === 0 ? [told, save] : [told]);
      // The laptop's sender then fetches what the whole team did, and now and then the settings.
      laptop.cursor = (await jsonOf(this.served.agent(`/changes?after=${laptop.cursor}`))).cursor;
      if (performance.now() - laptop.refreshedAt < REFRESH_MS) return;
      laptop.refreshedAt = performance.now();
      await jsonOf(this.served.agent(''));
    });
    return stream;
  }

  page(path: string, subject?: string): void {
    const { reviewer, page } = this.served;
    let [cursor, heardAt, drawnAt, gap] = [0, 0, 0, Infinity];
    this.repeat(async () => {
      const news = await jsonOf(reviewer(`/changes/summary?after=${cursor}&wait=25`));
      cursor = news.cursor;
      if (heardAt) this.pageGaps.push(performance.now() - heardAt);
      heardAt = performance.now();
      const isOwn =
        !subject || news.more || news.changed.some((one: any) => one.stream === subject);
      gap = Math.min(gap, isOwn ? PAGE_MS.concerned : PAGE_MS.elsewhere);
      await sleep(PAGE_MS.betweenPolls);
    });
    this.repeat(async () => {
      if (performance.now() < drawnAt + gap) return sleep(50);
      [drawnAt, gap] = [performance.now(), Infinity];
      const response = await page(path, { refresh: true });
      if (!response.ok) throw new Error(`${path} answered ${response.status}.`);
      await response.arrayBuffer();
    });
  }

  /** The time from sending a yes until its agent has it. */
  async approve(approvalId: string): Promise<number> {
    const heard = new Promise<number>((resolve) => this.awaited.set(approvalId, resolve));
    const command = { type: 'approval.decide', key: randomUUID(), approvalId, choice: 'approve' };
    const sent = performance.now();
    const answer = await jsonOf(this.served.reviewer('/decisions', { command }));
    if (!answer.ok) throw new Error(answer.message);
    return (await heard) - sent;
  }
}

async function measure(engine: Engine): Promise<Row[]> {
  const installation = await createInstallation(await engine.newUrl());
  const team = new Team(await installation.serve());
  try {
    const [waiting, talking] = [[] as string[], [] as string[]];
    for (let index = 0; index < RUNNERS; index++) waiting.push(await team.runner());
    for (let index = 0; index < CONVERSATIONS; index++)
      talking.push(await team.conversation(index));
    for (const [index, runId] of talking.slice(0, PAGES).entries()) {
      if (index % 2) team.page(`/shop/runs/${runId}`, runId);
      else team.page(index % 4 ? '/shop/inbox' : '/shop/runs');
    }
    await sleep(2 * CALL_EVERY_MS);
    team.pageGaps.length = 0;

    const times = [];
    for (let index = 0; index < DECISIONS; index++) {
      const guard = index % 2 ? asked(talking[index]!, 'guard') : undefined;
      if (guard) await team.push(guard.events);
      else waiting.push(await team.runner());
      await sleep(100 + ((index * 37) % 100));
      times.push(await team.approve(guard?.approvalId ?? waiting.shift()!));
      if (team.failures.length > 0) throw team.failures[0];
    }
    const load = `${CONVERSATIONS} conversations, ${PAGES} pages, ${RUNNERS} runners`;
    return [
      p95Row(`Decision to agent on ${engine.name}: ${load}`, times, 500),
      {
        work: 'Meanwhile, between two pieces of news on an open page',
        measured: `median ${ms(median(team.pageGaps))}`,
        result: `p95 ${ms(percentile(team.pageGaps, 95))}`,
      },
    ];
  } finally {
    team.isOver = true;
    await installation.remove();
  }
}

export default () => onEachEngine(measure);
