import type { Page } from '@playwright/test';
import { invite } from '@/lib/server/features/accounts/invitations';
import { ensureUser } from '@/lib/server/features/accounts/operator';
import { hasTinyproxy, startForwardProxy } from '../test/support/real-proxies';
import { startServer, type TestServer } from '../test/support/server';
import { expect, hydrated, screenshots, test } from './support/fixtures';
import { startIdentityProvider } from './support/identity-provider';

let provider: Awaited<ReturnType<typeof startIdentityProvider>>;
let replica: TestServer;
let proxy: Awaited<ReturnType<typeof startForwardProxy>> | undefined;

// A second server on the same data, which alone knows the provider, and reaches it by a proxy.
test.beforeAll(async ({ server }) => {
  provider = await startIdentityProvider();
  if (hasTinyproxy) proxy = await startForwardProxy();
  const env = {
    ...provider.env,
    HTTP_PROXY: proxy?.url,
    DATABASE_URL: `file:${server.dataDir}/waypost.db`,
  };
  replica = await startServer({ env });
  provider.register(replica.url);
});

test.afterAll(async () => {
  provider.stop();
  await Promise.all([replica.stop(), proxy?.stop()]);
});

async function throughProvider(
  page: Page,
  claims?: Parameters<typeof provider.expect>[0],
  link = 'Continue with Example ID',
) {
  provider.expect(claims);
  await page.context().clearCookies({ domain: '127.0.0.1' });
  await page.getByRole('link', { name: link }).click();
  await page.getByRole('button', { name: 'Continue at the provider' }).click();
  await page.waitForURL(`${replica.url}/**`);
  await hydrated(page);
}

const alert = (page: Page) => page.getByRole('main').getByRole('alert');

test('the provider lets in the invited, and nobody else', async ({ openAs, project }) => {
  const page = await openAs('nobody');
  const email = `invited-${project.slug}@example.com`;
  const claims = { sub: email, email, email_verified: true, name: 'Demo Newcomer' };
  await page.goto(`${replica.url}/${project.slug}/settings/members`);
  await screenshots(page, 'sign-in-provider');

  await throughProvider(page, undefined);
  await expect(alert(page)).toContainText('did not let you in');
  await throughProvider(page, claims);
  await expect(alert(page)).toContainText('no account or invitation');

  await invite(project.id, { email, role: 'viewer' }, project.admin);
  await throughProvider(page, { ...claims, email_verified: false });
  await expect(alert(page)).toContainText('did not confirm your email');
  await throughProvider(page, claims);
  await expect(page).toHaveURL(`${replica.url}/${project.slug}/settings/members`);
  await expect(page.getByRole('listitem').filter({ hasText: email })).toContainText(
    /Demo Newcomer.*you.*Viewer/,
  );
  if (proxy) expect(proxy.log()).toContain(`POST ${provider.env.WAYPOST_OIDC_ISSUER}/token`);
});

test("an invitation's link vouches for an email that the provider does not", async ({
  openAs,
  project,
}) => {
  const email = `unverified-${project.slug}@example.com`;
  const page = await openAs('nobody');
  await page.goto(
    replica.url + (await invite(project.id, { email, role: 'member' }, project.admin)),
  );
  await throughProvider(page, { sub: email, email });
  await expect(page).toHaveURL(`${replica.url}/${project.slug}/runs`);
});

test('an account with a password is connected only by its own person', async ({
  page,
  openAs,
  project,
}) => {
  const { email } = project.admin;
  const claims = { sub: `id-${email}`, email, email_verified: true };
  await page.goto(`${replica.url}/account`);
  await page.getByLabel('New password').fill('a long enough password');
  await page.getByRole('button', { name: 'Set password' }).click();
  await expect(page.getByText('Password saved')).toBeVisible();

  const other = await openAs('nobody');
  await other.goto(`${replica.url}/account`);
  await throughProvider(other, claims);
  await expect(alert(other)).toContainText('not connected to this provider');

  await throughProvider(page, claims, 'Connect');
  await expect(page.getByRole('button', { name: 'Disconnect' })).toBeVisible();
  // From now on the provider's id counts, whatever becomes of the email there.
  const stranger = await ensureUser(`stranger-${project.slug}@example.com`, {});
  await throughProvider(other, { ...claims, email: stranger.email });
  await expect(other.getByRole('main')).toContainText(email);
  await other.getByRole('button', { name: 'Disconnect' }).click();
  await expect(other.getByText('Not connected.')).toBeVisible();
});

test('an answer from the provider works only in the browser that asked', async ({
  openAs,
  project,
}) => {
  const page = await openAs('nobody');
  const { email } = project.developer;
  await page.goto(`${replica.url}/sign-in`);
  const callback = page.waitForRequest(/oidc\/callback/);
  await throughProvider(page, { sub: email, email, email_verified: true });
  await expect(page).toHaveURL(`${replica.url}/inbox`);

  const other = await openAs('nobody');
  await other.goto((await callback).url());
  await expect(alert(other)).toContainText('began in another browser');
});
