// Every form of the dashboard. forms.spec.ts fails for one that has no row here.
import type { Locator } from '@playwright/test';

/** Types `word` into a form, or a value made of it, and returns the field. */
type Typing = (form: Locator, word: string) => Promise<Locator>;

export interface FormRow {
  /** Under the project, or from the root with two slashes. `:name` is an id of the story's. */
  page: string;
  /** The button that opens its dialog. */
  opens?: string;
  type?: Typing;
  /** What else it needs to be accepted. Typed again after a reload, as a secret must be. */
  secrets?: (form: Locator) => Promise<void>;
  /** It changes a stored value, which someone else can change meanwhile. */
  clashes?: true;
  /** Its dialog ends on a secret that is shown once. */
  showsSecret?: true;
}

const text =
  (label: string | RegExp, value = (word: string) => word): Typing =>
  async (form, word) => {
    const field = form.getByLabel(label, { exact: true });
    await field.fill(value(word));
    return field;
  };
const number = (word: string) => String(word.length);
const both =
  (first: Typing, second: Typing): Typing =>
  async (form, word) => {
    await first(form, word);
    return second(form, word);
  };

export const PASSWORD = 'correct horse battery';
export const SECRET_ADDRESS = 'http://127.0.0.1:9/only-for-us';

const password = (label: string) => async (form: Locator) => {
  await form.getByLabel(label, { exact: true }).fill(PASSWORD);
};

/** In an order in which each finds what it edits. */
export const FORMS: Record<string, FormRow> = {
  'task.add': { page: '/tasks', type: text('Title of a new task') },
  task: { page: '/tasks/:task', opens: 'Edit', type: text('Title'), clashes: true },
  'task.assign': { page: '/tasks/:task', type: text(/^(Rea|A)ssign to$/) },
  'task.comment': { page: '/tasks/:task', type: text('Write a comment') },
  comment: {
    page: '/tasks/:task',
    opens: 'Edit your comment',
    type: text('Comment'),
    clashes: true,
  },
  'handoff.answer': { page: '/handoffs/:handoff', type: text('Answer to question 1') },
  'handoff.comment': { page: '/handoffs/:handoff', type: text('Write a comment') },
  'run.comment': { page: '/runs/:paused', type: text('Write a note on this run') },
  'pull-request': {
    page: '/runs/:paused',
    opens: 'Link a pull request',
    type: text('Address or number', () => 'https://github.com/acme/shop/pull/12'),
  },
  message: { page: '/runs/:conversation', type: text('Message to the agent') },
  project: { page: '/settings', type: text('Name'), clashes: true },
  storage: { page: '/settings', type: text('Quota (GB)', number), clashes: true },
  invitation: {
    page: '/settings/members',
    opens: 'Invite',
    type: text('Email', (word) => `${word}@example.com`),
    showsSecret: true,
  },
  'reset-link': {
    page: '/settings/members',
    opens: 'Reset password of Demo Developer',
    showsSecret: true,
  },
  role: {
    page: '/settings/members',
    opens: 'Change role of Demo Developer',
    type: async (form) => {
      await form.getByLabel('Viewer').check();
      return form.getByLabel('Viewer');
    },
  },
  token: { page: '/settings/tokens', opens: 'New token', type: text('Name'), showsSecret: true },
  'rule.add': { page: '/settings/approvals', opens: 'Add rule', type: text('Stage or guard') },
  rule: {
    page: '/settings/approvals',
    opens: 'Edit',
    type: text('Remind after (minutes)', number),
    clashes: true,
  },
  'guard.add': {
    page: '/settings/guards',
    opens: 'Add guard',
    type: both(
      text('Name', () => 'deploy'),
      text('Commands'),
    ),
  },
  guard: { page: '/settings/guards', opens: 'Edit deploy', type: text('Paths'), clashes: true },
  'guard.try': { page: '/settings/guards', type: text('What an agent might try') },
  'price.add': {
    page: '/settings/prices',
    opens: 'Add price',
    type: both(
      both(text('Input', number), text('Output', number)),
      text('Model', () => 'our-model'),
    ),
  },
  price: {
    page: '/settings/prices',
    opens: 'Edit: our-model',
    type: text('Cache read', (word) => `${word.length}.00`),
    clashes: true,
  },
  'target.add': {
    page: '/settings/notifications',
    opens: 'Add target',
    type: text('Name'),
    secrets: (form) => form.getByLabel('Address').fill(SECRET_ADDRESS),
  },
  target: { page: '/settings/notifications', opens: 'Edit', type: text('Name'), clashes: true },
  'project.add': { page: '//new', type: text('Name', (word) => `${word} ${process.pid}`) },
  profile: { page: '//account', type: text('Your name') },
  'push-topics': {
    page: '//account',
    type: async (form) => {
      await form.getByRole('checkbox').first().click();
      return form.getByRole('checkbox').first();
    },
  },
  password: { page: '//account', secrets: password('New password') },
};

/** The ways in. They keep no draft, and each link or code works once by itself. */
export const WAYS_IN: Record<string, string> = {
  'sign-in': '/sign-in',
  setup: ':setup',
  'password.reset': ':reset',
  'join.new': ':newcomer',
  'join.again': ':removed',
  join: ':invited',
  code: '/login/device',
  'code.confirm': ':code',
  'code.deny': ':code',
};

/** The ways out. They keep no draft, and leave no page to send them from twice: see leaving.spec.ts. */
export const WAYS_OUT = {
  'project.delete': { page: '/settings', opens: 'Delete project' },
  'account.delete': { page: '//account', opens: 'Delete account' },
};

/**
 * The files that call an action without `Form`: a decision, which has several buttons and a key of
 * its own, or a control with nothing to type. Each names the story that shows it.
 */
export const WITHOUT_FORM: Record<string, string> = {
  'components/account/turn-on-push.tsx': 'push',
  'components/asks/answer-form.tsx': 'asks',
  'components/diff/comments.tsx': 'two-reviewers',
  'components/handoffs/handoff-forms.tsx': 'handoffs',
  'components/handoffs/lesson-decision.tsx': 'handoffs',
  'components/runs/budget/budget-form.tsx': 'budget',
  'components/runs/decision/decision-form.tsx': 'two-reviewers',
  'components/runs/decision/unsent.tsx': 'two-reviewers',
  'components/runs/documents/editor.tsx': 'documents',
  'components/runs/run-actions.tsx': 'find-run',
  'components/runs/stopped/retry-form.tsx': 'failed-run',
  'components/settings/action-button.tsx': 'settings',
  'components/settings/teller-switch.tsx': 'asks',
  'components/tasks/task-controls.tsx': 'handoffs',
  'components/ui/confirm-dialog.tsx': 'forms',
};
