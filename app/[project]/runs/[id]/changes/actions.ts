'use server';

import { z } from 'zod';
import * as v from '@/lib/domain/model/values';
import { addLineComment } from '@/lib/server/features/diffs/comments';
import { markViewed } from '@/lib/server/features/diffs/viewed';
import { projectAction } from '@/lib/server/http/auth/action';

export const commentOnLine = projectAction(
  {
    permission: 'write',
    schema: z.object({
      key: v.id.optional(),
      body: v.text.trim().min(1),
      anchor: v.anchorSchema,
      approvalId: v.id.optional(),
      fromCheckpointId: v.id.optional(),
      artifactId: v.id.optional(),
      quote: v.text.optional(),
    }),
  },
  (access) => addLineComment(access, access.input),
);

/** A mark is the reader's own, so a viewer may make one too. */
export const markFileViewed = projectAction(
  {
    permission: 'view',
    schema: z.object({ from: v.id.optional(), to: v.id, path: v.text, viewed: z.boolean() }),
  },
  (access) => markViewed(access, access.input),
);
