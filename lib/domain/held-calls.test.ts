import { expect, test } from 'vitest';
import { History, RUN } from '@/test/support/ledger';
import { verdictOnCall, type OwnAsk } from './held-calls';

const MINUTE = 60_000;

function answered(choice: string) {
  const history = new History();
  history.add('run', 'run.started', { ...RUN, authority: 'server' });
  const approvalId = history.add('run', 'approval.requested', { kind: 'guard', guards: ['a'] });
  const web = { origin: { via: 'web', userId: 'lead' }, at: new Date(0).toISOString() };
  history.add('run', 'approval.decided', { approvalId, choice }, web);
  const verdict = (minutes: number, own?: Partial<OwnAsk>, guards = ['a']) =>
    verdictOnCall(history, { approvalId, ...own }, guards, minutes * MINUTE);
  return { history, verdict };
}

test('a yes lasts ten minutes, also on a machine whose clock is ahead', () => {
  const { verdict } = answered('approve');
  const ahead = { seenOpenAt: 60 * MINUTE };
  expect([verdict(10), verdict(10.1)]).toEqual(['go', 'ask']);
  expect([verdict(61, ahead), verdict(71, ahead)]).toEqual(['go', 'ask']);
});

test('a yes covers no guard that came after it, and does not outlive an abort', () => {
  const { history, verdict } = answered('approve');
  expect(verdict(1, {}, ['a', 'b'])).toBe('ask');
  history.add('run', 'run.aborted');
  expect(verdict(1)).toBe('refuse');
});

test('a no is given once, and the same call then asks again', () => {
  const { verdict } = answered('request_changes');
  expect([verdict(1), verdict(1, { isSpent: true })]).toEqual(['refuse', 'ask']);
});
