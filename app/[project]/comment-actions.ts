'use server';

import { z } from 'zod';
import * as v from '@/lib/domain/model/values';
import { deleteComment, editComment } from '@/lib/server/features/intake/comment-changes';
import { projectAction } from '@/lib/server/http/auth/action';

export const editOwnComment = projectAction(
  {
    permission: 'write',
    schema: z.object({ commentId: v.id, body: v.text.trim().min(1), seen: v.text.optional() }),
  },
  (access) => editComment(access, access.input),
);

/** Open to viewers, who may have written it as a member. */
export const deleteOwnComment = projectAction(
  { permission: 'view', schema: z.object({ commentId: v.id }) },
  (access) => deleteComment(access, access.input.commentId),
);
