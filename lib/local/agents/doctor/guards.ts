import { join } from 'node:path';
import { CLIENT_NAMES, CLIENTS } from '@/lib/domain/clients';
import { plural } from '@/lib/domain/text';
import { guardsInForce, knowsProjectGuards } from '../../store/settings/guards';
import type { Workspace } from '../../store/workspace/workspace';
import { refreshGuards } from '../../sync/guards';
import { readTextFile } from '../../system/text';
import { hooksPart, lacksGuard } from '../connect/hooks-part';
import type { Finding } from './check';

export async function checkGuards(workspace: Workspace): Promise<Finding[]> {
  await refreshGuards(workspace);
  if (!knowsProjectGuards(workspace)) {
    const message = 'This machine has not heard which guards the project has, so they do not hold.';
    return [{ status: 'warning', message, hint: 'Run: waypost sync' }];
  }
  const { guards } = await guardsInForce(workspace);
  if (guards.length === 0)
    return [{ status: 'off', message: 'No guards.', hint: 'For ready sets: waypost guard add' }];
  const connected = CLIENT_NAMES.flatMap((name) => {
    const text = readTextFile(join(workspace.root, CLIENTS[name].hooksFile)) ?? '';
    return hooksPart(name).isIn(text) ? { name, isGuarded: !lacksGuard(name, text) } : [];
  });
  const open = connected.filter(({ isGuarded }) => !isGuarded).map(({ name }) => name);
  if (open.length > 0) {
    const message = `No guard holds in ${open.map((name) => CLIENTS[name].label).join(' or ')}, which lacks their hook.`;
    return [{ status: 'problem', message, hint: `Run: waypost connect ${open.join(' ')}` }];
  }
  const names = [...new Set(guards.map(({ name }) => name))];
  const message = `${plural(names.length, 'guard')}: ${names.join(', ')}.`;
  if (connected.length > 0) return [{ status: 'ok', message }];
  const hint = 'Run: waypost connect <agent>';
  return [
    {
      status: 'warning',
      message: `${message} No agent is connected, so no conversation meets them.`,
      hint,
    },
  ];
}
