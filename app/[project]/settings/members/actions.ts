'use server';

import { headers } from 'next/headers';
import { z } from 'zod';
import { roleSchema } from '@/lib/domain/model/commands';
import { id } from '@/lib/domain/model/values';
import { issueReset } from '@/lib/server/features/accounts/credentials';
import {
  INVITATION_DAYS,
  invite,
  revokeInvitation,
} from '@/lib/server/features/accounts/invitations';
import { changeRole, removeMember } from '@/lib/server/features/accounts/members';
import { emailSchema } from '@/lib/server/features/accounts/schemas';
import { setTeller } from '@/lib/server/features/accounts/tellers';
import { projectAction } from '@/lib/server/http/auth/action';
import { requestOrigin } from '@/lib/server/http/auth/origin';

const memberSchema = z.object({ userId: id });

export const inviteMember = projectAction(
  { permission: 'admin', schema: z.object({ email: emailSchema, role: roleSchema }) },
  async ({ project, user, input }) => {
    const url = requestOrigin(await headers()) + (await invite(project.id, input, user));
    return { email: input.email, url, days: INVITATION_DAYS };
  },
);

export const cancelInvitation = projectAction(
  { permission: 'admin', schema: z.object({ id }) },
  ({ project, user, input }) => revokeInvitation(project.id, input.id, user),
);

export const setMemberRole = projectAction(
  {
    permission: 'admin',
    schema: memberSchema.extend({ role: roleSchema, seen: roleSchema.optional() }),
  },
  ({ project, input, ...by }) => changeRole({ projectId: project.id, ...input }, by),
);

export const removeFromProject = projectAction(
  { permission: 'admin', schema: memberSchema },
  ({ project, input, ...by }) => removeMember({ projectId: project.id, ...input }, by),
);

export const leaveProject = projectAction(
  { permission: 'view', schema: z.object({}) },
  ({ project, user, ...by }) => removeMember({ projectId: project.id, userId: user.id }, by),
);

export const resetMemberPassword = projectAction(
  { permission: 'admin', schema: memberSchema },
  async ({ project, user, input }) => ({
    url: requestOrigin(await headers()) + (await issueReset(project.id, input.userId, user)),
  }),
);

export const allowMessages = projectAction(
  { permission: 'write', schema: z.object({ tellerId: id, isAllowed: z.boolean() }) },
  ({ project, user, input, ...by }) =>
    setTeller({ projectId: project.id, userId: user.id }, input, by),
);
