import { expect, test } from 'vitest';
import { planSchema } from '@/lib/domain/model/values';
import { parseProfile } from './parse-profile';
import { READY_PROFILES, renderProfile } from './ready-profiles';

const parse = (text: string) => parseProfile(text, 'a.yaml');
const stage = (lines: string) =>
  `stages:\n  - name: one\n    ${lines.replaceAll('\n', '\n    ')}\n`;

test('keys are read in any case, and values as people write them', () => {
  const { plan, warnings } = parse(
    [
      'Provider: Claude-Code',
      'fallback: [codex, { command: cat }]',
      'Instructions: Be brief.',
      'x-slow: &slow { Timeout: 1.5m }',
      'Stages:',
      '  - Name: 1',
      '    RUN: true',
      '    retry_delay: 50',
      '    artifacts: .\\docs\\*.md',
      '    approval: yes',
      '    <<: *slow',
    ].join('\n'),
  );
  expect(warnings).toEqual([]);
  expect(planSchema.parse(plan)).toMatchObject({
    provider: 'claude',
    fallback: ['codex', { command: 'cat' }],
    instructions: 'Be brief.',
    stages: [
      {
        name: '1',
        run: 'true',
        retryDelay: 50,
        artifacts: ['docs/*.md'],
        approval: true,
        timeout: 90_000,
      },
    ],
  });
});

test('a profile without stages is one prompt stage', () => {
  expect(parse('provider: codex\napproval: true').plan.stages).toMatchObject([
    { name: 'task', prompt: expect.any(String), approval: true },
  ]);
});

test('an unknown key gets a warning with its line and the nearest known key', () => {
  expect(parse(stage('run: ls\ntimeuot: 5')).warnings).toEqual([
    'a.yaml:4: Unknown key "timeuot" is ignored. Did you mean "timeout"?',
  ]);
});

test.each([
  ['', /^a.yaml:1: The profile is empty/],
  ['- a', /^a.yaml:1: The profile must be a set of keys/],
  ['stages: []', /^a.yaml:1: "stages" must list/],
  ['provider: claude\nstage:\n  - name: a', /^a.yaml:2: .*Did you mean "stages"/],
  ['stages:\n\t- name: a', /^a.yaml:2: Tabs/],
  ['stages:\n  - run: ls', /^a.yaml:2: This stage has no "name"/],
  ['provider: cluade', /^a.yaml:1: Unknown provider "cluade". Did you mean "claude"/],
  [`approval: true\n${stage('run: ls')}`, /^a.yaml:1: "approval" belongs to a stage/],
  [`${stage('run: ls')}  - name: one\n    run: ls`, /^a.yaml:4: Two stages are named "one"/],
  [stage('gate: ls'), /^a.yaml:2: Stage "one" has nothing to do/],
  [stage('prompt: Go'), /^a.yaml:2: .*names no provider/],
  [stage('run: ls\nprompt: Go'), /^a.yaml:4: .*both "run" and "prompt"/],
  [stage('run: &a [*a]'), /^a.yaml:3: "run" must be text, but is a list/],
  [stage('description: [a]'), /^a.yaml:3: "description" must be text/],
  [stage('run: ls\nRun: ls'), /^a.yaml:4: "run" is given twice/],
  [stage('run: ! grep x y'), /^a.yaml:3: YAML drops a "!"/],
  [stage('run: ls\nretries: -1'), /^a.yaml:4: "retries" must be a whole number .* but is "-1"/],
  [stage('run: ls\nbackTo: none'), /^a.yaml:4: "backTo" names "none", which is no stage/],
  [`${stage('run: ls\nback_to: two')}  - { name: two, run: ls }`, /^a.yaml:4: .*comes after "one"/],
  [`${stage('run: ls')}  - { name: two, run: ls, backTo: One }`, /^a.yaml:4: .*Did you mean "one"/],
  [stage('run: ls\nloops: 3'), /^a.yaml:4: "loops" needs a "backTo"/],
  ['run: ls\nbudget: 5', /^a.yaml:2: "budget" must be \{ cost: <US dollars> \}/],
  ['run: ls\nbudget: {}', /^a.yaml:2: "budget" needs a "cost" or "tokens"/],
  ['run: ls\nbudget:\n  cost: 0', /^a.yaml:3: "cost" must be above zero/],
  ['run: ls\nbudget:\n  tokens: lots', /^a.yaml:3: "tokens" must be a number of tokens/],
  ['run: ls\nbudget: { cost: 5, token: 9 }', /^a.yaml:2: .*Did you mean "tokens"/],
  ['run: ls\nbudjet: { cost: 5 }', /^a.yaml:2: .*Did you mean "budget"/],
  [stage('run: ls\nbudget: { cost: 5 }'), /^a.yaml:4: .*"budget"/],
  [stage('run: ls\ntimeout: soon'), /^a.yaml:4: "timeout" must be milliseconds/],
  [stage('run: ls\napproval: maybe'), /^a.yaml:4: "approval" must be true or false/],
  [stage('run: ls\napproval:'), /^a.yaml:4: "approval" must be true or false, but is empty/],
  [stage('run: ls\naproval: true'), /^a.yaml:4: .*Did you mean "approval"/],
  [stage('run: ls\nartifacts: *.md'), /^a.yaml:4: YAML reads "\*.md" as a reference/],
  [stage('run: ls\nartifacts:\n  - ok\n  - a/../../b'), /^a.yaml:6: .*outside the workspace/],
  [stage('run: ls\nartifacts: [/etc/hosts]'), /^a.yaml:4: .*outside the workspace/],
])('a broken profile gets its file, line and cause: %j', (text, error) => {
  expect(() => parse(text)).toThrow(error);
});

test('the ready profiles are valid, with and without a known test command', () => {
  for (const profile of READY_PROFILES) {
    for (const command of ['npm test', undefined]) {
      const { plan, warnings } = parse(renderProfile(profile, 'claude', command));
      expect(warnings).toEqual([]);
      expect(plan.stages.some(({ approval }) => approval)).toBe(true);
      expect(plan.stages.some(({ run, gate }) => (run ?? gate) === 'npm test')).toBe(!!command);
    }
  }
});
