'use server';

import { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import { updateProject } from '@/lib/server/features/accounts/projects';
import { nameSchema } from '@/lib/server/features/accounts/schemas';
import { demandTyped } from '@/lib/server/features/leaving/deletions';
import { deleteProject } from '@/lib/server/features/leaving/project';
import { sweepAwhile } from '@/lib/server/features/leaving/sweep';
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

export const deleteThisProject = projectAction(
  {
    permission: 'admin',
    schema: z.object({ id: z.string().max(64), typed: z.string().max(1000) }),
  },
  async ({ project, input, ...by }) => {
    if (input.id !== project.id) {
      const message = 'This page is of an earlier project with the same slug.';
      throw new WaypostError('gone', message, 'Nothing was deleted. Reload the page.');
    }
    demandTyped(input.typed, project.slug);
    await deleteProject(project.id, by);
    await sweepAwhile(project.id);
  },
);
