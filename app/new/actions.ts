'use server';

import { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import { createProject, mayCreateProjects } from '@/lib/server/features/accounts/projects';
import { nameSchema, slugSchema } from '@/lib/server/features/accounts/schemas';
import { personAuthor } from '@/lib/server/features/audit/record';
import { userAction } from '@/lib/server/http/auth/action';

export const createProjectAction = userAction(
  {
    schema: z.object({
      name: nameSchema,
      slug: slugSchema,
      shareFiles: z.boolean().optional(),
      sharePrompts: z.boolean().optional(),
      shareCommands: z.boolean().optional(),
    }),
  },
  async ({ user, input }) => {
    if (!(await mayCreateProjects(user))) {
      const message = "Only the server's owner and admins can create a project.";
      throw new WaypostError('forbidden', message, 'Ask one of them.');
    }
    return (await createProject(input, personAuthor(user))).slug;
  },
);
