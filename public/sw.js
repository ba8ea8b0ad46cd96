// Shows push messages, and opens their pages. It has no `fetch` listener and no cache, so it can
// never keep a signed-in page or stand between one and the server.

const UNREADABLE = { title: 'An agent waits for you', url: '/inbox' };

/** Browsers end the subscription of a worker that takes a message and shows nothing. */
function read(data) {
  try {
    return { ...UNREADABLE, ...data.json() };
  } catch {
    return UNREADABLE;
  }
}

/** Always on this site, which may go by another name here than the server knows. */
function pageAt(url) {
  return location.origin + new URL(url, location.origin).pathname;
}

/** A window that shows something else is left alone: it may hold a half-written comment. */
async function openOrFocus(page) {
  const windows = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  const showing = windows.find(({ url }) => pageAt(url) === page);
  return (await showing?.focus().catch(() => undefined)) ?? self.clients.openWindow(page);
}

self.addEventListener('install', () => self.skipWaiting());

self.addEventListener('push', (event) => {
  const { title, body, url, tag } = read(event.data);
  event.waitUntil(
    self.registration.showNotification(title, {
      body,
      tag,
      renotify: Boolean(tag),
      icon: '/icon-192.png',
      badge: '/badge-96.png',
      data: { page: pageAt(url) },
    }),
  );
});

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(openOrFocus(event.notification.data.page));
});
