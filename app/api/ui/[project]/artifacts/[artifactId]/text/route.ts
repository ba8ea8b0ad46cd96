import { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import { textToEdit } from '@/lib/server/features/intake/edits';
import { projectRoute } from '@/lib/server/http/auth/route';

export const GET = projectRoute(
  { permission: 'view', schema: z.object({}) },
  async ({ project, params }) => {
    const found = await textToEdit(project.id, params.artifactId ?? '');
    if (!found.ok) throw new WaypostError('invalid', found.message, found.hint);
    return { text: found.text };
  },
);
