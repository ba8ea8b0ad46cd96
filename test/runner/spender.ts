import { mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { stringify } from 'yaml';
import { addScript } from '../agents/support/own-path';
import type { Sandbox } from '../support/sandbox';
import { PROFILE } from './pipeline';

/** Gives the profile a budget, and a Claude Code that spends 1,100 tokens and `cost` at each stage. */
export function withBudget<Box extends Sandbox>(
  box: Box,
  budget: object,
  stages: object[],
  { cost = 3 } = {},
): Box {
  const modelUsage = { 'house-7b': { inputTokens: 1000, outputTokens: 100 } };
  const events = [
    { type: 'system', subtype: 'init', model: 'house-7b' },
    { type: 'result', subtype: 'success', result: 'Done.', modelUsage, total_cost_usd: cost },
  ];
  const bin = join(box.base, 'spender');
  mkdirSync(bin);
  const prints = events.map((event) => `echo '${JSON.stringify(event)}'`).join('\n');
  addScript(
    bin,
    'claude',
    `echo $WAYPOST_STAGE | tee -a "${box.base}/marks" >> work.txt\n${prints}`,
  );
  box.env.PATH = bin + delimiter + box.env.PATH;
  box.write({ [PROFILE]: stringify({ provider: 'claude', budget, stages }) });
  return box;
}
