import { target, type Target } from '../target';
import { agentTargets } from './agents';
import { ignoreRules } from './ignore';
import { importTargets } from './imports';
import { storeTargets } from './store';
import { textTargets } from './texts';

const broken = target<'crash' | 'hang' | 'hoard'>({
  perSecond: 0,
  generate: () => 'crash',
  check(fault) {
    if (fault === 'crash') JSON.parse('null').length.toString();
    for (const kept = []; ;) if (fault === 'hoard') kept.push(Buffer.alloc(2 ** 24, 1));
  },
  finds: { crash: () => 'crash', hang: () => 'hang', hoard: () => 'hoard' },
});

export const TARGETS: Record<string, Target> = {
  ...storeTargets,
  'ignore rules': ignoreRules,
  ...textTargets,
  ...agentTargets,
  ...importTargets,
  'broken on purpose': broken,
};
