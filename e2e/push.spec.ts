// A test has no push service of a browser's maker. So the browser's subscription is one of the
// loopback service's, and what that decrypts is handed to the real service worker.
import type { Page } from '@playwright/test';
import { createLink } from '@/lib/server/features/accounts/links';
import type { User } from '@/lib/server/features/accounts/users';
import { vapidKeys } from '@/lib/server/features/notifications/vapid';
import { db } from '@/lib/server/store/db';
import { asked, conversationStarted } from '../test/support/events';
import { startPushService } from '../test/support/push-service';
import { expect, expectAccessible, newPerson, PHONE, screenshots, test } from './support/fixtures';
import { expectInstallable } from './support/installable';
import { WHOLE_BROWSER } from './support/chromium';

test.use({ launchOptions: WHOLE_BROWSER });

const IPHONE = 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Safari/604.1';

async function subscribesAs(page: Page, subscription: object, serverKey: string): Promise<void> {
  await page.addInitScript(
    ([json, key]) => {
      const own = { toJSON: () => json, unsubscribe: async () => localStorage.removeItem('push') };
      Object.assign(PushManager.prototype, {
        getSubscription: async () => (localStorage.getItem('push') ? own : null),
        async subscribe({ applicationServerKey }: PushSubscriptionOptionsInit) {
          if (applicationServerKey !== key) throw new Error('That is another key.');
          localStorage.setItem('push', 'on');
          return own;
        },
      });
    },
    [subscription, serverKey] as const,
  );
}

test('a person turns notifications on, is told of a guarded call, and is not once they leave', async ({
  page,
  server,
  project,
}) => {
  const service = await startPushService();
  const { publicKey } = await vapidKeys();
  const { subscription, received } = service.subscribe(publicKey);
  const context = page.context();
  await context.grantPermissions(['notifications']);
  await subscribesAs(page, subscription, publicKey);
  const turnOn = page.getByRole('button', { name: 'Turn on for this device' });
  const device = page.getByRole('list', { name: 'Devices' }).getByRole('listitem');
  const stored = () => db().notificationTarget.count({ where: { userId: project.admin.id } });
  const signIn = async ({ id }: User) => page.goto(await createLink(db(), 'sign_in', id));

  await page.goto('/account');
  await expect(turnOn).toBeVisible();
  await screenshots(page, 'account-push-off');
  await page.goto('/inbox');
  await turnOn.click();
  await expect(turnOn).toBeHidden();
  await page.goto('/account');
  await expect(device).toContainText('This device');
  await expect(turnOn).toBeHidden();
  await device.getByRole('button', { name: 'Send test' }).click();
  await expect(device).toContainText('last message sent');
  expect(received.splice(0)).toMatchObject([{ shown: { url: `${server.url}/account` } }]);
  await page.getByLabel('An agent asks a question').uncheck();
  await page.getByRole('button', { name: 'Save choices' }).click();
  await expect(page.getByText('Choices saved')).toBeVisible();
  await expectAccessible(page);
  await screenshots(page, 'account-push-on');

  const started = conversationStarted();
  const [question, guard] = [asked(started.stream, 'question'), asked(started.stream, 'guard')];
  await project.push(started, ...question.events, ...guard.events);
  const address = `${server.url}/${project.slug}/approvals/${guard.approvalId}`;
  await expect.poll(() => received.map(({ shown }) => shown.url)).toEqual([address]);

  const worker = context.serviceWorkers()[0]!;
  const seen = await worker.evaluate(async (message) => {
    const scope = self as any;
    const fire = (event: Event) =>
      new Promise((waitUntil) => scope.dispatchEvent(Object.assign(event, { waitUntil })));
    const opened: string[] = [];
    // Only a real tap may open or focus a window.
    scope.clients.openWindow = async (url: string) => opened.push(`open ${url}`);
    scope.WindowClient.prototype.focus = async function () {
      return opened.push(`focus ${this.url}`);
    };
    const shown = [];
    const elsewhere = JSON.stringify({ title: 'Test', url: 'https://elsewhere.example/account' });
    for (const data of [JSON.stringify(message), elsewhere, 'not JSON']) {
      await fire(new scope.PushEvent('push', { data }));
      const [notification] = await scope.registration.getNotifications();
      shown.push([notification.title, notification.body]);
      await fire(new scope.NotificationEvent('notificationclick', { notification }));
    }
    return { shown, opened, caches: await caches.keys() };
  }, received[0]!.shown);
  expect(seen).toEqual({
    shown: [
      [expect.stringContaining('force-push'), expect.stringContaining('git push -f')],
      ['Test', ''],
      ['An agent waits for you', ''],
    ],
    opened: [`open ${address}`, `focus ${server.url}/account`, `open ${server.url}/inbox`],
    caches: [],
  });

  // Their own new session keeps the device. Another person's ends it, also after theirs has run out.
  await signIn(project.admin);
  await page.goto('/account');
  await expect(device).toContainText('This device');
  await context.clearCookies({ name: 'waypost_session' });
  await signIn(await newPerson(project.slug, 'member'));
  expect(await stored()).toBe(0);

  await signIn(project.admin);
  await page.goto('/account');
  await turnOn.click();
  await device.getByRole('button', { name: 'Remove' }).click();
  await turnOn.click();
  await expect(device).toHaveCount(1);
  await page.request.post('/api/auth/sign-out', { headers: { origin: server.url } });
  expect(await stored()).toBe(0);
  await service.stop();
});

test('the dashboard installs, and says what keeps a browser from notifications', async ({
  openAs,
  project,
}) => {
  const visitor = await openAs('nobody');
  await visitor.goto('/sign-in');
  await expectInstallable(visitor);

  const cases: [string, () => unknown][] = [
    ['add Waypost to the Home Screen', () => delete (window as any).PushManager],
    ['plain HTTP', () => Object.defineProperty(window, 'isSecureContext', { value: false })],
    ['are blocked', () => Object.defineProperty(Notification, 'permission', { value: 'denied' })],
  ];
  for (const [words, script] of cases) {
    const page = await openAs(project.admin, { userAgent: IPHONE, viewport: PHONE });
    await page.addInitScript(script);
    await page.goto('/account');
    await expect(page.getByRole('status').filter({ hasText: words })).toBeVisible();
    await expect(page.getByRole('button', { name: 'Turn on' })).toBeHidden();
    await screenshots(page, `account-${words.replaceAll(' ', '-')}`);
  }
});
