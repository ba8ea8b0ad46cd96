import { expect, test } from 'vitest';
import { ruleFor } from './approval-rules';
import type { Approval, ApprovalRule, Attempt, Checkpoint, Role, Run } from './model';
import { scopesOf, stageRange, tallyOf } from './review';

/** Each is `<stage>-<try>`, and names its attempt too. */
const checkpoints = ['start', 'plan-1', 'code-1', 'resumed', 'code-2', 'test-1'].map(
  (id, index, ids) =>
    ({
      id,
      attemptId: id,
      stage: /^(.+)-/.exec(id)?.[1],
      snapshot: {},
      previousId: ids[index - 1],
    }) as Checkpoint,
);

const answer = (userId: string, rest = {}) =>
  ({ userId, via: 'web', by: { name: userId }, ...rest }) as NonNullable<Approval['decision']>;
const approved = (userId: string, rest = {}) =>
  ({ status: 'approved', decision: answer(userId, rest) }) as const;
const sentBack = (userId: string, rest = {}) =>
  ({ status: 'changes_requested', decision: answer(userId, rest) }) as const;

/** The scopes of the last of these, as Ada reads it. A star marks the one that opens. */
function scopes(...asked: Partial<Approval>[]) {
  const approvals = asked.map(
    (rest, seq) => ({ seq, kind: 'stage', status: 'open', votes: [], ...rest }) as Approval,
  );
  const all = checkpoints.toSpliced(3, 0, { id: 'no-snapshot' } as Checkpoint);
  return scopesOf({ checkpoints: all, approvals }, approvals.at(-1)!, 'ada').map(
    ({ label, from, opens }) => `${opens ? '*' : ''}${label}: ${from}`,
  );
}

test('an approval shows the work of earlier stages that nobody approved', () => {
  expect(scopes({ checkpointId: 'test-1' })).toEqual(['All changes: start']);
});

test("it covers all unapproved work, and opens on what is new since the reader's own answer", () => {
  expect(
    scopes(
      { checkpointId: 'plan-1', ...approved('bo') },
      { checkpointId: 'code-1', ...sentBack('ada') },
      { checkpointId: 'code-2', ...sentBack('bo') },
      { checkpointId: 'test-1', sinceCheckpointId: 'code-2' },
    ),
  ).toEqual([
    'Since the last approval: plan-1',
    '*Since your last review: code-1',
    'Whole run: start',
  ]);
});

test("a vote is a review, and an answer sent with the reader's token is not", () => {
  expect(
    scopes(
      { checkpointId: 'code-1', votes: [answer('ada')], ...sentBack('bo') },
      { checkpointId: 'code-2', ...sentBack('ada', { via: 'terminal' }) },
      { checkpointId: 'test-1' },
    ),
  ).toEqual(['All changes: start', '*Since your last review: code-1']);
});

test.each<[string, Partial<Approval>]>([
  ['an interactive pause', { kind: 'interactive', ...approved('bo') }],
  ['a bypass', approved('ada', { via: 'terminal', bypass: true })],
  ['a yes given with no server', approved('ada', { via: 'terminal', withoutServer: true })],
  ['an approval that showed no files', { ...approved('ada'), checkpointId: 'no-snapshot' }],
])('%s hides nothing from the next reviewer', (_, earlier) => {
  expect(scopes({ checkpointId: 'code-2', ...earlier }, { checkpointId: 'test-1' })).toEqual([
    'All changes: start',
  ]);
});

test('an approval with no snapshot of its own has no diff', () => {
  expect(scopes({ checkpointId: 'no-snapshot' })).toEqual([]);
});

test.each<[string, Role | undefined, Partial<ApprovalRule>]>([
  ['no longer in this project', undefined, {}],
  ['now a viewer', 'viewer', {}],
  ['only an admin', 'member', { role: 'admin' }],
  ['does not name them', 'member', { approvers: ['bo'] }],
  ['their own run', 'member', { forbidSelf: true }],
])('a vote that has lapsed says why: %s', (reason, role, change) => {
  const approval = { votes: [answer('ada'), answer('bo')] } as unknown as Approval;
  const rule = { ...ruleFor([], approval), ...change };
  const roleOf = (userId: string) => (userId === 'ada' ? role : 'admin');
  expect(tallyOf(approval, { personId: 'ada' } as Run, rule, roleOf)).toMatchObject({
    counted: [{ userId: 'bo' }],
    lapsed: [{ vote: { userId: 'ada' }, reason: expect.stringContaining(reason) }],
  });
});

test("a stage's diff includes its earlier tries", () => {
  expect(stageRange(checkpoints, { id: 'code-2', stage: 'code' } as Attempt)).toEqual({
    from: 'plan-1',
    to: 'code-2',
  });
});

test('work that went back past an earlier pause is still shown whole at its own', () => {
  const approvals = [
    { stage: 'plan', checkpointId: 'plan-1', ...approved('bo') },
    { stage: 'test', checkpointId: 'code-1', ...sentBack('ada') },
    { stage: 'plan', checkpointId: 'resumed', ...approved('bo') },
    { stage: 'test', checkpointId: 'code-2', ...approved('ada') },
    { stage: 'ship', checkpointId: 'test-1' },
  ].map(
    (rest, index) =>
      ({ seq: 10 * (index + 1), kind: 'stage', votes: [], ...rest }) as unknown as Approval,
  );
  const run = {
    plan: { stages: ['plan', 'test', 'ship'].map((name) => ({ name })) },
    rounds: [{ seq: 21, from: 'test', to: 'plan' }],
  } as Run;
  const starts = approvals.map((each) => scopesOf({ run, checkpoints, approvals }, each)[0]?.from);
  expect(starts).toEqual(['start', 'plan-1', 'plan-1', 'plan-1', 'code-2']);
});
