// Whatever reads a run's approvals must not take an ask for a review, nor bring one back to life.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { WaypostEvent } from '@/lib/domain/model';
import { handOff } from '@/lib/local/agents/hooks/compaction';
import { mayChangeBranch } from '@/lib/local/runner/branch';
import { buildBrief } from '@/lib/local/work/brief';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { loadInsights } from '@/lib/server/features/queries/insights';
import { search } from '@/lib/server/features/search';
import { db } from '@/lib/server/store/db';
import { getRecord, streamRecords } from '@/lib/server/store/records/read';
import { newTeam } from '../accounts/team';
import { importInto, workspaceOf } from '../import/support/sources';
import { useDatabase } from '../support/database';
import { asked, conversationStarted } from '../support/events';
import { Sandbox } from '../support/sandbox';

useDatabase('sqlite');

/** A conversation with each kind of ask answered on the web, a guard still open, and a message. */
async function conversationWithAsks() {
  const [team, sandbox] = [await newTeam(), new Sandbox()];
  const workspace = workspaceOf(sandbox);
  const started = conversationStarted({ owner: workspace.id });
  const runId = started.stream;
  const person = await team.as(team.developer);
  await team.push(started);
  const comments = { guard: 'Only this once', question: 'SQLite', prompt: 'Go on' } as const;
  for (const [kind, comment] of Object.entries(comments)) {
    const { events, approvalId } = asked(runId, kind as keyof typeof comments);
    await team.push(...events);
    await runDecision(person, { type: 'approval.decide', approvalId, choice: 'approve', comment });
  }
  const call = { tool: 'Bash', command: 'npm publish', folder: '.' };
  await team.push(...asked(runId, 'guard', { guards: ['publish'], call }).events);
  await runDecision(team.agent, { type: 'run.tell', runId, body: 'Mind the changelog' });

  const rows = await db().event.findMany({ where: { stream: runId }, orderBy: { seq: 'asc' } });
  workspace.journal.outbox.absorb(rows.map(({ seq, data }) => ({ ...JSON.parse(data), seq })));
  return { team, sandbox, workspace, runId };
}

test("figures, briefs, handoffs and the terminal tell a guard's yes from a review", async () => {
  const { team, sandbox, workspace, runId } = await conversationWithAsks();
  const project = { id: team.id, prices: [] };
  const { totals } = await loadInsights(project, { period: 'month', timeZone: 'UTC' });
  expect(totals).toMatchObject({ approved: { reviewed: 0 }, waits: { count: 0 }, stillWaiting: 0 });
  expect((await search(team.id, 'changelog')).hits).toMatchObject([{ kind: 'comment' }]);
  expect(mayChangeBranch(workspace, workspace.journal.get('run', runId)!)).toBe(true);

  const { text: brief } = await buildBrief(workspace, { reference: runId });
  expect(brief).toMatch(/guarded call .*git push -f.* \(allowed once\).*Only this once/);
  expect(brief).toMatch(/No answer yet to the guarded call .*npm publish/);
  expect(brief).toMatch(/message from an agent.*Mind the changelog/);
  const { handoffId } = await handOff(workspace, { client: 'claude', runId });
  const { markdown: handoff } = workspace.journal.get('handoff', handoffId)!;
  expect(handoff).toMatch(/git push -f — Only this once[^]*Which database\? — SQLite/);

  const [shown, status, markdown] = await Promise.all(
    [['runs', 'show', runId], ['status'], ['runs', 'export', runId, '--format', 'markdown']].map(
      async (args) => (await sandbox.ok(args)).stdout,
    ),
  );
  expect(shown).toMatch(/guard force-push +git push -f +.*: Only this once/);
  expect(shown).toMatch(/\(an agent\) +no +Mind the changelog/);
  expect(status).toMatch(/guard publish: npm publish\n +Next: answer it/);
  expect(markdown).toMatch(/### Guarded calls and questions[^]*\| force-push \| git push -f \|/);
  expect(markdown).not.toContain('### Approvals');
  expect([brief, handoff, markdown].join()).not.toContain('diary');
});

test('an archive brings asks and messages as history, to a workspace and on to its server', async () => {
  const { sandbox, runId } = await conversationWithAsks();
  const path = join(sandbox.base, 'run.tgz');
  await sandbox.ok(['runs', 'export', runId, '-o', path]);
  const { journal, counts } = await importInto(new Sandbox(), path);
  expect(counts).toEqual({ imported: 1, unchanged: 0, skipped: 0 });

  const other = await newTeam();
  const events = journal
    .events({ stream: runId })
    .map(({ pos: _, ...event }) => event as WaypostEvent);
  expect(await other.push(...events)).toMatchObject(events.map(() => ({ status: 'accepted' })));
  const here = [
    journal.get('run', runId),
    journal.list('approval'),
    journal.list('comment'),
  ] as const;
  const there = [
    await getRecord(other.id, 'run', runId),
    await streamRecords(other.id, 'approval', runId),
    await streamRecords(other.id, 'comment', runId),
  ] as const;
  for (const [run, asks, messages] of [here, there]) {
    expect([run!.openAskIds, run!.unheardIds]).toEqual([undefined, undefined]);
    expect(asks).toMatchObject([
      { call: { command: 'git push -f' }, decision: { imported: true, withoutServer: true } },
      { choices: ['SQLite', 'PostgreSQL'], decision: { comment: 'SQLite' } },
      { kind: 'prompt', status: 'approved' },
      { guards: ['publish'], status: 'cancelled', withdrawn: expect.stringContaining('exported') },
    ]);
    expect(messages).toMatchObject([{ toAgent: true, by: { kind: 'agent' } }]);
    expect(messages[0]!.heardAt).toBeUndefined();
  }
});
