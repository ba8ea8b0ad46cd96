// Faults put into sync on purpose, to show that the suite notices.
import { randomUUID } from 'node:crypto';
import { ServerClient } from '@/lib/local/sync/client';

export type Sabotage = keyof typeof SABOTAGE;

type Send = (path: string, options: any) => Promise<any>;

const SABOTAGE = {
  'takes silence for acceptance': (_send: Send, events: any[]) => ({
    results: events.map(({ id }) => ({ id, status: 'accepted' })),
  }),
  'sends again under new ids': async (send: Send, events: any[]) => {
    const copies = events.map((event) => ({ ...event, id: randomUUID() }));
    await send('/events', { json: { events: copies }, accept: [422] }).catch(() => undefined);
    return send('/events', { json: { events }, accept: [422] });
  },
};

/** Changes what a machine does when a push fails. Returns the way back. */
export function sabotageSync(name: Sabotage) {
  const { json } = ServerClient.prototype;
  ServerClient.prototype.json = function (path: string, options: any) {
    const answer = json.call(this, path, options);
    return path === '/events'
      ? answer.catch(() => SABOTAGE[name](json.bind(this), options.json.events))
      : answer;
  } as any;
  return () => void (ServerClient.prototype.json = json);
}
