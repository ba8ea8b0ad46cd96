export const PROFILES_FOLDER = '.waypost/agents';

export interface ReadyProfile {
  name: string;
  description: string;
  /** A task to try it with. */
  example: string;
  /** `test` is the project's test command, when one is known, and `plan` the plan's file name. */
  stages: (test: string | undefined, plan: string) => string;
}

const UNKNOWN_TEST =
  '    # Add your test command, so that a machine checks this:\n    # gate: make test';

const NO_TEST_STAGE = `    # Put your test command in place of the prompt, so that a machine checks this:
    # run: make test
    prompt: Run the project's tests, and fix what your change broke.`;

export const READY_PROFILES: readonly ReadyProfile[] = [
  {
    name: 'feature',
    description: 'Plan, implement and test a change, until the tests pass and a person approves',
    example: 'Add a --dry-run flag',
    stages: (test, plan) => `
  - name: plan
    # The plan is kept with the run and outside the project, so no commit picks it up.
    prompt: |
      Read the code that the task concerns. Then write ${plan} in the artifacts folder that is
      named below ($WAYPOST_ARTIFACTS): the files to change, the steps in order, the risks, and how
      the result will be tested. Keep it short enough to review. Change nothing in the project.
    artifacts: [${plan}]
    approval: true # a person reads the plan, and may edit it, before any code is written
  - name: implement
    prompt: |
      Carry out ${plan}, which is in the artifacts folder ($WAYPOST_ARTIFACTS). Read it first: a
      person may have edited it, and it stands over anything said before. Do not copy it into the
      project. Follow the conventions of the code around you, and add tests for what is new. Never
      delete, skip or weaken a test to make it pass. Do not commit. End with a short account of
      what changed and what you left out.
  - name: test
${test ? `    run: ${test}` : NO_TEST_STAGE}
    approval: true # a person reviews the change once its tests pass
    backTo: implement # a failure, or a request for changes, goes back there
    loops: 2 # how often a failure may
`,
  },
  {
    name: 'fix-test',
    description: 'Find out why a test fails, and fix the cause',
    example: 'Fix the failing checkout test',
    stages: (test) => `${
      test
        ? `
  - name: reproduce
    # A failing test is expected here. Its output goes into the next stage's prompt.
    run: |
      exec 2>&1
      ${test} || true`
        : ''
    }
  - name: fix
    prompt: |
      Find out why the test fails, and fix the cause. Do not delete, skip or weaken the test unless
      it is wrong, and say so if it is. End with the cause and the fix, in a few sentences.
${test ? `    gate: ${test} # a retry is shown this command's output` : UNKNOWN_TEST}
    retries: 2
    approval: true
`,
  },
];

export function renderProfile(
  profile: ReadyProfile,
  provider: string,
  test?: string,
  plan = 'plan.md',
): string {
  return (
    `# waypost run ${profile.name} "${profile.example}"\n` +
    `description: ${profile.description}\n` +
    `provider: ${provider} # claude, codex, gemini, or { command: <a shell line that reads stdin> }\n` +
    `stages:${profile.stages(test, plan)}`
  );
}
