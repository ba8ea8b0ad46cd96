import { expect, test } from 'vitest';
import { stageForChanges, waysBack } from './going-back';
import type { Plan } from './model';

const plan: Plan = {
  hash: '',
  stages: [
    { name: 'setup', run: 'a' },
    { name: 'implement', prompt: 'b' },
    { name: 'test', run: 'c', approval: true },
    { name: 'ship', run: 'd', backTo: 'setup' },
  ],
};

test("a picker starts on the profile's choice, or else on the nearest prompt stage", () => {
  expect(waysBack({ plan }, 'test')).toMatchObject({ suggested: 'implement', unnamed: 'test' });
  expect(waysBack({ plan }, 'ship')).toMatchObject({ suggested: 'setup', unnamed: 'setup' });
  expect(waysBack({ plan }, 'setup')).toMatchObject({ suggested: 'setup', stages: [{}] });
});

test('a request goes to no later stage, and an older runner is sent to no other', () => {
  const to = (goesBack: true | undefined) =>
    plan.stages.map(({ name }) => stageForChanges({ plan }, { stage: 'test', goesBack }, name));
  expect(to(true)).toEqual(['setup', 'implement', 'test', undefined]);
  expect(to(undefined)).toEqual([undefined, undefined, 'test', undefined]);
});
