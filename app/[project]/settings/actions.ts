'use server';

import { z } from 'zod';
import { updateProject } from '@/lib/server/features/accounts/projects';
import { nameSchema } from '@/lib/server/features/accounts/schemas';
import { editPolicy, typedPolicySchema } from '@/lib/server/features/maintenance/policy';
import { projectAction } from '@/lib/server/http/auth/action';

const settings = z
  .object({
    name: nameSchema,
    shareFiles: z.boolean(),
    sharePrompts: z.boolean(),
    shareCommands: z.boolean(),
  })
  .partial();

export const saveGeneral = projectAction(
  { permission: 'admin', schema: settings.extend({ seen: settings.optional() }) },
  async ({ project, input, ...by }) => void (await updateProject(project.id, input, by)),
);

export const saveStorage = projectAction(
  { permission: 'admin', schema: typedPolicySchema.extend({ seen: typedPolicySchema }) },
  ({ project, input, ...by }) => editPolicy(project.id, input, by),
);
