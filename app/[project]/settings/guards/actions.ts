'use server';

import { z } from 'zod';
import { guardsMet } from '@/lib/domain/guards/match';
import { guardSchema } from '@/lib/domain/model/asks';
import { LIMITS } from '@/lib/domain/model/limits';
import { changeGuard } from '@/lib/server/features/accounts/guards';
import { projectAction } from '@/lib/server/http/auth/action';

export const saveGuard = projectAction(
  { permission: 'admin', schema: z.object({ after: guardSchema, before: guardSchema.optional() }) },
  ({ project, input, ...by }) => changeGuard(project.id, input, by),
);

export const removeGuard = projectAction(
  { permission: 'admin', schema: z.object({ before: guardSchema }) },
  ({ project, input, ...by }) => changeGuard(project.id, input, by),
);

export const tryGuards = projectAction(
  {
    permission: 'admin',
    schema: z.object({
      list: z.enum(['command', 'path', 'tool']),
      text: z.string().max(LIMITS.pathChars),
    }),
  },
  async ({ project, input: { list, text } }) => {
    const call = { command: { command: text }, path: { paths: [text] }, tool: { tools: [text] } };
    return guardsMet(project.guards, call[list]);
  },
);
