// The review story in a second browser engine. No fixture here starts Chromium.
import { readFileSync } from 'node:fs';
import { Firefox, FIREFOX } from './support/firefox';
import { expect, test } from './support/fixtures';

const FILES = {
  'src/limits.js': 'export const windowMs = 1000;\nexport const limit = 10;\n',
  '.waypost/agents/dev.yaml':
    'stages:\n  - { name: implement, run: sh agent.sh, approval: true }\n',
  'agent.sh': String.raw`
    if [ -z "$WAYPOST_FEEDBACK" ]; then limit=10000
    else limit=250; printf %s "$WAYPOST_FEEDBACK" > "$HOME/feedback"; fi
    printf '\033[32mSet the limit\033[0m\n'
    printf 'export const windowMs = 1000;\nexport const limit = %s;\n' $limit > src/limits.js`,
};

test.skip(!FIREFOX && !process.env.CI, 'Install firefox-esr, or set FIREFOX_PATH.');

test('in Firefox, a reviewer comments on a line, asks for changes, and approves the rework', async ({
  project,
  sandbox,
  server,
}) => {
  const firefox = new Firefox();
  try {
    const runner = sandbox.write(FILES).start(['run', 'dev', 'Raise the rate limit']);
    const [{ url }] = await Promise.all([
      server.admin('sign-in-link', project.admin.email),
      firefox.start(),
      runner.waitForOutput(/Waiting for approval/),
    ]);
    await firefox.goto(url);
    await firefox.expectText('Raise the rate limit');
    await firefox.click('link', 'Raise the rate limit');
    await firefox.expectText('limit = 10000');

    await firefox.click('button', 'Comment on added line 2');
    await firefox.click('textbox', 'Your comment on line 2');
    await firefox.type('Use 250.');
    await firefox.click('button', 'Add comment');
    await firefox.expectText('commented on src/limits.js:2');
    // The feed may bring the comment before its form has closed.
    await firefox.expectText(/^(?![^]*Add comment)/);
    await firefox.screenshot('firefox-review');
    await firefox.click('button', 'Request changes');

    await firefox.click('button', 'Start this review');
    await firefox.expectText('limit = 250');
    expect(readFileSync(`${sandbox.env.HOME}/feedback`, 'utf8')).toMatch(/limits\.js:2.*Use 250/s);
    await firefox.click('button', 'Approve');
    expect((await runner.done).code).toBe(0);
    await firefox.expectText(/Result.*1 file changed in all/s);

    const fonts = await firefox.evaluate(async () =>
      [...(await document.fonts.ready)].flatMap((font) =>
        font.status === 'loaded' ? font.family : [],
      ),
    );
    expect(fonts.sort().join()).toMatch(/Inter Variable.*JetBrains Mono Variable/);
    expect(firefox.problems).toEqual([]);
  } finally {
    await firefox.stop();
  }
});
