// What this browser can do about push messages, and its subscription to them.
import type { Problem } from '@/components/ui/notice';
import type { Subscription } from '@/lib/server/features/notifications/devices';

export const OBSTACLES = {
  insecure: {
    message: 'Browsers allow notifications only over HTTPS, and this page came over plain HTTP.',
    hint: "Ask the server's operator for an https address.",
  },
  install: {
    message: 'On an iPhone or iPad, add Waypost to the Home Screen first.',
    hint: 'Tap Share, then Add to Home Screen. Open Waypost from there, sign in, and come back to this page. It needs iOS 16.4 or later.',
  },
  unsupported: {
    message: 'This browser does not take push messages.',
    hint: 'A private window never does. Use an ordinary one in Chrome, Edge, Firefox or Safari.',
  },
  denied: {
    message: 'Notifications from Waypost are blocked on this device.',
    hint: "Allow them in the browser's settings for this site, or in the phone's settings for the installed app. Then come back to this page.",
  },
} satisfies Record<string, Problem>;

export type PushState = keyof typeof OBSTACLES | 'subscribed' | 'unsubscribed';

/** The first that matches names it: each browser also claims to be the ones below it. */
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /./ };
const SYSTEMS = ['iPhone', 'iPad', 'Android', 'Windows', 'Mac', 'Linux'];

function system(): string | undefined {
  const named = SYSTEMS.find((name) => navigator.userAgent.includes(name));
  // An iPad says that it is a Mac.
  return named === 'Mac' && navigator.maxTouchPoints > 1 ? 'iPad' : named;
}

const isInstalled = (): boolean => matchMedia('(display-mode: standalone)').matches;

export function deviceName(): string {
  const [browser] =
    Object.entries(BROWSERS).find(([, mark]) => mark.test(navigator.userAgent)) ?? [];
  return [isInstalled() ? 'The app' : browser, system()].filter(Boolean).join(' on ');
}

export async function pushState(): Promise<PushState> {
  if (!isSecureContext) return 'insecure';
  if (!('serviceWorker' in navigator && 'PushManager' in window && 'Notification' in window)) {
    const isApple = system() === 'iPhone' || system() === 'iPad';
    return isApple && !isInstalled() ? 'install' : 'unsupported';
  }
  if (Notification.permission === 'denied') return 'denied';
  const registration = await navigator.serviceWorker.getRegistration();
  return (await registration?.pushManager.getSubscription()) ? 'subscribed' : 'unsubscribed';
}

/** Call it straight from a click: Safari asks for the permission at no other time. */
export async function subscribe(publicKey: string): Promise<Subscription | Problem> {
  const permission = await Notification.requestPermission();
  if (permission === 'denied') return OBSTACLES.denied;
  if (permission !== 'granted') {
    return { message: 'The browser got no answer.', hint: 'Try again, and choose Allow.' };
  }
  try {
    await navigator.serviceWorker.register('/sw.js');
    const { pushManager } = await navigator.serviceWorker.ready;
    // An earlier one may be another person's, and what is still on its way to that must not arrive.
    await (await pushManager.getSubscription())?.unsubscribe();
    const options = { userVisibleOnly: true, applicationServerKey: publicKey };
    return (await pushManager.subscribe(options)).toJSON() as Subscription;
  } catch (error) {
    return {
      message: `The browser could not subscribe: ${error instanceof Error ? error.message : error}`,
      hint: "Check your network, and that this is no private window and the browser's push service is switched on.",
    };
  }
}
