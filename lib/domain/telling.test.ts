import { expect, test } from 'vitest';
import { event, runStarted } from '@/test/support/events';
import { admit } from './admit';
import { evolve } from './evolve';
import { MemoryLedger } from './model/ledger';

const from = (userId: string) => ({ origin: { via: 'token', userId } }) as const;

test.each([
  ['sent again', {}, { resent: true }],
  ['for an imported run', { source: { tool: 'other', ref: '1' } }, {}],
] as const)("a message that is %s reaches only its sender's own run", (_, data, marks) => {
  const ledger = new MemoryLedger();
  const started = runStarted(data, from('ann'));
  evolve(ledger, { ...started, seq: 1 });
  const told = (userId: string) =>
    admit(ledger, event('run.told', started.stream, { body: 'Go' }, { ...marks, ...from(userId) }));
  expect([told('bob').status, told('ann').status]).toEqual(['rejected', 'accepted']);
});
