import { hasRole } from '@/lib/domain/approval-rules';
import type { Principal } from '@/lib/domain/verdict';
import { WaypostError } from '@/lib/domain/errors';
import type { Role } from '@/lib/domain/model';

const PERMISSIONS = {
  /** Pages, and the data that only pages fetch. */
  view: { role: 'viewer', callers: ['person'] },
  read: { role: 'viewer', callers: ['person', 'terminal'] },
  push: { role: 'member', callers: ['terminal'] },
  /** Sending a decision. Whether it stands is for `decide` to say. */
  decide: { role: 'member', callers: ['person', 'terminal'] },
  write: { role: 'member', callers: ['person'] },
  admin: { role: 'admin', callers: ['person'] },
} satisfies Record<string, { role: Role; callers: Principal['kind'][] }>;

export type Permission = keyof typeof PERMISSIONS;

interface Holder {
  role: Role;
  principal: Pick<Principal, 'kind'>;
}

function refusal({ role, principal }: Holder, permission: Permission): WaypostError | undefined {
  const needed = PERMISSIONS[permission];
  const forbidden = (message: string, hint: string): WaypostError =>
    new WaypostError('forbidden', message, hint);

  if (!needed.callers.some((kind) => kind === principal.kind)) {
    return principal.kind === 'terminal'
      ? forbidden("An agent's token cannot do this.", 'Sign in to the dashboard.')
      : forbidden("This needs an agent's token.", 'Create one under Settings, Tokens.');
  }
  if (hasRole(role, needed.role)) return undefined;
  return needed.role === 'admin'
    ? forbidden('Only an admin of this project can do this.', 'Ask an admin.')
    : forbidden('Viewers can only read.', 'Ask an admin for the member role.');
}

export function can(holder: Holder, permission: Permission): boolean {
  return refusal(holder, permission) === undefined;
}

export function demand(holder: Holder, permission: Permission): void {
  const error = refusal(holder, permission);
  if (error) throw error;
}
