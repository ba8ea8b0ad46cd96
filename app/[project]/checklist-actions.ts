'use server';

import { z } from 'zod';
import { hideChecklist } from '@/lib/server/features/queries/checklist';
import { projectAction } from '@/lib/server/http/auth/action';

export const hideOwnChecklist = projectAction(
  { permission: 'view', schema: z.object({}) },
  ({ project, user }) => hideChecklist(project.id, user.id),
);
