// A run pauses at its profile's budget, and a yes to that is a yes to nothing else.
import { describe, expect, it } from 'vitest';
import { isReview } from '@/lib/domain/approval-rules';
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { pause, STRICT, strictTeam, useServer } from '../promise/team';
import { Pipeline, statuses } from './pipeline';
import { withBudget } from './spender';

const prompts = (...names: string[]) => names.map((name) => ({ name, prompt: 'Work.' }));
const questions = (run: any) => run.approvals.map(({ question }: any) => question);

describe('with no server', () => {
  it('asks before an agent starts past the cap, grants the same again, and stops at a no', async () => {
    const stages = [...prompts('a', 'b'), { name: 'test', run: 'true' }, ...prompts('c', 'd', 'e')];
    const box = withBudget(new Pipeline([]), { cost: '$5' }, stages);
    const output = await box.exits(3, 'run', 'p', 'task', '--interactive', '--auto-continue');
    expect(output).toContain('Spent $6.00, of a budget of $5.00.');
    await box.exits(3, 'resume', 'last', '--auto-continue');
    expect(box.marks()).toEqual(['a', 'b']);
    expect(statuses(await box.show()).slice(2, 4)).toEqual(['completed', 'pending']);

    await box.ok(['approve', 'last', '--comment', 'Be brief']);
    const terminal = box.inTerminal('resume last');
    await terminal.on('Spent $6.00 since the last yes ($12.00 in all)');
    await terminal.on('[a]pprove  [x] abort  [q]uit', 'q\n');
    await terminal.done;
    expect(await box.exits(1, 'reject', 'last', '--to', 'a')).toContain('Any no ends the run');
    expect(await box.exits(0, 'reject', 'last')).toContain('Aborted the run at its budget');
    const run = await box.show();
    expect(run.status).toBe('aborted');
    expect(run.stages[3].attempts[0].input).toContain('approving more budget: Be brief');
    expect(box.marks()).toEqual(['a', 'b', 'c', 'd']);
  });

  it('asks when it cannot tell what was spent, even with no snapshots', async () => {
    const box = withBudget(new Pipeline([]), { cost: 100 }, prompts('a', 'b'), { cost: 0 });
    await box.exits(3, 'run', 'p', 'task', '--no-checkpoint');
    expect(questions(await box.show())).toEqual([
      'Spent 1,100 tokens, of a budget of $100.00. What is left is unknown: house-7b has no price.',
    ]);
  });
});

describe('on a server', () => {
  useServer();

  it("follows the project's rules, and stands in for no review", async () => {
    const team = await strictTeam();
    const { project, mate } = team;
    const rule = { ...STRICT, stage: '(budget)', required: 1, approvers: [mate.id] };
    await saveRule(project.id, { rule } as any, OPERATOR);
    const [a, b] = prompts('a', 'b');
    const box = withBudget(team.laptop(), { tokens: '1k' }, [{ ...a, approval: true }, b]);
    const id = await pause(box);
    await team.approve();
    await pause(box, 'resume', id);
    const asked = await team.openApproval();
    expect(asked).toMatchObject({ kind: 'budget' });
    expect(await box.exits(1, 'approve', id, '--bypass')).toContain('forbids --bypass');
    expect(await team.answer(project.admin)).toMatchObject({ ok: false, code: 'forbidden' });
    expect(await team.answer(mate)).toMatchObject({ ok: true });

    const { checkpointId } = asked;
    const forged = await team.push(
      project.token,
      id,
      { type: 'approval.requested', data: { kind: 'budget', stage: 'a', checkpointId } },
      // As a CLI from before budgets reports it.
      { type: 'attempt.started', data: { stage: 'b' } },
    );
    expect(forged).toMatchObject([
      { status: 'rejected' },
      { status: 'rejected', reason: expect.stringContaining('has a budget') },
    ]);

    box.write({ 'work.txt': 'changed while it waited\n' });
    await pause(box, 'resume', id);
    const { approvals } = await box.show();
    expect(approvals.map((each: any) => [each.kind, each.status, isReview(each)])).toEqual([
      ['stage', 'approved', true],
      ['budget', 'approved', false],
      ['drift', 'open', false],
    ]);
    expect(box.marks()).toEqual(['a']);
  });
});
