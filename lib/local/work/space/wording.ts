import { formatBytes } from '@/lib/domain/format';
import { oneLine, plural } from '@/lib/domain/text';
import type { FileCost } from '../../snapshots/cleanup/weigh';
import type { SpaceUse } from './usage';

export const isOverBudget = ({ bytes, budget }: SpaceUse): boolean => !!budget && bytes > budget;

export const OVER_BUDGET_HINT =
  'A budget takes only automatic saves of finished work. See the rest: waypost space';

export function describeUse({ bytes, budget, here }: SpaceUse): string {
  const of = budget ? `, of a budget of ${formatBytes(budget)}` : '';
  return `${formatBytes(here.bytes)} for this repository, ${formatBytes(bytes)} on this machine${of}`;
}

/** Empty with no snapshot. */
export function describeCostliest({ costliestFiles }: SpaceUse): string {
  const name = ({ path, bytes, versions }: FileCost): string =>
    `${oneLine(path, 60)} (${formatBytes(bytes)}${versions > 1 ? ` in ${plural(versions, 'version')}` : ''})`;
  return costliestFiles.slice(0, 3).map(name).join(', ');
}
