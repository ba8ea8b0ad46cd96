import { expect, test } from 'vitest';
import { MemoryLedger } from '@/lib/domain/model/ledger';
import { rebuildProject } from '@/lib/server/events/rebuild';
import { removeRule, saveRule } from '@/lib/server/features/accounts/approval-rules';
import { auditCsv } from '@/lib/server/features/audit/csv';
import { listAudit } from '@/lib/server/features/audit/entries';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { onCommitted } from '@/lib/server/features/intake/write';
import { db, type Tx } from '@/lib/server/store/db';
import { onEachDatabase } from '../support/database';
import { asked, conversationStarted, pausedRun } from '../support/events';
import { newTeam } from './team';

const RULE = {
  stage: 'plan',
  approvers: [],
  role: 'member' as const,
  required: 2,
  forbidSelf: true,
  forbidBypass: true,
};

test('ordinary events cost their commit no query', async () => {
  const tx = new Proxy({} as Tx, { get: (_, table) => expect.fail(`Touched ${String(table)}`) });
  const events = pausedRun().events.slice(0, -1);
  await expect(
    onCommitted(tx, { projectId: 'shop', events, ledger: new MemoryLedger() }),
  ).resolves.toBeUndefined();
});

onEachDatabase(() => {
  test('a stored rule is enforced, and each step of it is on record once', async () => {
    const team = await newTeam();
    const second = await team.add('member');
    await saveRule(team.id, { rule: RULE }, OPERATOR);
    await expect(saveRule(team.id, { rule: RULE }, OPERATOR)).rejects.toThrow('already');
    const { events, approvalId } = pausedRun();
    await team.push(...events);
    const approve = { type: 'approval.decide', approvalId, choice: 'approve' } as const;

    expect(await runDecision(await team.as(team.developer), approve)).toMatchObject({
      code: 'forbidden',
    });
    for (const person of [team.admin, team.admin, second]) {
      expect(await runDecision(await team.as(person), approve)).toMatchObject({ ok: true });
    }
    await removeRule(team.id, 'plan', OPERATOR);
    await rebuildProject(team.id);
    expect((await team.actions()).slice(-4)).toEqual([
      'rule.saved',
      'approval.voted',
      'approval.approved',
      'rule.removed',
    ]);
  });

  test('the log outlives a deleted run, and keeps none of its content', async () => {
    const team = await newTeam();
    const { events, approvalId, runId } = pausedRun({ title: 'A confidential title' });
    await team.push(...events);
    const admin = await team.as(team.admin);
    await runDecision(admin, {
      type: 'approval.decide',
      approvalId,
      choice: 'request_changes',
      comment: 'confidential',
    });
    await runDecision(team.agent, { type: 'run.abort', runId });
    await runDecision(admin, { type: 'subject.delete', subject: 'run', id: runId });

    const { entries } = await listAudit(team.id, {});
    expect(entries.slice(0, 3)).toMatchObject([
      { category: 'deletion', stream: runId, email: team.admin.email, via: 'web' },
      { action: 'run.aborted', email: team.developer.email, via: 'token', tokenName: 'laptop' },
      { action: 'approval.changes_requested' },
    ]);
    expect(JSON.stringify(entries)).not.toContain('confidential');
  });

  test('the log names each guard and decision, and a sender, and keeps none of their words', async () => {
    const team = await newTeam();
    const rule = { ...RULE, stage: 'force-push', forbidSelf: false, forbidBypass: false };
    await saveRule(team.id, { rule }, OPERATOR);
    const started = conversationStarted();
    const runId = started.stream;
    await team.push(started);
    const [admin, developer] = [await team.as(team.admin), await team.as(team.developer)];
    const answers = [
      ['guard', 'approve', admin, developer],
      ['guard', 'request_changes', admin],
      ['guard', 'approve', team.agent],
      ['question', 'approve', admin],
      ['prompt', 'request_changes', developer],
    ] as const;
    for (const [kind, choice, ...people] of answers) {
      const { events, approvalId } = asked(runId, kind);
      await team.push(...events);
      const command = { approvalId, choice, comment: 'confidential', bypass: true };
      for (const who of people) await runDecision(who, { type: 'approval.decide', ...command });
    }
    await runDecision(admin, { type: 'run.tell', runId, body: 'confidential' });

    const entries = (await listAudit(team.id, {}, 7)).entries.reverse();
    const [run, call] = [`run ${runId.slice(0, 8)}`, 'a call held by the guard force-push in'];
    expect(entries.map(({ action, summary }) => `${action}: ${summary}`)).toEqual([
      `guard.voted: Gave one of the approvals for ${call} ${run}`,
      `guard.approved: Approved ${call} ${run}`,
      `guard.refused: Refused ${call} ${run}`,
      `guard.bypassed: Bypassed the approval of ${call} ${run}`,
      `question.answered: Answered a question in ${run}`,
      `prompt.refused: Refused the agent's own prompt in ${run}`,
      `run.told: Sent a message to the agent of ${run}`,
    ]);
    expect(entries.at(-1)).toMatchObject({ category: 'message', email: team.admin.email });
  });

  test("a day is the reader's day, and an export has every page", async () => {
    const { id } = await newTeam();
    const entry = {
      projectId: id,
      category: 'token',
      action: 'token.created',
      actorName: 'Demo',
      via: 'web',
    };
    const at = new Date('2020-03-01T23:30:00Z');
    await db().auditEntry.createMany({
      data: Array.from({ length: 1100 }, (_, n) => ({ ...entry, at, summary: `Entry ${n}` })),
    });
    const rows = async (day: string, zone: number) => {
      const text = await new Response(auditCsv(id, { from: day, to: day, zone })).text();
      return new Set(text.trim().split('\r\n').slice(1)).size;
    };
    expect([
      await rows('2020-03-01', 0),
      await rows('2020-03-01', -60),
      await rows('2020-03-02', -60),
    ]).toEqual([1100, 0, 1100]);
  });
});
