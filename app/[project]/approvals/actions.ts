'use server';

import { z } from 'zod';
import { answersSchema } from '@/lib/domain/model/asks';
import * as v from '@/lib/domain/model/values';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { projectAction } from '@/lib/server/http/auth/action';
import { decideOrFail } from '../tasks/decide';

export const answerAsk = projectAction(
  {
    permission: 'decide',
    schema: z.object({
      key: v.id,
      approvalId: v.id,
      choice: v.choiceSchema,
      comment: v.text.optional(),
      answers: answersSchema.optional(),
    }),
  },
  (access) => runDecision(access, { type: 'approval.decide', ...access.input }),
);

export const tellAgent = projectAction(
  {
    permission: 'decide',
    schema: z.object({ runId: v.id, body: v.text.trim().min(1) }),
  },
  (access) => decideOrFail(access, { type: 'run.tell', key: access.requestId, ...access.input }),
);
